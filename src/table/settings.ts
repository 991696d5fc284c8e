import { COUNT, checkNumber, type Range, refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { type Phrase, phrase, setting } from "../core/phrase.js";
import type { State } from "../core/state.js";
import { CAPACITY } from "../models/keyed/models.js";

const OPTIMIZER_NAMES = ["newton", "sgd", "adagrad", "adam", "nesterov"] as const;

export type OptimizerName = (typeof OPTIMIZER_NAMES)[number];

export const MODEL_KINDS = ["adaptive", "boosted"] as const;

/** Waiting rows are held in memory. */
const DELAY: Range = { holds: (rows) => COUNT.holds(rows) && rows <= 1e6, words: "a whole number from 0 to 1000000" };

/** Which model learns a table. */
export interface Settings {
  /** Default: "adaptive". */
  model?: "adaptive" | "boosted";
  /** False says that the order of the rows means nothing. */
  drift?: boolean;
  /** Learn a scaled linear model with this optimizer, in place of `model`. */
  optimizer?: OptimizerName;
  lr?: number;
  eps?: number;
  forgetting?: number;
  /** The most models that a key column may make. */
  maxKeys?: number;
  /** The most classes that the target may have. Default: 100. */
  maxClasses?: number;
  /** Each label comes this many rows after its own. */
  delay?: number;
}

export const SETTINGS = [
  "model",
  "drift",
  "optimizer",
  "lr",
  "eps",
  "forgetting",
  "maxKeys",
  "maxClasses",
  "delay",
] as const;

/** The refusal of options that do not go together. */
export function conflict(message: Phrase): InputError {
  return new InputError(message, { code: "conflicting-options" });
}

/** The settings among `options`, with a default left out, so that equal settings compare and save alike. */
export function settingsOf(options: Settings): Settings {
  const settings: Settings = Object.fromEntries(SETTINGS.map((name) => [name, options[name]]));
  if (settings.model === "adaptive") settings.model = undefined;
  if (settings.drift === true) settings.drift = undefined;
  return settings;
}

/** `settingsOf`, once they have proved to go together. */
export function checkSettings(options: Settings): Settings {
  const { model, drift, optimizer, lr, eps, forgetting, maxKeys, delay } = options;
  if (model !== undefined && !MODEL_KINDS.includes(model)) refuse(setting("model"), model, MODEL_KINDS.join(" or "));
  if (drift !== undefined && typeof drift !== "boolean") refuse(setting("drift"), drift, "true or false");
  if (delay !== undefined) checkNumber(setting("delay"), delay, DELAY);
  if (optimizer !== undefined && (model !== undefined || drift === false)) {
    const other = model === undefined ? setting("drift", false) : setting("model");
    throw conflict(phrase`${setting("optimizer")} learns a plain linear model. Leave out either that or ${other}.`);
  }
  if (maxKeys !== undefined) checkNumber(setting("maxKeys"), maxKeys, CAPACITY);
  if (optimizer !== undefined && !OPTIMIZER_NAMES.includes(optimizer)) {
    refuse(setting("optimizer"), optimizer, `one of ${OPTIMIZER_NAMES.join(", ")}`);
  }
  if (lr !== undefined && optimizer === undefined) {
    throw conflict(phrase`${setting("lr")} needs ${setting("optimizer")}. The adaptive models have no learning rate.`);
  }
  if (eps !== undefined && !(optimizer === "newton" || optimizer === "adagrad" || optimizer === "adam")) {
    throw conflict(phrase`${setting("eps")} needs ${setting("optimizer", "newton")}, adagrad or adam.`);
  }
  if (forgetting !== undefined && optimizer !== "newton") {
    throw conflict(
      phrase`${setting("forgetting")} needs ${setting("optimizer", "newton")}. The adaptive models follow drift by themselves.`,
    );
  }
  return settingsOf(options);
}

export function restoreSettings(state: State): Settings {
  return checkSettings(Object.fromEntries(SETTINGS.map((name) => [name, state.raw(name) ?? undefined])));
}
