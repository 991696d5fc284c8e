import { InputError, printable, quote } from "../core/errors.js";
import { type Phrase, phrase, setting } from "../core/phrase.js";
import { plural } from "../core/words.js";

/** The limits on a whole model, which say nothing against the rows so far, and whether a resumed run can pass each. */
const LIMITS = new Map([
  ["too-many-keys", true],
  ["out-of-memory", true],
  ["too-many-classes", false],
  ["too-many-features", false],
  ["too-many-categories", false],
]);

export function isLimit(error: unknown): boolean {
  return error instanceof InputError && LIMITS.has(error.code);
}

/** A linear model's stages advise options of their own, which a run cannot set. Other errors pass as they are. */
export function withRunsRemedy(error: unknown): unknown {
  if (!(error instanceof InputError) || error.settings.some(({ option }) => option === "optimizer")) return error;
  const { code, place } = error;
  if (code !== "too-many-features" && code !== "too-many-categories") return error;
  const limit = code === "too-many-features" ? "features" : "categories";
  const what = `The feature ${quote(place.field)} takes the linear model past its limit on ${limit}.`;
  const message = phrase`${what} Leave out ${setting("optimizer")}: the adaptive model stays bounded.`;
  return new InputError(message, { cause: error, code, place });
}

function wayOn(error: InputError): Phrase {
  if (!isLimit(error)) return phrase`To go on, add ${setting("resume")} and leave out ${setting("predictions")}.`;
  if (LIMITS.get(error.code)) return phrase`Add ${setting("resume")} to go on from there.`;
  return ["It keeps this limit, so learn a new one from the start."];
}

/** A limit, or a failure to write predictions, with the news that the rows before it are saved. */
export function withSavedModel(error: unknown, rows: number, path: string): unknown {
  if (!(error instanceof InputError)) return error;
  const saved = `The model of the first ${plural(rows, "row")} is saved in ${printable(path)}.`;
  const { code, place } = error;
  return new InputError(phrase`${error.phrase} ${saved} ${wayOn(error)}`, { cause: error, code, place });
}
