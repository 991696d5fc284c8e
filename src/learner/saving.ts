/** What an arena saves: one table of named arrays, each with the positions that it stands for. The rest is laid out anew. */

import type { Snapshot, State } from "../core/state.js";
import { cell } from "../kernel/panels.js";
import { MIX, SCORED, SUMS } from "../step/backtest.js";
import { ENDS_RECORD } from "../step/ends.js";
import { SHARE_CURVATURE } from "../step/floor.js";
import * as at from "../step/layout.js";
import { HIGHEST } from "../step/noise.js";
import { OUTLIER_RECORD } from "../step/outliers.js";
import { LEVERAGE } from "../step/postponed.js";
import { residualsLength } from "../step/residuals.js";
import { SCALE } from "../step/scales.js";
import { COEFFICIENTS, SIGNALS, STACKED_ROWS, stackerFactors } from "../step/stacker.js";
import { DIRECTION_SUMS, DIRECTIONS, FIRST_OF_H, postponedVector, SAVED_VECTORS } from "../step/sums.js";
import { TRIAL_ROWS } from "../step/trial.js";

/** Some positions of an array, in order. */
export interface Span {
  readonly length: number;
  forEach(visit: (position: number) => void): void;
  /** What each of its numbers must be, besides finite. */
  readonly check?: readonly [holds: (value: number) => boolean, words: string];
}

export type Spans = Readonly<Record<string, Span>>;

const UNSIGNED = [(value: number): boolean => value >= 0, "free of negative numbers"] as const;
const FRACTIONS = [(value: number): boolean => value >= 0 && value <= 1, "from 0 to 1"] as const;

/** `count` runs of `length` positions, each `stride` after the last. */
function runs(start: number, length: number, count = 1, stride = 0): Span {
  return {
    length: count * length,
    forEach(visit) {
      for (let run = 0; run < count; run++) for (let i = 0; i < length; i++) visit(start + run * stride + i);
    },
  };
}

/** Of `count` factored covariances: D, and U above its diagonal column by column. */
function factorSpans(start: number, capacity: number, size: number, count = 1, stride = 0): Spans {
  const upper: Span = {
    length: (count * size * (size - 1)) / 2,
    forEach(visit) {
      for (let u = start + 2 * capacity, done = 0; done < count; done++, u += stride) {
        for (let j = 1; j < size; j++) for (let i = 0; i < j; i++) visit(u + cell(i, j));
      }
    },
  };
  return { diagonal: { ...runs(start, size, count, stride), check: UNSIGNED }, upper };
}

export function stackerSpans(m: Float64Array, start: number): Spans {
  const signals = m[start + SIGNALS];
  const errors = { ...runs(start + STACKED_ROWS, 2), check: UNSIGNED };
  return {
    errors,
    coefficients: runs(start + COEFFICIENTS, signals),
    ...factorSpans(stackerFactors(m, start), signals, signals),
  };
}

export function arenaSpans(m: Float64Array): Spans {
  const [scores, size, capacity] = [m[at.SCORES], m[at.SIZE], m[at.CAPACITY]];
  const stride = at.factorsAt(m, 0, 1) - at.factorsAt(m, 0, 0);
  const isQuantity = at.familyOf(m).isQuantity();
  const shared = {
    totals: { ...runs(at.ROWS, 2), check: UNSIGNED },
    sampleWeights: { ...runs(at.SAMPLE_WEIGHTS, 3), check: UNSIGNED },
    scales: runs(m[at.SCALES], SCALE * m[at.NUMBERS]),
    weights: runs(m[at.VECTORS], size, at.vectorCount(m), capacity),
    ...factorSpans(m[at.FACTORS], capacity, size, scores * m[at.MEMBERS], stride),
    constant: { ...runs(m[at.CONSTANT], scores), check: isQuantity ? undefined : FRACTIONS },
    latestErrors: runs(m[at.LATEST_ERRORS], scores),
    floor: { ...runs(at.FLOOR, 2), check: FRACTIONS },
    backtest: { ...runs(MIX, SCORED + SUMS - MIX), check: UNSIGNED },
  };
  if (!isQuantity)
    return { ...shared, moderations: { ...runs(at.USUAL_MODERATIONS, m[at.MEMBERS]), check: FRACTIONS } };
  const length = residualsLength(m[at.KNOTS]);
  return {
    ...shared,
    floorCurvatures: { ...runs(at.FLOOR + SHARE_CURVATURE, 2), check: UNSIGNED },
    farFloor: { ...runs(at.FAR_FLOOR, 2), check: FRACTIONS },
    farCurvatures: { ...runs(at.FAR_FLOOR + SHARE_CURVATURE, 2), check: UNSIGNED },
    noise: runs(at.NOISE, HIGHEST + 1 - at.NOISE),
    outliers: runs(at.OUTLIERS, OUTLIER_RECORD),
    ends: runs(at.ENDS, ENDS_RECORD),
    lastJump: runs(at.LAST_JUMP, 1),
    liveResiduals: runs(m[at.LIVE_RESIDUALS], length),
    frozenResiduals: runs(m[at.FROZEN_RESIDUALS], length),
  };
}

/** The trial of whether to postpone steps, and while they are postponed the sums that wait. */
export function postponedSpans(m: Float64Array): Spans {
  const [size, width] = [m[at.SIZE], m[at.POSTPONED_WIDTH]];
  const counts = { ...runs(TRIAL_ROWS, LEVERAGE + 1 - TRIAL_ROWS), check: UNSIGNED };
  if (m[at.IS_POSTPONING] === 0) return { counts };
  const curvature: Span = {
    length: (size * (size + 1)) / 2,
    forEach(visit) {
      for (let j = 0; j < size; j++) for (let i = 0; i <= j; i++) visit(postponedVector(m, FIRST_OF_H + j) + i);
    },
  };
  const gradients = runs(m[at.POSTPONED], size, SAVED_VECTORS, width);
  return { counts, gradients, directions: runs(postponedVector(m, DIRECTIONS), DIRECTION_SUMS), curvature };
}

export function stateOfSpans(m: Float64Array, spans: Spans): Snapshot["state"] {
  const entries = Object.entries(spans).map(([name, span]) => {
    const values = new Float64Array(span.length);
    let next = 0;
    span.forEach((position) => {
      values[next++] = m[position];
    });
    return [name, values];
  });
  return Object.fromEntries(entries);
}

export function fillSpans(m: Float64Array, spans: Spans, state: State): void {
  for (const [name, span] of Object.entries(spans)) {
    const values = state.numbers(name, span.length);
    if (span.check) state.expect(name, values.every(span.check[0]), span.check[1]);
    let next = 0;
    span.forEach((position) => {
      m[position] = values[next++];
    });
  }
}
