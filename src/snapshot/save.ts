import { refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { hashText } from "../core/hash.js";
import type { Saveable } from "../core/state.js";
import { encode } from "./encoding.js";

export const FORMAT = "online-newton";
export const VERSION = 2;

/** Just under the longest string that V8 can hold. */
export const MAX_BYTES = 500_000_000;

export function checksum(content: string): string {
  return hashText(content).toString(16).padStart(8, "0");
}

/**
 * A model, pipeline, optimizer or metric as JSON text, from which `load` continues bit for bit.
 *
 * @example
 * ```ts
 * import { LinearRegression, load, save } from "online-newton";
 *
 * const model = new LinearRegression();
 * model.learnOne({ size: 2 }, 5);
 * const copy = load(save(model), { as: LinearRegression });
 * console.log(copy.predictOne({ size: 3 }) === model.predictOne({ size: 3 })); // true
 * ```
 */
export function save(value: Saveable): string {
  if (typeof value?.snapshot !== "function") refuse("The thing to save", value, "a model, optimizer or metric");
  try {
    const content = JSON.stringify(encode(value));
    const text = `{"format":"${FORMAT}","version":${VERSION},"checksum":"${checksum(content)}","content":${content}}`;
    if (text.length <= MAX_BYTES) return text;
  } catch (error) {
    // A RangeError is the engine's word for a string that is too long.
    if (!(error instanceof RangeError)) throw error;
  }
  throw new InputError(`The model is too large to save: the limit is ${MAX_BYTES / 1e6} MB.`);
}
