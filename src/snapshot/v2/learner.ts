/** The adaptive models of version 2. Each is put into a new learner, whose state is then the result. */
import { COUNT, FINITE, UNSIGNED } from "../../core/check.js";
import { State } from "../../core/state.js";
import { GAUSSIAN } from "../../family/families.js";
import { savedOptions } from "../../features/options.js";
import { clamp } from "../../kernel/elementary.js";
import { Learner } from "../../learner/learner.js";
import { memberShares } from "../../learner/views.js";
import { withFeatures } from "../../learner/weights.js";
import { Classes } from "../../models/learned/classes.js";
import { familyFor } from "../../models/learned/engine.js";
import * as blend from "../../step/blend.js";
import { CONSTANT_SHARE, SHARE_CURVATURE, STEADY_SHARE } from "../../step/floor.js";
import * as at from "../../step/layout.js";
import * as noise from "../../step/noise.js";
import { BOUND } from "../../step/outliers.js";
import { USUAL_WEIGHT, WEIGHT_TOTAL, WEIGHT_UNIT } from "../../step/sample-weights.js";
import { COEFFICIENTS, SIGNALS, STACKED_ERROR, STACKED_ROWS, stackerFactors } from "../../step/stacker.js";
import type { Fields } from "../migrate.js";
import { fillBacktest } from "./backtest.js";
import { Columns } from "./encoder.js";
import { residualsOf } from "./residuals.js";
import { Root } from "./root.js";
import { scalesOf } from "./scales.js";

/** What has to be guessed counts as at most so many rows. */
const GUESSED_ROWS = 100;

/** Fills the stacker at `start` from an old one of `size` signals. Each new coefficient is a sum of the old, by `matrix`. */
export function fillStacker(m: Float64Array, start: number, old: State, size: number, matrix: number[][]): void {
  const coefficients = old.numbers("coefficients", size);
  for (const [signal, line] of matrix.entries()) {
    m[start + COEFFICIENTS + signal] = line.reduce((sum, by, i) => sum + by * coefficients[i], 0);
  }
  const factors = stackerFactors(m, start);
  const [prior, signals] = [m[factors], m[start + SIGNALS]];
  Root.saved(old, size).times(matrix).write(m, factors, signals);
  // A signal that is new has yet to be learned.
  for (let signal = 0; signal < signals; signal++) m[factors + signal] ||= prior;
}

/** The old signals were each filter's distance from their mean, and then those of which the last two are sums. */
function fillBlend(m: Float64Array, old: State, toConstant: number[], latestError: number[]): void {
  const matrix: number[][] = [];
  matrix[blend.SLOW_OVER_STEADY] = [-1, 1, 0].map((by) => by * blend.FIRST_CONTRAST);
  matrix[blend.FAST_OVER_BOTH] = [-1, -1, 2].map((by) => by * blend.SECOND_CONTRAST);
  matrix[blend.TO_CONSTANT] = toConstant;
  matrix[blend.LATEST_ERROR] = latestError;
  fillStacker(m, at.BLEND, old, toConstant.length, matrix);
  m[at.BLEND + STACKED_ROWS] = m[at.ROWS];
}

function fillFilters(m: Float64Array, old: State, columns: Columns): void {
  const { size } = columns;
  const filters = old.parts("filters");
  const stale = old.part("stale");
  const copies = stale.number("due") === 0 ? [] : [at.STEADY_COPY, at.SLOW_COPY, at.SLOW_AVERAGE];
  const vectors = stale.numbers("vectors", m[at.SCORES] * copies.length * size);
  for (let score = 0, from = 0; score < m[at.SCORES]; score++) {
    for (const copy of copies) {
      m.set(columns.weights(vectors.subarray(from, from + size)), at.vectorAt(m, score, copy));
      from += size;
    }
    for (let member = 0; member < m[at.MEMBERS]; member++) {
      const filter = filters[score * m[at.MEMBERS] + member];
      m.set(columns.weights(filter.numbers("weights", size)), at.vectorAt(m, score, at.FIRST_FILTER + member));
      const root = Root.saved(filter, size);
      columns.restate(root.scale.bind(root), root.add.bind(root));
      root.write(m, at.factorsAt(m, score, member), m[at.CAPACITY]);
    }
  }
}

