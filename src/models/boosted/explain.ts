import { COUNT, checkNumber } from "../../core/check.js";
import type { Influence } from "../../core/model.js";
import { columnOf } from "../../features/names.js";
import type { Explanation } from "../../filter/linear-score.js";
import { contributionsOf, strengthsOf } from "../../trees/attribution.js";
import { ownerOf } from "../../trees/cells.js";
import { STAGES } from "../../trees/forest.js";
import { START_SHARE } from "../../trees/objectives.js";
import { EXTRA, MOVED, MOVED_SCALE, RECENCY, type Reading } from "./forecast.js";

/** Forests, and how much of each signal is added to the base. */
export interface Correction {
  readonly readings: readonly Reading[];
  readonly coefficients: Float64Array;
  readonly classifies: boolean;
}

/** How much the trees of each stage count. They are part of every later stage too. */
function stageShares({ coefficients, readings }: Correction, footing: number): number[] {
  const from = (stage: number): number => coefficients.subarray(stage, STAGES.length).reduce((a, b) => a + b);
  return STAGES.map((_, stage) => (footing * from(stage)) / readings.length);
}

/** How much the base and the steady score count, where the forests count for `trees` in all. */
function linearShares({ readings, coefficients, classifies }: Correction, trees: number): [number, number] {
  if (readings.length === 0) return [1, 0];
  const recency = coefficients[RECENCY - 1];
  return [1 - trees + recency + (classifies ? coefficients[EXTRA - 1] : 0), START_SHARE * trees - recency];
}

/**
 * Explains the `value` of one score, for the row that the forests have just read. That value is linear in the base,
 * the steady score and the leaves, so a field's contribution is the same mix of its parts in them.
 */
export function explain(
  correction: Correction,
  [score, sign]: readonly [score: number, sign: number],
  value: number,
  linear: readonly [base: Explanation, steady: Explanation],
): Explanation {
  const parts = new Map<string, number>();
  const add = (name: string, part: number): unknown => parts.set(name, (parts.get(name) ?? 0) + sign * part);
  const { readings, coefficients } = correction;
  let trees = 0;
  for (const { forest, values } of readings) {
    if (score >= forest.count) continue;
    const shares = stageShares(correction, forest.footing);
    trees += shares[0];
    const moved = (MOVED_SCALE * coefficients[MOVED - 1] * forest.footing) / readings.length;
    const views = [
      { forest, score, values, shares: shares.map((share) => share + moved) },
      { forest, score, values: forest.values, shares: shares.map(() => -moved) },
    ];
    for (const [field, part] of views.flatMap(contributionsOf)) add(ownerOf(field), part);
  }
  for (const [i, share] of linearShares(correction, trees).entries()) {
    for (const [name, part] of linear[i].contributions) add(name, share * part);
  }
  const sorted = [...parts].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const baseline = sorted.reduce((rest, [, part]) => rest - part, sign * value);
  return { score: sign * value, baseline, contributions: new Map(sorted) };
}

/** The adaptive model's columns, ranked anew by their strength in it and in the trees, each as far as it counts. */
export function rank(
  correction: Correction,
  adaptive: { strongest(count: number): Influence[] },
  count: number,
): Influence[] {
  checkNumber("count", count, COUNT);
  const { readings } = correction;
  const trees = readings.length === 0 ? 0 : readings.length * stageShares(correction, 1)[0];
  const variances = new Map<string, number>();
  for (const [field, strength] of readings.flatMap(({ forest }) => strengthsOf(forest))) {
    const column = columnOf(ownerOf(field));
    variances.set(column, (variances.get(column) ?? 0) + strength ** 2 / readings.length);
  }
  const [base, steady] = linearShares(correction, trees);
  return adaptive
    .strongest(Number.MAX_SAFE_INTEGER)
    .map((influence) => {
      const inTrees = Math.max(trees, 0) * Math.sqrt(variances.get(influence.feature) ?? 0);
      return { ...influence, strength: Math.max(base + steady, 0) * influence.strength + inTrees };
    })
    .sort((a, b) => b.strength - a.strength)
    .slice(0, count);
}
