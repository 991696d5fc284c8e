import { EMPTY, withRoom } from "../core/arrays.js";
import { COUNT } from "../core/check.js";
import { fill, stateOf } from "../core/fields.js";
import type { Label } from "../core/labels.js";
import type { Influence } from "../core/model.js";
import { touch } from "../core/preload.js";
import { isSameRow, Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { family } from "../family/families.js";
import { learnFeatures, learnRare } from "../features/admission.js";
import type { BlockEncoder } from "../features/block-encoder.js";
import type { Change } from "../features/changes.js";
import { Encoder } from "../features/encoder.js";
import { frozenCopy } from "../features/frozen-copy.js";
import type { AdaptiveOptions } from "../features/options.js";
import { FeatureVector } from "../features/vector.js";
import * as at from "../step/layout.js";
import { WAITING, wake } from "../step/postponed.js";
import { TRIAL_ROWS } from "../step/trial.js";
import { Arena } from "./arena.js";
import type { ErrorDistribution } from "./distribution.js";
import { ruleParts, supportOf } from "./freeze.js";
import { imputedVariance } from "./imputed.js";
import { LabelOrder } from "./label-order.js";
import { isMarkDue, type Lineage, MARKS, marked, nextMark } from "./lineage.js";
import { type Explanation, explanation, INDICATOR, type LinearScore } from "./linear-score.js";
import { BASE_ALONE, type Predictor, type Shares } from "./predictor.js";
import { CLASS_PRIORS, type Prior, QUANTITY_PRIORS } from "./priors.js";
import { restructure } from "./restructure.js";
import { type FrozenTrees, KNOT_COUNT, Rule, type RuleParts } from "./rule.js";
import { arenaSpans, fillSpans, postponedSpans, stackerSpans, stateOfSpans } from "./saving.js";
import { forecastLength } from "./sections.js";
import { refuseDamaged } from "./sound.js";
import { Tails } from "./tails.js";
import { basisOf, frozenMixture, linearScore, liveMixture } from "./views.js";
import { blankArena, postponing, reshaped, withClass, withFeatures } from "./weights.js";

/** Trees that correct a learner's scores. They work on its arena `m`, between the kernel's calls. */
export interface Trees {
  /** Corrects the live scores of the row that the kernel has just read. */
  read(row: Row, encoder: Encoder, m: Float64Array): void;
  /** What a late label will need of the row last read. */
  memo(): Float64Array;
  /** Corrects the frozen scores of that row, just before the kernel learns it. */
  prepare(m: Float64Array): void;
  /** Learns that row, after the kernel has. */
  learn(m: Float64Array, sampleWeight: number, memo: Float64Array | undefined): void;
  /** Makes ready for so many scores. */
  widen(count: number): void;
  /** Drops all that it has learned. */
  forget(): void;
  readonly liveShares: Shares;
  readonly frozenShares: Shares;
  /** Adds to `parts` what each field of the row last read gives one score, times `share`. */
  attribute(score: number, share: number, parts: Map<string, number>): void;
  /** The trees times `share`, with the columns ranked if the `linear` part of their rule is given. `regrow` brings them up to date. */
  freeze(share: number, linear: RuleParts | undefined, regrow: boolean): FrozenTrees;
  state(): Snapshot["state"];
  restore(state: State, m: Float64Array): void;
}

// No user's code runs while a learner works, so all learners share these.
const features = /* @__PURE__ */ new FeatureVector();
const changes: Change[] = [];
let means: Float64Array = EMPTY;
/** The learner that last predicted and its row, which it may well learn next. */
let reader: Learner | undefined;
const lastRow = /* @__PURE__ */ new Row();

/**
 * What every adaptive and boosted model is. The encoder turns a row into features, and the kernel takes those through
 * the filters, their blend, any trees and the floor.
 */
export class Learner implements Predictor {
  readonly encoder: Encoder;
  readonly arena: Arena;
  readonly priors: readonly Prior[];
  tails: Tails;
  readonly order: LabelOrder = new LabelOrder();
  lineage: Lineage = [];

  /** `kind` is the number of a family. */
  constructor(
    options: Required<AdaptiveOptions>,
    kind: number,
    scores: number,
    readonly trees?: Trees,
  ) {
    const priors = family(kind).isQuantity() ? QUANTITY_PRIORS : CLASS_PRIORS;
    this.priors = options.drift ? priors : priors.slice(0, 1);
    this.encoder = new Encoder(options);
    this.arena = new Arena(blankArena(kind, scores, this.priors));
    this.arena.m[at.HAS_TREES] = Number(trees !== undefined);
    this.tails = new Tails(this.priors);
  }

  get scores(): number {
    return this.arena.m[at.SCORES];
  }

  predict(row: Row): Float64Array {
    if (reader !== this || !isSameRow(lastRow, row)) {
      this.read(row);
      lastRow.copy(row);
      reader = this;
    }
    return this.means();
  }

  /** Works out a row that is certain to be learned next, by `learnRead`, unless it has just been predicted. */
  prepare(row: Row): void {
    if (reader !== this || !isSameRow(lastRow, row)) this.read(row);
  }

  private read(row: Row): void {
    const { arena, encoder, trees } = this;
    if (arena.isCold) this.preload();
    reader = undefined;
    encoder.encode(row, features);
    const rows = arena.open();
    const { numbers, indicators, slots, amounts } = features;
    const count = encoder.dense.numbers.size;
    for (let i = 0; i < count; i++) rows[i] = numbers[i];
    rows[count] = indicators;
    for (let i = 0, pair = count + 1; i < indicators; i++, pair += 2) {
      rows[pair] = slots[i];
      rows[pair + 1] = INDICATOR * amounts[i];
    }
    this.tails.read(features, arena.m);
    arena.read();
    trees?.read(row, encoder, arena.m);
    arena.conclude();
  }

  /** Among many small models, the next one is seldom in the cache, and fetching its parts one by one takes longer than its step. */
  private preload(): void {
    const { arena, encoder, tails, order } = this;
    touch(encoder.dense.numbers.size + arena.m.length + tails.weights.length + Number(order.isSelective));
    arena.preload();
  }

  /** The means of the row last read. */
  means(): Float64Array {
    const { m } = this.arena;
    const scores = at.intAt(m, at.SCORES);
    const output = at.meansAt(m, at.intAt(m, at.FORECAST), at.OUTPUT_MEANS);
    if (means.length < scores) means = withRoom(means, scores);
    for (let score = 0; score < scores; score++) means[score] = m[output + score];
    if (Number.isNaN(means[0])) refuseDamaged();
    return means;
  }

  distribute(row: Row, out: ErrorDistribution): ErrorDistribution {
    this.predict(row);
    return this.distribution(out);
  }

  /** The distribution of the row last read. */
  distribution(out: ErrorDistribution): ErrorDistribution {
    const { m } = this.arena;
    const imputed = imputedVariance(this.encoder.dense, features, m.subarray(at.vectorAt(m, 0, at.FIRST_FILTER)));
    const scale = Math.sqrt(m[m[at.FORECAST] + at.FORECAST_SCALE] ** 2 + imputed);
    if (Number.isNaN(scale)) refuseDamaged();
    return out.set(m, m[at.LIVE_RESIDUALS], m[at.KNOTS], this.means()[0], scale, supportOf(m));
  }

  /** What a late label judges: the row's forecast, and then the trees' memo. */
  memo(row: Row): Float64Array {
    this.predict(row);
    const { m } = this.arena;
    const length = forecastLength(m[at.SCORES]);
    const ofTrees = this.trees?.memo() ?? EMPTY;
    const memo = new Float64Array(length + ofTrees.length);
    memo.set(m.subarray(m[at.FORECAST], m[at.FORECAST] + length));
    memo.set(ofTrees, length);
    return memo;
  }

  /** Learns a row whose weight is above 0. `y` is a number, or the index of a class. */
  learn(row: Row, y: number, weight: number, memo?: Float64Array): void {
    this.prepare(row);
    this.learnRead(row, y, weight, memo);
  }

  /** Learns the row last read. */
  learnRead(row: Row, y: number, weight: number, memo?: Float64Array): void {
    const { arena, encoder, trees } = this;
    const { m } = arena;
    reader = undefined;
    m[at.TARGET] = y;
    m[at.WEIGHT] = weight;
    m[at.JUDGES] = at.JUDGES_FORECAST;
    const ofTrees = memo !== undefined || this.order.isSelective ? this.takeMemo(y, memo) : undefined;
    trees?.prepare(m);
    arena.learn();
    trees?.learn(m, weight, ofTrees);
    if (features.count > 0) this.tails.learn(features, m);
    learnFeatures(encoder, row, features, changes);
    this.finishRow();
  }

  /** How many rows the kernel may take in one block. */
  get blockRoom(): number {
    const { rows } = this.encoder;
    return nextMark(rows + 1) - rows;
  }

  /**
   * Predicts and learns rows that are packed in the open arena, and writes their means from `out` on. Tells how many it
   * took, which is fewer if one of them changes the learner's shape. Then comes `finishRow`.
   */
  stepBlock(packed: BlockEncoder, out: number): number {
    const { arena, encoder, tails, scores } = this;
    const { count, stride } = packed;
    const { m } = arena;
    const { size } = encoder.dense;
    let done = 0;
    reader = undefined;
    while (done < count && m[at.EVENTS] === 0 && encoder.dense.size === size) {
      if (changes.length > 0) restructure(this, changes);
      const plain = packed.plainRows(done);
      if (plain > 0) {
        m[at.HAS_TAIL] = 0;
        const taken = arena.stepBlock(done * stride, stride, plain, out + done * scores);
        encoder.rows += taken;
        done += taken;
      } else {
        packed.encodeRare(done, features);
        tails.read(features, m);
        done += arena.stepBlock(done * stride, stride, 1, out + done * scores);
        tails.learn(features, m);
        learnRare(encoder, features, changes);
      }
    }
    return done;
  }

  /** Follows up the row last learned. */
  finishRow(): void {
    const { arena, encoder } = this;
    if (changes.length > 0 || arena.m[at.EVENTS] > 0) restructure(this, changes);
    if (isMarkDue(encoder.rows)) this.lineage = marked(this.lineage, encoder.rows, arena.m);
  }

  /** Adds a score, or for a third class two. */
  addClass(): void {
    const { arena, tails, encoder } = this;
    reader = undefined;
    wake(arena.m);
    arena.m.fill(0, TRIAL_ROWS, WAITING);
    if (this.scores === 1) tails.split(encoder.tail.size);
    arena.replace(withClass(arena.m));
    tails.cover(this.scores, encoder.tail.size);
    this.trees?.widen(this.scores);
  }

  explain(row: Row, score: number, sign: number): Explanation {
    const { encoder, tails, trees } = this;
    const predicted = this.predict(row).subarray(0, this.scores);
    const { m } = this.arena;
    const mixture = liveMixture(m, at.MODERATIONS, trees?.liveShares ?? BASE_ALONE);
    const parts = new Map<string, number>();
    const linear = linearScore(m, basisOf(m, encoder), tails, mixture, score, sign);
    const baseline = linear.attribute(m.subarray(m[at.X]), features, parts);
    trees?.attribute(score, sign * mixture.trees, parts);
    const scores = predicted.map((mean) => at.familyOf(m).link(mean));
    const common = scores.length > 1 ? scores.reduce((a, b) => a + b) / scores.length : 0;
    return explanation(sign * (scores[score] - common), trees ? Number.NaN : baseline, parts);
  }

  linear(score: number, sign: number): LinearScore {
    const { m } = this.arena;
    const mixture = liveMixture(m, at.USUAL_MODERATIONS, BASE_ALONE);
    return linearScore(m, basisOf(m, this.encoder), this.tails, mixture, score, sign);
  }

  /** By the weights of `freeze`. */
  strongest(count: number, labels?: readonly Label[]): Influence[] {
    return this.rule(this.encoder, { rank: true, regrow: false }).strongest(count, labels);
  }

  /** A copy that is only to be scored need not be `finished`, by regrowing its trees and ranking its columns. */
  freeze(finished = true): Rule {
    return this.rule(frozenCopy(this.encoder), { rank: finished, regrow: finished });
  }

  state(): Snapshot["state"] {
    const { encoder, tails, order, trees } = this;
    const { m } = this.arena;
    return {
      ...encoder.options,
      encoder: encoder.state(),
      knots: m[at.KNOTS],
      ...stateOfSpans(m, arenaSpans(m)),
      blend: stateOfSpans(m, stackerSpans(m, at.BLEND)),
      postponed: m[at.IS_POSTPONING] + m[TRIAL_ROWS] > 0 ? stateOfSpans(m, postponedSpans(m)) : undefined,
      tails: tails.state(encoder.tail.size),
      ...stateOf(order),
      lineage: this.lineage.length > 0 ? this.lineage : undefined,
      trees: trees?.state(),
    };
  }

  /** Fills a new learner. */
  restore(state: State): void {
    const { arena, encoder, scores } = this;
    const { size } = encoder.restore(state.part("encoder")).dense;
    // A forged file must not make a matrix far larger than itself.
    const { length } = Object(state.raw("upper")) as Float64Array;
    state.expect(
      "upper",
      length === (scores * this.priors.length * size * (size - 1)) / 2,
      "as long as its features ask",
    );
    const awake = withFeatures(reshaped(arena.m, { [at.KNOTS]: state.number("knots", KNOT_COUNT) }), encoder.dense);
    const postponed = state.has("postponed") ? state.part("postponed") : undefined;
    state.expect("postponed", postponed === undefined || (scores === 1 && !this.trees), "absent from this model");
    const m = postponed?.has("curvature") ? postponing(awake) : awake;
    if (postponed) fillSpans(m, postponedSpans(m), postponed);
    state.expect("postponed", m[at.IS_POSTPONING] > 0 || m[WAITING] === 0, "whole");
    fillSpans(m, arenaSpans(m), state);
    fillSpans(m, stackerSpans(m, at.BLEND), state.part("blend"));
    m[at.IS_SELECTIVE] = Number(fill(this.order, state).isSelective);
    arena.replace(m);
    const lineage = state.has("lineage") ? (state.list("lineage") as number[]).slice() : [];
    state.expect(
      "lineage",
      lineage.length % 2 === 0 && lineage.length <= 2 * MARKS && lineage.every(COUNT.holds),
      "a list of marks",
    );
    this.lineage = lineage;
    this.tails.restore(state, scores, encoder.tail.size);
    this.trees?.restore(state.part("trees"), m);
  }

  private rule(encoder: Encoder, { rank, regrow }: Record<"rank" | "regrow", boolean>): Rule {
    const { trees } = this;
    const mixture = frozenMixture(this.arena.m, trees?.frozenShares ?? BASE_ALONE);
    const parts = ruleParts(this.arena.m, this.encoder, encoder, this.tails, mixture, rank);
    return new Rule({ ...parts, trees: trees?.freeze(mixture.trees, rank ? parts : undefined, regrow) });
  }

  /** Has a late label judge its memo, and returns the trees' part. A memo is of no use if a class has come since. */
  private takeMemo(y: number, memo: Float64Array | undefined): Float64Array | undefined {
    const { order, trees } = this;
    const { m } = this.arena;
    const length = forecastLength(m[at.SCORES]);
    const fits = memo?.length === length + (trees?.memo().length ?? 0);
    if (memo !== undefined) m[at.JUDGES] = fits ? at.JUDGES_MEMO : at.JUDGES_NOTHING;
    if (fits) m.set(memo.subarray(0, length), m[at.MEMO]);
    if (!at.familyOf(m).isQuantity() && (fits || memo === undefined)) {
      order.add(y, fits ? Math.max(0, m[at.ROWS] - memo[at.FORECAST_ROWS]) : 0);
      m[at.IS_SELECTIVE] = Number(order.isSelective);
    }
    return fits ? memo.subarray(length) : undefined;
  }
}
