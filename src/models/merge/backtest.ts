/** Carries what the sources' backtests have found over to the merged learner. */
import {
  BOLDNESS,
  BOLDNESS_LOSSES,
  boldnessAt,
  boldnessCount,
  choose,
  DUE,
  GAP,
  MIX,
  renewCopies,
  SCORED,
  SUMS,
} from "../../step/backtest.js";
import * as at from "../../step/layout.js";
import { discounts } from "./history.js";
import { type Merge, meanOver } from "./source.js";

/**
 * A boldness other than 1 makes up for too few rows. With g times the rows, one below 1 is the shrinkage gb/(gb + 1 − b),
 * and one above has 1/g of its excess left. The losses are moved so far towards a parabola that is lowest there.
 */
function allowForGrowth(m: Float64Array, growth: number): void {
  const old = m[BOLDNESS];
  const best = old < 1 ? (growth * old) / (growth * old + 1 - old) : 1 + (old - 1) / growth;
  const losses = m.subarray(BOLDNESS_LOSSES, BOLDNESS_LOSSES + boldnessCount(m));
  const squares = losses.map((_, i) => (boldnessAt(i) - best) ** 2);
  const least = Math.min(...losses);
  const curvature = (growth * (Math.max(...losses) - least)) / Math.max(...squares);
  for (const [i, loss] of losses.entries())
    losses[i] = loss + (1 - 1 / growth) * (least + curvature * squares[i] - loss);
}

export function mergeBacktest({ merged: { m }, sources, shared }: Merge): void {
  const [first] = sources;
  for (const field of [GAP, DUE]) m[field] = first.m[field];
  for (const field of [MIX, BOLDNESS]) m[field] = meanOver(sources, (source) => source.m[field]);
  for (let field = SCORED; field < SCORED + SUMS; field++) m[field] = meanOver(sources, (source) => source.m[field]);
  if (m[SCORED] > 0) {
    choose(m);
    allowForGrowth(
      m,
      discounts(shared, 0).reduce((a, b) => a + b),
    );
    choose(m);
  }
  // The slow weights' average catches up on the rows that went to the other sources.
  const rate = Math.min(1, (m[at.ROWS] - first.m[at.ROWS]) / m[GAP] || 0);
  for (let score = 0; score < m[at.SCORES]; score++) {
    const [average, steady] = [at.SLOW_AVERAGE, at.FIRST_FILTER].map((vector) => at.vectorAt(m, score, vector));
    const slow = at.vectorAt(m, score, at.FIRST_FILTER + Math.min(1, m[at.MEMBERS] - 1));
    for (let slot = 0; slot < m[at.SIZE]; slot++)
      m[average + slot] += (slow === steady ? 1 : rate) * (m[slow + slot] - m[average + slot]);
    m.copyWithin(at.vectorAt(m, score, at.STEADY_COPY), steady, steady + m[at.SIZE]);
    m.copyWithin(at.vectorAt(m, score, at.SLOW_COPY), average, average + m[at.SIZE]);
  }
  renewCopies(m);
}
