import { COUNT, checkNumber, MAX_MAGNITUDE } from "../../core/check.js";
import { InputError } from "../../core/errors.js";
import type { Influence } from "../../core/model.js";
import { phrase, setting } from "../../core/phrase.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { Slots } from "../../core/slots.js";
import { BinaryLoss, Log, type Loss } from "../../optim/losses.js";

export const LOG: BinaryLoss = /* @__PURE__ */ new Log();

export function diverged(what: string, how = "is past 1e100"): InputError {
  return new InputError(
    phrase`The model has diverged: ${what} ${how}. Scale the features with a StandardScaler, or lower ${setting("lr")}.`,
    { code: "diverged" },
  );
}

/** w·x + intercept. Missing features and those that were never learned count as 0. */
export function linearScore(row: Row, known: Slots, weights: Float64Array, intercept: number): number {
  row.requireNumbers();
  const { values } = row;
  const slots = known.locate(row.layout);
  let sum = 0;
  for (let i = 0; i < slots.length; i++) {
    if (slots[i] >= 0 && !Number.isNaN(values[i])) sum += weights[slots[i]] * values[i];
  }
  sum += intercept;
  if (!(Math.abs(sum) <= MAX_MAGNITUDE)) throw diverged("its score");
  return sum;
}

/** Writes what a score stands for: the classes of a binary loss, or the value of a regression loss. */
export function answer(loss: Loss, score: number, scores: Scores): void {
  if (!(loss instanceof BinaryLoss)) {
    scores.setValue(loss.mean(score));
    if (!(Math.abs(scores.value) <= MAX_MAGNITUDE)) throw diverged("its prediction");
  } else if (scores.wantsProbabilities) {
    scores.setBinary(loss.mean(score));
  } else {
    // Away from 0 the sign settles it, which spares an exponential.
    scores.setLabel(loss === LOG && Math.abs(score) > 1e-9 ? score > 0 : loss.mean(score) > 0.5);
  }
}

export function namedWeights({ names }: Slots, weights: Float64Array): Map<string, number> {
  return new Map(names.map((name, slot) => [name, weights[slot]]));
}

/** Behind a scaler, the size of a weight is the effect of one standard deviation. */
export function strongestOf(weights: ReadonlyMap<string, number>, count: number): Influence[] {
  return [...weights]
    .map(([feature, weight]) => ({ feature, weight, strength: Math.abs(weight) }))
    .sort((a, b) => b.strength - a.strength)
    .slice(0, checkNumber("count", count, COUNT));
}
