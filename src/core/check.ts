import { InputError, type Place, quote } from "./errors.js";
import { MAX_MAGNITUDE } from "./magnitudes.js";
import { phrase, type Setting } from "./phrase.js";

export { MAX_MAGNITUDE, ROUNDING } from "./magnitudes.js";

/** What a number must be, and how to say so. */
export interface Range {
  readonly holds: (value: number) => boolean;
  readonly words: string;
}

export const BOUNDED: Range = {
  holds: (value) => Math.abs(value) <= MAX_MAGNITUDE,
  words: "a number between -1e100 and 1e100",
};
export const FINITE: Range = { holds: (value) => Number.isFinite(value), words: "a finite number" };
export const POSITIVE: Range = {
  holds: (value) => value > 0 && value <= MAX_MAGNITUDE,
  words: "a number above 0, at most 1e100",
};
export const NON_NEGATIVE: Range = {
  holds: (value) => value >= 0 && value <= MAX_MAGNITUDE,
  words: "a number from 0 to 1e100",
};
export const FRACTION: Range = { holds: (value) => value > 0 && value < 1, words: "a number above 0 and below 1" };
export const SHARE: Range = { holds: (value) => value >= 0 && value <= 1, words: "a number from 0 to 1" };
export const DECAY: Range = { holds: (value) => value >= 0 && value < 1, words: "a number from 0 to below 1" };
export const COUNT: Range = {
  holds: (value) => Number.isSafeInteger(value) && value >= 0,
  words: "a whole number, 0 or more",
};
export const SIZE: Range = {
  holds: (value) => Number.isSafeInteger(value) && value >= 1,
  words: "a whole number, 1 or more",
};

export function refuse(field: string | Setting, value: unknown, expected: string, place?: Place): never {
  throw new InputError(phrase`${field} must be ${expected}, not ${quote(value)}.`, { code: "invalid-value", place });
}

export function checkNumber(field: string | Setting, value: unknown, range: Range): number {
  return typeof value === "number" && range.holds(value) ? value : refuse(field, value, range.words);
}

/** Refuses `new SGD(0.1)` and misspelt names, which would otherwise run on the defaults without a word. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  known: readonly (keyof Options & string)[],
): Options {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    refuse(`The argument of ${owner}`, options, `an options object, such as { ${known[0]}: … }`);
  }
  const unknown = Object.keys(options).find((name) => !(known as readonly string[]).includes(name));
  if (unknown !== undefined) {
    throw new InputError(`${owner} has no option ${quote(unknown)}. Its options are ${known.join(", ")}.`, {
      code: "unknown-option",
    });
  }
  return options;
}

// The two checks below run on every row, so they spell their range out and inline to a comparison.

export function checkWeight(weight: unknown): void {
  if (!(typeof weight === "number" && weight >= 0 && weight <= MAX_MAGNITUDE)) {
    refuse("The sample weight", weight, NON_NEGATIVE.words);
  }
}

export function checkTarget(y: unknown): void {
  if (!(typeof y === "number" && Math.abs(y) <= MAX_MAGNITUDE)) refuse("The target y", y, BOUNDED.words);
}

export const UNSIGNED: Range = {
  holds: (value) => value >= 0 && value < Number.POSITIVE_INFINITY,
  words: "a finite number, 0 or more",
};