/** Carries over what classes and quantities have in common, and returns the arena. */
function fillLearner(learner: Learner, old: State): Float64Array {
  const { encoder, arena, scores, priors } = learner;
  const columns = new Columns(old);
  const filters = old.parts("filters");
  old.expect("filters", filters.length === scores * priors.length, `${scores * priors.length} filters`);
  // A forged file must not make a matrix far larger than itself.
  for (const filter of filters) filter.numbers("upper", (columns.size * (columns.size - 1)) / 2);
  encoder.restore(new State(columns.encoder(), "encoder", []));
  const tails = encoder.tail.size > 0 ? old.raw("filters") : [];
  learner.tails.restore(new State({ tails }, "filters", []), scores, encoder.tail.size);
  arena.replace(withFeatures(arena.m, encoder.dense));
  const { m } = arena;
  const sampleWeights = old.part("sampleWeights");
  m[at.ROWS] = encoder.rows;
  m[at.SAMPLE_WEIGHTS + WEIGHT_UNIT] = sampleWeights.number("unit");
  m[at.SAMPLE_WEIGHTS + WEIGHT_TOTAL] = sampleWeights.number("total");
  m[at.SAMPLE_WEIGHTS + USUAL_WEIGHT] = sampleWeights.number("usual");
  // The floor starts on the model itself, and hands out its shares from there.
  m[STEADY_SHARE] = 0;
  m[CONSTANT_SHARE] = 0;
  m.set(scalesOf(columns), m[at.SCALES]);
  fillFilters(m, old, columns);
  return m;
}

/** For each score, the steady filter's on a mean row. */
function usualScores(m: Float64Array, old: State): Float64Array {
  const steady = old.parts("filters").filter((_, i) => i % m[at.MEMBERS] === 0);
  return Float64Array.from(steady, (filter) => m[at.USUAL_MODERATIONS] * filter.numbers("weights")[0]);
}

/** The classes' shares were counted only with drift. Otherwise they are guessed to be their chances on a mean row. */
function fillShares(m: Float64Array, old: State, lags: Float64Array): void {
  const scores = m[at.SCORES];
  const counts = lags.filter((_, i) => i % 2 === 0);
  const total = counts.reduce((sum, count) => sum + count, 0);
  const isCounted = 2 * total >= m[at.ROWS];
  const shares = usualScores(m, old);
  at.familyOf(m).toMeans(shares, 0, scores);
  const rows = isCounted ? total : Math.min(m[at.ROWS], GUESSED_ROWS);
  m[at.CONSTANT_WEIGHT] += rows;
  for (let score = 0, mean = m[at.CONSTANT]; score < scores; score++, mean++) {
    const share = isCounted ? (counts[scores > 1 ? score : 1] ?? 0) / total : shares[score];
    m[mean] += (rows / m[at.CONSTANT_WEIGHT]) * (share - m[mean]);
  }
}

/**
 * A blend that turned about even odds now turns about the constant, which would move every prediction. The intercepts of
 * the drifting filters make up for that, by the least that they can, and hand it over as they learn.
 */
function keepLevel(m: Float64Array): void {
  const [, ...drifting] = memberShares(m);
  const shares = drifting.map((share, i) => share * m[at.USUAL_MODERATIONS + 1 + i]);
  // A blend that hardly uses them would ask for a move without bound.
  const squares = Math.max(shares[0] ** 2 + shares[1] ** 2, 0.1);
  for (let score = 0; score < m[at.SCORES]; score++) {
    const moved = m[at.BLEND + COEFFICIENTS + blend.TO_CONSTANT] * at.familyOf(m).link(m[m[at.CONSTANT] + score]);
    for (const [i, share] of shares.entries())
      m[at.vectorAt(m, score, at.FIRST_FILTER + 1 + i)] -= (moved * share) / squares;
  }
}

