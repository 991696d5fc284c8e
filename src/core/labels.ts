import { refuse } from "./check.js";

/** A class. */
export type Label = boolean | number | string;

export function checkLabel(y: unknown): void {
  if (!(typeof y === "boolean" || typeof y === "string" || Number.isFinite(y))) {
    refuse("The label y", y, "a boolean, a finite number or a string");
  }
}

/** Reads the usual spellings of a yes or no: true/false, 1/0, 1/-1 and yes/no. Any other gives `undefined`. */
export function asBoolean(label: unknown): boolean | undefined {
  if (typeof label === "boolean") return label;
  if (typeof label === "number") return label === 1 ? true : label === 0 || label === -1 ? false : undefined;
  if (typeof label !== "string") return undefined;
  if (/^(yes|true|\+?1)$/i.test(label)) return true;
  return /^(no|false|0|-1)$/i.test(label) ? false : undefined;
}

/** Equality under which a binary model's `true` is the stream's 1 or "yes". */
export function sameLabel(a: Label, b: Label): boolean {
  return a === b || (typeof a === "boolean" && a === asBoolean(b)) || (typeof b === "boolean" && b === asBoolean(a));
}

/** The probability given to a label, 0 if it has none. */
export function probabilityOf(probabilities: ReadonlyMap<Label, number>, label: Label): number {
  const exact = probabilities.get(label);
  if (exact !== undefined) return exact;
  for (const [candidate, probability] of probabilities) if (sameLabel(candidate, label)) return probability;
  return 0;
}

/** The first of the likeliest labels, so that a tie between false and true gives false. */
export function likeliest<L extends Label>(probabilities: ReadonlyMap<L, number>): L | undefined {
  let best: L | undefined;
  let highest = -1;
  for (const [label, probability] of probabilities) {
    if (probability > highest) {
      best = label;
      highest = probability;
    }
  }
  return best;
}
