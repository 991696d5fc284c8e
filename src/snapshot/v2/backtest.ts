/** What version 2 knew of the weights to freeze: summed losses, of which only the choice that they made is carried over. */
import { COUNT, SIZE } from "../../core/check.js";
import type { State } from "../../core/state.js";
import * as at from "../../step/backtest.js";
import { familyOf, ROWS } from "../../step/layout.js";
import { ERROR_SIZE } from "../../step/noise.js";

/** The old candidates: towards the slow filter, or if negative towards a constant, and then factors for log-odds. */
const MIXES = [0, 0.25, 0.5, 0.75, 1, -0.25, -0.5, -0.75, -1];
const SHARPNESSES = [1, 1.3, 1.7, 2.3, 3];

/** The best of the choices, taken from the first one as far as its loss was clearly below `reference`. */
function bestOf(choices: readonly number[], losses: Float64Array, reference: number): number {
  const best = choices.reduce((least, _, i) => (losses[i] < losses[least] ? i : least), 0);
  const saved = reference - losses[best];
  return choices[0] + (saved > 0 ? ((choices[best] - choices[0]) * saved) / (saved + 0.05 * losses[best]) || 0 : 0);
}

/** The weight of the rows that one period of the backtest scores. */
function periodOf(m: Float64Array): number {
  return Math.min(Math.ceil(m[ROWS] / 8), 2048);
}

/** A row's usual loss. */
function lossOf(m: Float64Array): number {
  return familyOf(m).isQuantity() ? m[ERROR_SIZE] ** 2 / 2 : 0.5;
}

/** Sets the boldness, with one period's evidence for it. Without any, the next row would overturn it. */
export function presumeBoldness(m: Float64Array, boldness: number): void {
  m[at.BOLDNESS] = boldness;
  m[at.SCORED] = periodOf(m);
  for (let i = 0; i < at.BOLDNESSES; i++) {
    m[at.BOLDNESS_LOSSES + i] = periodOf(m) * lossOf(m) * (1 + (at.boldnessAt(i) - boldness) ** 2);
  }
}

export function fillBacktest(m: Float64Array, stale: State): void {
  const [losses, sharp] = [stale.numbers("losses", MIXES.length + 1), stale.numbers("sharpLosses", SHARPNESSES.length)];
  // The last loss is that of the steady filter as it went on learning, which is today's first.
  const fresh = losses[MIXES.length];
  const mix = bestOf(MIXES, losses, fresh);
  m[at.GAP] = stale.number("gap", SIZE);
  m[at.DUE] = stale.number("due", COUNT);
  m[at.MIX] = Math.max(mix, 0);
  for (let i = 0; i < at.MIXES; i++) {
    m[at.MIX_LOSSES + i] = periodOf(m) * lossOf(m) * (i > 0 && fresh > 0 ? losses[i] / fresh : 1);
  }
  presumeBoldness(m, (1 + Math.min(mix, 0)) * bestOf(SHARPNESSES, sharp, sharp[0] - 3));
}
