/** Fills a new learner with what several have learned. */
import type { Learner } from "../../learner/learner.js";
import { marked } from "../../learner/lineage.js";
import { reshaped, withFeatures } from "../../learner/weights.js";
import { BLEND_SIGNALS } from "../../step/blend.js";
import { SHARE_CURVATURE, STEADY_SHARE } from "../../step/floor.js";
import * as at from "../../step/layout.js";
import { EARNED, HAS_FRACTION, HAS_NEGATIVE, HIGHEST, TARGET_VARIANCE, UNIT } from "../../step/noise.js";
import { BOUND, OUTLIER_RECORD } from "../../step/outliers.js";
import { USUAL_WEIGHT } from "../../step/sample-weights.js";
import { COEFFICIENTS, stackerLength } from "../../step/stacker.js";
import { mergeBacktest } from "./backtest.js";
import { mergeErrors } from "./errors.js";
import { mergeDense, mergeScale, mergeTail, type Total } from "./features.js";
import { mergeDrifting, mergeSteady } from "./filters.js";
import { discounts, distinctRows, joinedLineage, sharedRows } from "./history.js";
import { type Merge, meanOver, Source } from "./source.js";

function range(start: number, length: number): number[] {
  return Array.from({ length }, (_, i) => start + i);
}

/** Sets each one's share, and puts the greatest first. One that has learned nothing new has nothing to add. */
function ranked(given: readonly Source[], baseRows: number): Source[] {
  const sources = given.filter(({ encoder }) => encoder.rows > baseRows);
  if (sources.length === 0) return given.slice(0, 1);
  const counts = discounts(sharedRows(sources, baseRows), baseRows);
  const weights = sources.map(
    ({ encoder, m }, i) => counts[i] * (encoder.rows - baseRows) * m[at.SAMPLE_WEIGHTS + USUAL_WEIGHT],
  );
  const total = weights.reduce((a, b) => a + b);
  for (const [i, source] of sources.entries()) source.share = weights[i] / total || 1 / sources.length;
  return sources.sort((a, b) => b.share - a.share);
}

/** What the sources have found of their streams: how much to trust each filter, and what targets to expect. */
function mergeHeader(m: Float64Array, sources: readonly Source[]): void {
  const fromFirst = [
    ...range(at.SAMPLE_WEIGHTS, USUAL_WEIGHT + 1),
    ...range(at.NOISE, HIGHEST + 1 - at.NOISE),
    ...range(at.BLEND, stackerLength(BLEND_SIGNALS)),
    ...range(at.OUTLIERS, OUTLIER_RECORD),
  ];
  const averaged = [
    EARNED,
    UNIT,
    TARGET_VARIANCE,
    ...range(at.FLOOR, 2 * SHARE_CURVATURE),
    ...range(at.FAR_FLOOR, 2 * SHARE_CURVATURE),
    ...range(at.BLEND + COEFFICIENTS, BLEND_SIGNALS),
  ];
  for (const field of fromFirst) m[field] = sources[0].m[field];
  for (const field of averaged) m[field] = meanOver(sources, (source) => source.m[field]);
  for (const field of [HAS_NEGATIVE, HAS_FRACTION, at.OUTLIERS + BOUND])
    m[field] = Math.max(...sources.map((source) => source.m[field]));
  // Each source learns this share from only its part of the rows, and would be slow to leave the steady filter after a change.
  m[STEADY_SHARE + SHARE_CURVATURE] /= sources.length;
}

