import { InputError, quote } from "../../core/errors.js";
import { asBoolean, type Label } from "../../core/labels.js";

/** The pairs that a stream's labels may come from. true and false count as 1 and 0. */
const PAIRS = ["0 and 1", "-1 and 1", "no and yes"];
export const ANY_PAIR = 0b111;

/** The pairs that a label belongs to, a bit for each. */
export function pairsOf(y: Label): number {
  const positive = asBoolean(y);
  if (positive === undefined) return 0;
  if (typeof y === "string" && "yYnN".includes(y[0])) return 0b100;
  if (positive) return 0b011;
  return y === -1 || y === "-1" ? 0b010 : 0b001;
}

/** Those of `pairs` that also fit `y`. Refuses a label that fits none. */
export function narrowed(pairs: number, y: Label): number {
  const left = pairs & pairsOf(y);
  if (left === 0) throw thirdLabel(pairs, y);
  return left;
}

function thirdLabel(pairs: number, y: Label): InputError {
  const words = PAIRS.filter((_, bit) => pairs & (1 << bit)).join(", or ");
  return new InputError(
    `The label y is ${quote(y)}, but this binary model takes ${words}${pairs & 1 ? ", or booleans" : ""}. ` +
      "For other labels or more classes, use AdaptiveClassifier.",
    { code: "not-binary" },
  );
}
