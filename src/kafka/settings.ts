import { checkNumber, checkOptions, type Range, refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import type { Model } from "../core/model.js";
import { phrase, setting } from "../core/phrase.js";
import type { Restorable } from "../core/state.js";
import { checkLimits, type Limits, MAX_WAITING } from "../models/keyed/ledger.js";
import { ModelsByKey } from "../models/keyed/models.js";
import { load } from "../snapshot/load.js";
import { save } from "../snapshot/save.js";
import { type Access, type ClusterOptions, checkAccess } from "./client/options.js";

export interface WorkerOptions extends ClusterOptions {
  /** The topic of events, keyed by model. */
  readonly input: string;
  /** The topic for predictions. */
  readonly output: string;
  /** Workers with the same group share the input's partitions. */
  readonly group: string;
  /** Makes the model of a new key. */
  readonly create: () => Model;
  /** The compacted topic of models and waiting rows. "GROUP-state" by default. */
  readonly state?: string;
  /** The topic for refused events. "GROUP-dead-letter" by default. */
  readonly deadLetter?: string;
  /** How many replicas the topics get that a worker creates. As many as the input has by default. */
  readonly replicationFactor?: number;
  /** The most keys in one partition. 100,000 by default. */
  readonly maxKeys?: number;
  /** The most rows that wait for a label, for each key. 1,000,000 by default. */
  readonly maxWaiting?: number;
  /** How long a row waits, in milliseconds of the records' timestamps. Seven days by default. */
  readonly maxAge?: number;
  /** The label of a row that gets none within `maxAge`. Every row is then learned when its time runs out. */
  readonly defaultLabel?: Label;
  /** After how many milliseconds the group drops a silent worker. 30,000 by default. */
  readonly sessionTimeout?: number;
  /** Your own classes in the model, as for `load`. */
  readonly classes?: readonly Restorable[];
  /** Aborting it makes the worker commit, leave the group and return. */
  readonly signal?: AbortSignal;
  /** Hears what the worker does, a line at a time. */
  readonly log?: (message: string) => void;
}

export interface Settings
  extends Required<Pick<WorkerOptions, "input" | "output" | "group" | "state" | "deadLetter" | "create">>,
    Required<Pick<WorkerOptions, "maxKeys" | "sessionTimeout" | "classes" | "log">> {
  readonly access: Access;
  readonly replicationFactor: number | undefined;
  readonly limits: Limits;
  readonly defaultLabel: Label | undefined;
}

const KNOWN = [
  ...(["brokers", "tls", "sasl", "input", "output", "group", "state", "deadLetter", "create", "classes"] as const),
  ...([
    "replicationFactor",
    "maxKeys",
    "maxWaiting",
    "maxAge",
    "defaultLabel",
    "sessionTimeout",
    "signal",
    "log",
  ] as const),
];
const WEEK = 7 * 24 * 60 * 60 * 1000;
const REPLICAS: Range = {
  holds: (value) => Number.isInteger(value) && value >= 1 && value < 2 ** 15,
  words: "a whole number from 1 to the number of brokers",
};
const SESSION: Range = {
  holds: (value) => Number.isInteger(value) && value >= 1000 && value <= 1_800_000,
  words: "a whole number of milliseconds, from one second to 30 minutes",
};

export function checkName(option: string, name: unknown): string {
  if (typeof name === "string" && /^[\w.-]{1,249}$/.test(name)) return name;
  return refuse(setting(option), name, "a name of up to 249 letters, digits, dots, hyphens and underscores");
}

function checkDefault(model: Model, label: Label): void {
  try {
    model.checkLabels([label]);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(phrase`${setting("defaultLabel")}: ${error.phrase}`, { code: error.code });
  }
}

/** Checks all that can be checked before connecting. */
export function settle(options: WorkerOptions): Settings {
  const { create, classes = [], log = () => {} } = checkOptions("runWorker", options, KNOWN);
  const group = checkName("group", options.group);
  const topics = {
    input: checkName("input", options.input),
    output: checkName("output", options.output),
    state: checkName("state", options.state ?? `${group}-state`),
    deadLetter: checkName("deadLetter", options.deadLetter ?? `${group}-dead-letter`),
  };
  if (new Set(Object.values(topics)).size < 4) {
    throw new InputError("The input, output, state and dead-letter topics must be four different topics.", {
      code: "same-topic",
    });
  }
  const { blank, maxKeys } = new ModelsByKey(create, options.maxKeys);
  // A model that cannot be brought back must fail now, and not at the first rebalance.
  load(save(blank), { classes });
  const limits = checkLimits(options.maxWaiting ?? MAX_WAITING, options.maxAge ?? WEEK);
  const sessionTimeout = checkNumber(setting("sessionTimeout"), options.sessionTimeout ?? 30_000, SESSION);
  const { replicationFactor, defaultLabel } = options;
  if (defaultLabel !== undefined) checkDefault(blank, defaultLabel);
  if (replicationFactor !== undefined) checkNumber(setting("replicationFactor"), replicationFactor, REPLICAS);
  const access = checkAccess(options);
  return {
    ...topics,
    access,
    replicationFactor,
    defaultLabel,
    group,
    create,
    classes,
    maxKeys,
    limits,
    sessionTimeout,
    log,
  };
}
