import { COUNT, checkNumber, type Range, refuse, SIZE } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import type { State } from "../core/state.js";

export interface AdaptiveOptions {
  /** False says that the order of the rows means nothing, and one steady filter learns them. Default: true. */
  drift?: boolean;
  /** Features that hold free text, which is learned word by word. */
  text?: readonly string[];
  /** Features whose numbers are codes, and so categories. Strings always are. */
  categorical?: readonly string[];
  /** How many numbers and common categories share the full matrix. Default: 320. */
  maxDense?: number;
  /** How many other features are remembered, the rarest giving way first. Default: 131,072. */
  maxTail?: number;
}

export const ADAPTIVE_OPTIONS = ["drift", "text", "categorical", "maxDense", "maxTail"] as const;

const DENSE: Range = { holds: (size) => COUNT.holds(size) && size <= 4096, words: "a whole number from 0 to 4096" };
const TAIL: Range = { holds: (size) => SIZE.holds(size) && size <= 1e7, words: "a whole number from 1 to 10000000" };

function checkNames(field: string, names: readonly string[]): readonly string[] {
  const fits = Array.isArray(names) && names.every((name) => typeof name === "string");
  return fits ? [...new Set(names)].sort() : refuse(field, names, "a list of features' names");
}

export function withDefaults(options: AdaptiveOptions): Required<AdaptiveOptions> {
  const { drift = true, text = [], categorical = [], maxDense = 320, maxTail = 131_072 } = options;
  if (typeof drift !== "boolean") refuse("drift", drift, "true or false");
  const names = { text: checkNames("text", text), categorical: checkNames("categorical", categorical) };
  const codes = new Set(categorical);
  const both = text.find((name) => codes.has(name));
  if (both !== undefined)
    throw new InputError(`The feature ${quote(both)} is in both text and categorical.`, {
      code: "conflicting-options",
    });
  return {
    drift,
    ...names,
    maxDense: checkNumber("maxDense", maxDense, DENSE),
    maxTail: checkNumber("maxTail", maxTail, TAIL),
  };
}

export function savedOptions(state: State): Required<AdaptiveOptions> {
  return withDefaults({
    drift: state.boolean("drift"),
    text: state.names("text"),
    categorical: state.names("categorical"),
    maxDense: state.number("maxDense"),
    maxTail: state.number("maxTail"),
  });
}
