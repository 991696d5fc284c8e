import { refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { hashText } from "../core/hash.js";
import type { Saveable } from "../core/state.js";
import { encode } from "./encoding.js";
import { checksumText, FORMAT, VERSION } from "./format.js";

/** About how many characters are handed over at a time. */
const BATCH = 2 ** 16;

/** Writes a saved file in pieces. The checksum comes last, so that nothing has to be held back for it. */
export function writeSaved(value: Saveable, write: (text: string) => void): void {
  if (typeof value?.snapshot !== "function") refuse("The thing to save", value, "a model, optimizer or metric");
  let hash = hashText("");
  let batch = "";
  const flush = (): void => {
    hash = hashText(batch, hash);
    write(batch);
    batch = "";
  };
  write(`{"format":"${FORMAT}","version":${VERSION},"content":`);
  try {
    encode(value, (text) => {
      batch += text;
      if (batch.length >= BATCH) flush();
    });
  } catch (cause) {
    // A RangeError is the engine's word for a full stack.
    if (!(cause instanceof RangeError)) throw cause;
    throw new InputError("A snapshot holds itself, or is nested too deeply.", { cause, code: "cannot-save" });
  }
  flush();
  write(`,"checksum":"${checksumText(hash)}"}`);
}

/** Just under the longest string that V8 can hold. */
const LONGEST_TEXT = 500_000_000;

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
  const pieces: string[] = [];
  let length = 0;
  writeSaved(value, (piece) => {
    length += piece.length;
    if (length > LONGEST_TEXT) {
      const message = `The model is too large to save as one string of ${LONGEST_TEXT / 1e6} MB. Use saveFile, which has no limit.`;
      throw new InputError(message, { code: "model-too-large" });
    }
    pieces.push(piece);
  });
  return pieces.join("");
}
