import { COUNT, checkNumber } from "../core/check.js";
import type { Label } from "../core/labels.js";
import type { Influence } from "../core/model.js";
import type { Encoder } from "../features/encoder.js";
import { columnOf } from "../features/names.js";
import { factorize, inverseForm } from "../kernel/cholesky.js";
import type { Covariance } from "../kernel/covariance.js";
import type { LinearWeights } from "./linear-score.js";

/** One score's frozen weights, with what it takes to rank the columns. The tail's variances are the steady filter's. */
export interface RankedWeights extends LinearWeights {
  /** At the first slot of each column, what losing the column would cost. At 0, the evidence of all rows. */
  readonly costs: Float64Array;
}

function slotsByColumn({ dense }: Encoder): Map<string, number[]> {
  const columns = new Map<string, number[]>();
  for (const [i, { field }] of dense.columns.entries()) {
    const slots = columns.get(columnOf(field)) ?? [];
    slots.push(i + 1);
    columns.set(columnOf(field), slots);
  }
  return columns;
}

/**
 * How much the summed loss would rise if a column were lost and the other weights made up for it as far as they can:
 * wᵀP⁻¹w over the column's weights and their covariance, less what chance gives a useless column. Large weights that
 * cancel each other have wide variances and so cost little. Of a number, only what its usual values do is counted.
 *
 * @see Wald (1943); Hassibi and Stork (1993), Optimal Brain Surgeon
 */
export function columnCosts(
  encoder: Encoder,
  weights: Float64Array,
  covariance: Covariance,
  noise: number,
): Float64Array {
  const costs = new Float64Array(covariance.size);
  costs[0] = 1 / Math.max(covariance.conditionalVariance(0), 1e-100);
  for (const slots of slotsByColumn(encoder).values()) {
    const block = covariance.marginal(slots);
    factorize(
      block,
      Float64Array.from(slots, (_, i) => 1e-12 * block[i * slots.length + i] + 1e-100),
    );
    const cost = inverseForm(
      block,
      Float64Array.from(slots, (slot) => weights[slot]),
    );
    costs[slots[0]] = Math.min(encoder.dense.scales.bulk(slots[0]) * cost - (slots.length - 1) * noise * noise, 1e300);
  }
  return costs;
}

interface Tally {
  cost: number;
  /** The largest part that one weight has had, with its name, that weight in the user's units and its score. */
  largest: number;
  term: string;
  weight: number;
  score: number;
}

/**
 * The columns whose loss would cost most, with each word of a text as a column. A strength is the part of the score's
 * deviation that no other column could stand in for. A row number has none: it only says that the target drifts.
 */
export function strongestColumns(
  encoder: Encoder,
  scores: readonly RankedWeights[],
  noise: number,
  count: number,
  labels?: readonly Label[],
): Influence[] {
  checkNumber("count", count, COUNT);
  const { dense, tail } = encoder;
  const tallies = new Map<string, Tally>();
  const add = (column: string, term: string, score: number, cost: number, part: number, weight: number): void => {
    const tally = tallies.get(column) ?? { cost: 0, largest: -1, term, weight, score };
    tallies.set(column, tally);
    tally.cost += cost;
    if (part > tally.largest) Object.assign(tally, { largest: part, term, weight, score });
  };
  for (const [column, slots] of slotsByColumn(encoder)) {
    if (dense.scales.isCounter(slots[0]) && dense.column(slots[0]).field === column) continue;
    for (const [score, { weights, costs }] of scores.entries()) {
      for (const slot of slots) {
        const part = costs[0] * (weights[slot] * dense.scales.spread(slot)) ** 2;
        add(column, encoder.denseName(slot), score, costs[slot], part, weights[slot] * dense.scales.factor(slot));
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
      add(
        column,
        name,
        score,
        part - (column === name ? 0 : (evidence / precision) ** 2 * noise * noise),
        part,
        learned.weight(entry) / tail.scale(entry),
      );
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
