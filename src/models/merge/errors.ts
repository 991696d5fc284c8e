/** What a merged regressor expects of its errors: on each source's rows, that one's own and their disagreement. */

import { BASE_ALONE } from "../../learner/predictor.js";
import { basisOf, frozenMixture, linearScore } from "../../learner/views.js";
import { LOWER, reach, TIMES, UPPER } from "../../step/ends.js";
import * as at from "../../step/layout.js";
import { ERROR_SIZE, LEAST_FACTOR } from "../../step/noise.js";
import { BINS, binOf, ERRORS, KNOT_ERRORS, knotOf, LEVEL, POOLED, POSITIONS, scaledAt } from "../../step/residuals.js";
import { evidenceOf } from "./reading.js";
import { type Merge, meanOver, type Source } from "./source.js";
import { translate } from "./translation.js";

/** A cell's errors are taken to lie at so many points. */
const POINTS = 4;

/** The root mean square, over a source's rows, of how far the merged frozen score is from its own, beyond what chance explains. */
function disagreement(source: Source, merged: Source): number {
  const { images, demoted } = translate(source, merged);
  const [own, all] = [source, merged].map(({ m, encoder, learner }) => {
    return linearScore(m, basisOf(m, encoder), learner.tails, frozenMixture(m, BASE_ALONE), 0, 1).dense;
  });
  const weightOf = (slot: number): number => (slot < all.length ? all[slot] : own[demoted[slot - all.length]]);
  const difference = own.map((weight, slot) => {
    return demoted.includes(slot)
      ? 0
      : images[slot].reduce((rest, [other, amount]) => rest - amount * weightOf(other), weight);
  });
  const evidence = evidenceOf(source, [0, 0]);
  const square = evidence.times(difference).reduce((sum, entry, slot) => sum + entry * difference[slot], 0);
  return Math.sqrt(Math.max(0, square - own.length * source.m[ERROR_SIZE] ** 2) / evidence.precision[0]);
}

/** Pools the residuals whose start the header's `section` gives, each source's moved both ways by its distance. */
function pool({ merged: { m }, sources }: Merge, section: number, distances: readonly number[]): void {
  const [to, knots] = [m[section], m[at.KNOTS]];
  const [levels, totals] = [
    sources.map(({ m: own }) => own[own[section] + LEVEL]),
    sources.map(({ m: own }) => own.subarray(own[section] + POOLED, own[section] + POSITIONS).reduce((a, b) => a + b)),
  ];
  const knotted = sources.find((source) => source.m[at.KNOTS] === knots)?.m as Float64Array;
  m.set(knotted.subarray(knotted[section] + POSITIONS, knotted[section] + POSITIONS + knots), to + POSITIONS);
  m[to + KNOT_ERRORS] = knotted[knotted[section] + KNOT_ERRORS];
  m[to + ERRORS] = Math.max(...sources.map(({ m: own }) => own[own[section] + ERRORS]));
  m[to + LEVEL] = meanOver(sources, (_, i) => Math.hypot(levels[i], distances[i]));
  for (const [i, { m: own, share }] of sources.entries()) {
    const move = (from: number, onto: number): void => {
      for (let point = 0.5 / POINTS; point < BINS; point += 1 / POINTS) {
        const count = (own[from + Math.floor(point)] * share * Math.max(...totals)) / (2 * POINTS * totals[i]);
        for (const side of count > 0 ? [-1, 1] : []) {
          const scaled = (scaledAt(point) * levels[i] + side * distances[i]) / m[to + LEVEL] || 0;
          m[onto + Math.min(Math.floor(binOf(scaled)), BINS - 1)] += count;
        }
      }
    };
    move(own[section] + POOLED, to + POOLED);
    for (let knot = 0, positions = own[section] + POSITIONS; knot < own[at.KNOTS]; knot++) {
      const nearest = own === knotted ? knot : Math.round(knotOf(m, to, knots, own[positions + knot]));
      move(positions + own[at.KNOTS] + BINS * knot, to + POSITIONS + knots + BINS * nearest);
    }
  }
}

/** The features foretell only the sources' own noise, which is this `share` of the merged model's squared error. */
function temperNoise(m: Float64Array, share: number): void {
  for (let slot = 0; slot < m[at.SIZE]; slot++) m[m[at.VECTORS] + slot] *= share;
  m[LEAST_FACTOR] **= share;
}

export function mergeErrors(merge: Merge): void {
  const { merged, sources } = merge;
  const distances = sources.map((source) => disagreement(source, merged));
  for (const section of [at.LIVE_RESIDUALS, at.FROZEN_RESIDUALS]) pool(merge, section, distances);
  merged.m[ERROR_SIZE] = Math.sqrt(meanOver(sources, ({ m }, i) => m[ERROR_SIZE] ** 2 + distances[i] ** 2));
  const [own, added] = [
    meanOver(sources, ({ m }) => m[ERROR_SIZE] ** 2),
    meanOver(sources, (_, i) => distances[i] ** 2),
  ];
  if (added > 0) temperNoise(merged.m, own / (own + added));
  for (const end of [LOWER, UPPER]) for (const { m } of sources) reach(merged.m, end, m[end], m[end + TIMES]);
}