/** The mean target of all rows. `base` is given if each source's mean still holds its rows as they were. */
function mergeConstant({ merged, sources, shared }: Merge, base: Source | undefined): void {
  const { m } = merged;
  const counts = discounts(shared, base?.encoder.rows ?? 0);
  const parts = sources.map((source, i): [Source, number] => [source, counts[i]]);
  if (base) parts.push([base, counts.reduce((rest, count) => rest - count, 1)]);
  const weights = parts.map(
    ([source, count]) => (count * source.m[at.CONSTANT_WEIGHT] * source.weightUnit) / merged.weightUnit,
  );
  m[at.CONSTANT_WEIGHT] = weights.reduce((a, b) => a + b);
  for (let score = 0; score < m[at.SCORES]; score++) {
    const means = parts.map(([{ m: own, scores }]) => {
      const mean = own[own[at.CONSTANT] + scores[score][0]];
      return scores[score][1] > 0 ? mean : 1 - mean;
    });
    m[m[at.CONSTANT] + score] = means.reduce(
      (sum, mean, i) => sum + (weights[i] / m[at.CONSTANT_WEIGHT] || 0) * (mean - means[0]),
      means[0],
    );
  }
}

/** A moderation is 1/√(1 + c·variance), and the variance falls as the rows add up. */
function mergeModerations({ merged, sources, shared }: Merge): void {
  for (let member = 0; member < merged.m[at.MEMBERS]; member++) {
    const excess = meanOver(sources, (source) => source.m[at.USUAL_MODERATIONS + source.member(member)] ** -2 - 1);
    const growth =
      member === 0
        ? merged.encoder.rows / meanOver(sources, ({ encoder }) => encoder.rows)
        : discounts(shared, 0).reduce((a, b) => a + b);
    merged.m[at.USUAL_MODERATIONS + member] = 1 / Math.sqrt(1 + (excess / growth || 0));
  }
}

export function mergeLearners(learner: Learner, given: readonly Source[], base: Source | undefined): void {
  const { encoder, arena } = learner;
  const baseRows = base?.encoder.rows ?? 0;
  const sources = ranked(given, baseRows);
  if (sources[0].encoder.rows === 0) return;
  const shared = sharedRows(sources, baseRows);
  encoder.rows = distinctRows(shared);
  const distinct =
    (encoder.rows - baseRows) / sources.reduce((sum, source) => sum + source.encoder.rows - baseRows, 0) || 0;
  const total: Total = (countOf) => {
    const start = base ? countOf(base) : 0;
    const added = sources.reduce((sum, source) => sum + Math.max(0, countOf(source) - start), 0);
    return Math.round(start + added * distinct);
  };

  const all = base ? [...sources, base] : sources;
  for (const source of sources) {
    const isLacked = (field: string): boolean => all.some(({ encoder }) => encoder.dense.numbers.get(field) < 0);
    source.late = source.encoder.dense.numbers.names.filter(
      (field) => isLacked(field) && source.heldShare(field) < 0.5,
    );
  }

  const worded = sources.flatMap((source) => [...(source.encoder.worded ?? [])]);
  mergeDense(encoder.dense, sources, total);
  mergeTail(encoder, sources, total);
  if (worded.length > 0) encoder.worded = new Set(worded.filter((field) => encoder.dense.numbers.get(field) < 0));
  mergeHeader(arena.m, sources);
  arena.replace(
    withFeatures(reshaped(arena.m, { [at.KNOTS]: Math.max(...sources.map(({ m }) => m[at.KNOTS])) }), encoder.dense),
  );
  learner.tails.cover(learner.scores, encoder.tail.size);
  const merged = new Source(learner);
  const { m } = merged;
  m[at.ROWS] = Math.max(
    sources[0].m[at.ROWS],
    total((source) => source.m[at.ROWS]),
  );
  for (const field of encoder.dense.numbers.names) mergeScale(merged, field, sources, total);

  const merge: Merge = { merged, sources, base, shared };
  let isExact = true;
  for (let score = 0; score < learner.scores; score++) {
    isExact = mergeSteady(merge, score) && isExact;
    for (let member = 1; member < m[at.MEMBERS]; member++) mergeDrifting(merge, score, member);
  }
  mergeConstant(merge, isExact ? base : undefined);
  mergeModerations(merge);
  mergeBacktest(merge);
  if (at.familyOf(m).isQuantity()) mergeErrors(merge);
  learner.lineage = marked(joinedLineage(sources), encoder.rows, m);
}
