import { COUNT, checkNumber } from "../core/check.js";
import type { Label } from "../core/labels.js";
import type { Influence } from "../core/model.js";
import { isNumber } from "../features/dense.js";
import type { Encoder } from "../features/encoder.js";
import { columnOf } from "../features/names.js";
import { type Basis, INDICATOR, LinearScore } from "./linear-score.js";
import type { TailWeights } from "./tail-weights.js";

/** One score's frozen weights, with what it takes to rank the columns. The tail's variances are the steady filter's. */
export interface RankedWeights {
  readonly weights: Float64Array;
  readonly tail: TailWeights;
  /** At the first slot of each column, what losing the column would cost. At 0, the evidence of all rows. */
  readonly costs: Float64Array;
}

/** The cost of a column that is left out of the ranking. */
export const UNRANKED = -1e300;

export function slotsByColumn({ dense }: Encoder): Map<string, number[]> {
  const columns = new Map<string, number[]>();
  for (const [i, { field }] of dense.features.entries()) {
    const slots = columns.get(columnOf(field)) ?? [];
    slots.push(i + 1);
    columns.set(columnOf(field), slots);
  }
  return columns;
}

interface Tally {
  cost: number;
  /** The largest part that one weight has had, with its name, that weight in the user's units and its score. */
  largest: number;
  term: string;
  weight: number;
  score: number;
}

/** For each of a column's slots, the variance that its feature gives the score. */
function partsOf({ dense, rows }: Encoder, slots: readonly number[], weights: Float64Array): number[] {
  const means = new Map<string, number>();
  for (const slot of slots) {
    const { field } = dense.feature(slot);
    means.set(field, (means.get(field) ?? 0) + dense.share(slot, rows) * weights[slot]);
  }
  return slots.map((slot) => {
    const feature = dense.feature(slot);
    if (isNumber(feature)) return weights[slot] ** 2;
    return dense.share(slot, rows) * (INDICATOR * (weights[slot] - (means.get(feature.field) as number))) ** 2;
  });
}

/**
 * The columns whose loss would cost most, with each word of a text as a column. A strength is the part of the score's
 * deviation that no other column could stand in for. `noise` is the deviation whose square is the variances' unit.
 */
export function strongestColumns(
  basis: Basis,
  scores: readonly RankedWeights[],
  noise: number,
  count: number,
  labels?: readonly Label[],
): Influence[] {
  checkNumber("count", count, COUNT);
  const { encoder } = basis;
  const { dense, tail } = encoder;
  const tallies = new Map<string, Tally>();
  const add = (column: string, term: string, score: number, cost: number, part: number, weight: number): void => {
    const tally = tallies.get(column) ?? { cost: 0, largest: -1, term, weight, score };
    tallies.set(column, tally);
    tally.cost += cost;
    if (part > tally.largest) Object.assign(tally, { largest: part, term, weight, score });
  };
  for (const [score, { weights, costs }] of scores.entries()) {
    const units = new LinearScore(basis, weights, []).perUnit();
    for (const [column, slots] of slotsByColumn(encoder)) {
      if (costs[slots[0]] === UNRANKED) continue;
      for (const [i, part] of partsOf(encoder, slots, weights).entries()) {
        add(column, dense.name(slots[i]), score, costs[slots[i]], costs[0] * part, units[slots[i]]);
      }
    }
  }
  for (const [entry, name] of tail.names.entries()) {
    if (name === null) continue;
    const column = columnOf(encoder.tailFeature(entry, name));
    for (const [score, { tail: learned }] of scores.entries()) {
      if (learned.cells[entry] === 0) continue;
      const precision = 1 / Math.max(learned.variance(entry), 1e-100);
      // Less the prior's part, so that a word seen twice costs little.
      const evidence = Math.max(0, precision - 1 / learned.values[1]);
      const part = evidence * learned.weight(entry) ** 2;
      const chance = column === name ? 0 : (evidence / precision) ** 2 * noise * noise;
      add(column, name, score, part - chance, part, learned.weight(entry) / tail.scale(entry));
    }
  }
  const evidence = scores.reduce((sum, { costs }) => sum + costs[0], 0);
  return [...tallies]
    .sort(([, a], [, b]) => b.cost - a.cost)
    .slice(0, count)
    .map(([feature, { cost, term, weight, score }]) => {
      const strength = Math.sqrt(Math.max(0, cost) / evidence);
      return { feature, weight, strength, ...(term !== feature && { term }), ...(labels && { label: labels[score] }) };
    });
}
