import { isDeepStrictEqual } from "node:util";
import { checkNumber, NON_NEGATIVE, type Range, refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import type { Model } from "../core/model.js";
import { phrase, setting } from "../core/phrase.js";
import type { Action, Bandit } from "../models/bandit/index.js";
import { checkLimits, MAX_WAITING } from "../models/keyed/ledger.js";
import { CAPACITY } from "../models/keyed/models.js";
import { shapeOf } from "../processor/shape.js";
import { checkSettings, conflict } from "../table/settings.js";
import type { TableModel } from "../table/table-model.js";

export const TASKS = ["binary", "multiclass", "regression", "bandit"] as const;

export type ServiceTask = (typeof TASKS)[number];

/** What a folder keeps from its first start, as its models have learned by it. */
export interface ModelSettings {
  /** A new folder needs this or `load`. */
  readonly task?: ServiceTask | undefined;
  /** Default: "adaptive". */
  readonly model?: "adaptive" | "boosted" | undefined;
  /** False says that the order of the rows means nothing. */
  readonly drift?: boolean | undefined;
  /** The only labels to take. Those of a binary task are false and true by default. */
  readonly classes?: readonly Label[] | undefined;
  /** The most classes of one key. Default: 100. */
  readonly maxClasses?: number | undefined;
  /** A bandit's share of uniform choices. Default: 0.002. */
  readonly epsilon?: number | undefined;
  /** A whole number that fixes a bandit's draws. Default: a random one. */
  readonly seed?: number | undefined;
}

/** What a folder keeps until a later start gives another value. */
export interface RunSettings {
  /** What a bandit chooses from, for an event that brings no `actions`. */
  readonly actions?: readonly Action[] | undefined;
  /** The label of a row that gets none within `maxAge`. Every row is then learned when its time runs out. */
  readonly defaultLabel?: Label | undefined;
  /** How long a row waits, in milliseconds. Default: seven days. */
  readonly maxAge?: number | undefined;
  /** The most rows that wait for a label, for each key. Default: 1,000,000. */
  readonly maxWaiting?: number | undefined;
  /** Default: 100,000. */
  readonly maxKeys?: number | undefined;
  /** How long events and their answers are kept, in milliseconds. Default: seven days. */
  readonly retention?: number | undefined;
  /** Where `listen` listens. Default: port 8080 of 127.0.0.1. Port 0 picks a free one. */
  readonly port?: number | undefined;
  readonly host?: string | undefined;
}

export interface ServiceOptions extends ModelSettings, RunSettings {
  /** A model that every key starts from, in place of a blank one. The service keeps a copy. */
  readonly load?: Model | TableModel | Bandit | undefined;
  /** The secret that every request but the health check must carry. Without one, only loopback is answered. */
  readonly token?: string | undefined;
  /** Hears of faults, such as a full disk, a line at a time. */
  readonly log?: ((message: string) => void) | undefined;
}

type Given<Options, Names extends keyof Options> = { readonly [Name in Names]-?: NonNullable<Options[Name]> };

/** The settings in force, as the folder stores them. */
export type Settings = Omit<ModelSettings & RunSettings, keyof Defaults | "task"> & Defaults & { task: ServiceTask };
type Defaults = Given<RunSettings, "maxAge" | "maxWaiting" | "maxKeys" | "retention" | "port" | "host">;

const WEEK = 7 * 24 * 60 * 60 * 1000;
const DEFAULTS: Defaults = {
  maxAge: WEEK,
  maxWaiting: MAX_WAITING,
  maxKeys: 100_000,
  retention: WEEK,
  port: 8080,
  host: "127.0.0.1",
};

export const FIXED = ["task", "model", "drift", "classes", "maxClasses", "epsilon", "seed"] as const;
export const CHANGEABLE = ["actions", "defaultLabel", ...(Object.keys(DEFAULTS) as (keyof Defaults)[])] as const;

const PORT: Range = {
  holds: (port) => Number.isInteger(port) && port >= 0 && port < 2 ** 16,
  words: "a whole number from 0 to 65535",
};

/** The settings that a task has no use for. */
const UNUSED: Record<ServiceTask, readonly (keyof Settings)[]> = {
  binary: ["actions", "epsilon", "seed"],
  multiclass: ["actions", "epsilon", "seed"],
  regression: ["actions", "epsilon", "seed"],
  bandit: ["model", "drift", "classes", "maxClasses"],
};

function given<Name extends keyof ServiceOptions>(options: ServiceOptions, names: readonly Name[]): Partial<Settings> {
  return Object.fromEntries(names.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])));
}

function checked(settings: Settings): Settings {
  const { task, model, drift, classes, maxWaiting, maxAge, maxKeys, retention, port, host } = settings;
  if (!TASKS.includes(task)) refuse(setting("task"), task, `one of ${TASKS.join(", ")}`);
  for (const name of UNUSED[task]) {
    if (settings[name] !== undefined)
      throw conflict(phrase`${setting(name)} does not go with ${setting("task", task)}.`);
  }
  checkSettings({ model, drift });
  checkLimits(maxWaiting, checkNumber(setting("maxAge"), maxAge, NON_NEGATIVE));
  checkNumber(setting("maxKeys"), maxKeys, CAPACITY);
  checkNumber(setting("retention"), retention, NON_NEGATIVE);
  checkNumber(setting("port"), port, PORT);
  if (typeof host !== "string" || host === "") refuse(setting("host"), host, "an address or a host name");
  if (task !== "bandit") shapeOf(task, classes, settings.maxClasses);
  return settings;
}

/** The settings of a new folder. `loaded` is the task of the model that it starts from, if any. */
export function firstSettings(options: ServiceOptions, loaded: ServiceTask | undefined): Settings {
  const task = loaded ?? options.task;
  if (task === undefined) {
    const message = phrase`The folder holds no service yet. To start one, give ${setting("task")} or ${setting("load")}.`;
    throw new InputError(message, { code: "no-task" });
  }
  if (task !== (options.task ?? task)) {
    throw conflict(phrase`The loaded model's task is ${task}. Leave out ${setting("task")}.`);
  }
  for (const name of loaded ? (["model", "drift", "maxClasses", "epsilon"] as const) : []) {
    if (options[name] !== undefined)
      throw conflict(phrase`A loaded model keeps its settings. Leave out ${setting(name)}.`);
  }
  const drawn = task === "bandit" && { seed: Math.floor(Math.random() * 2 ** 48) };
  const usual = !loaded && task !== "bandit" && { model: "adaptive" as const, drift: true };
  return checked({ ...DEFAULTS, ...drawn, ...usual, ...given(options, [...FIXED, ...CHANGEABLE]), task });
}

/** A folder's settings, with those that a later start may change. */
export function laterSettings(stored: Settings, options: ServiceOptions): Settings {
  for (const name of FIXED) {
    if (options[name] === undefined || isDeepStrictEqual(options[name], stored[name])) continue;
    const value = stored[name];
    const flag = name === "drift" ? setting(name, false) : setting(name);
    const was =
      value === undefined || value === true
        ? phrase`without ${flag}`
        : phrase`with ${setting(name, Array.isArray(value) ? value.map(String) : (value as string))}`;
    throw conflict(phrase`The folder's models learn ${was}. Leave out ${flag}, or start a new folder.`);
  }
  return checked({ ...stored, ...given(options, CHANGEABLE) });
}