export function adaptiveClassifierFromVersion2(fields: Fields, kind: string): Fields {
  const old = new State(fields, kind, []);
  old.expect("filters", old.list("filters").length >= old.list("classes").length - 1, "enough for the classes");
  const known = Classes.restore(old);
  const learner = new Learner(savedOptions(old), familyFor(known), known.scores);
  if (old.number("rows", COUNT) > 0) {
    const m = fillLearner(learner, old);
    learner.order.lags = old.part("order").numbers("classes", 2 * known.labels.length);
    m.set(old.numbers("moderations", m[at.MEMBERS]), at.USUAL_MODERATIONS);
    fillShares(m, old, learner.order.lags);
    // The last old signal was the filters' mean itself: the way from even odds, where today's is that to the constant.
    if (m[at.MEMBERS] > 1) {
      fillBlend(m, old.part("blend"), [0, 0, 0, -1], []);
      keepLevel(m);
    }
    fillBacktest(m, old.part("stale"));
  }
  return { ...known.state(), ...learner.state() };
}

/** Takes a quantity's old records of errors: of the live model, and of the one to freeze. */
export function fillErrors(m: Float64Array, live: State, frozen: State): void {
  m[noise.ERROR_COUNT] = live.number("count", COUNT);
  m[noise.ERROR_SIZE] = live.number("size", UNSIGNED);
  m.set(residualsOf(live), m[at.LIVE_RESIDUALS]);
  m.set(residualsOf(frozen), m[at.FROZEN_RESIDUALS]);
}

function fillNoise(m: Float64Array, old: State): void {
  m[noise.UNIT] = old.number("noise", FINITE);
  // The first guess at the noise was about the targets' spread, and the variances were inflated as it fell.
  const spread = clamp(Math.exp(old.number("inflation", FINITE)), 1, 1e12);
  m[noise.TARGET_VARIANCE] = spread * m[noise.UNIT] ** 2;
  // With no curvature, the floor's shares would leap to whatever suits the next row.
  m[STEADY_SHARE + SHARE_CURVATURE] = Math.min(m[at.ROWS], GUESSED_ROWS);
  m[CONSTANT_SHARE + SHARE_CURVATURE] = Math.min(m[at.ROWS], GUESSED_ROWS) * spread;
  m[noise.EARNED] = old.part("clip").number("earned", FINITE);
  // Which values the target takes was not kept.
  m[noise.HAS_NEGATIVE] = 1;
  m[noise.HAS_FRACTION] = 1;
  m[noise.LOWEST] = m[m[at.CONSTANT]];
  m[noise.HIGHEST] = m[m[at.CONSTANT]];
  m[at.OUTLIERS + BOUND] = old.part("outliers").number("bound", FINITE);
  fillErrors(m, old.part("errors"), old.part("staleErrors"));
}

export function adaptiveRegressorFromVersion2(fields: Fields, kind: string): Fields {
  const old = new State(fields, kind, []);
  const learner = new Learner(savedOptions(old), GAUSSIAN, 1);
  if (old.number("rows", COUNT) > 0) {
    const m = fillLearner(learner, old);
    const blended = m[at.MEMBERS] > 1 ? old.part("blend") : undefined;
    m[m[at.CONSTANT]] = blended?.number("targetMean") ?? usualScores(m, old)[0];
    m[at.CONSTANT_WEIGHT] = m[at.ROWS];
    fillNoise(m, old);
    if (blended) {
      fillBlend(m, blended, [0, 0, 0, 0, 1], [0, 0, 0, 1]);
      m[at.BLEND + STACKED_ERROR] = m[noise.ERROR_SIZE];
      m[m[at.LATEST_ERRORS]] = blended.number("latestError");
    }
    fillBacktest(m, old.part("stale"));
  }
  return learner.state();
}
