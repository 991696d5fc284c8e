import { checkOptions } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import { Classifier, type Influence } from "../../core/model.js";
import { type Flatten, type RawRow, type Row, withRow } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { Snapshot, State } from "../../core/state.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions, savedOptions, withDefaults } from "../../features/options.js";
import { flattenRecord } from "../../features/records.js";
import { Ensemble } from "../../filter/ensemble.js";
import { borrowEstimate, type Estimate, returnEstimate, withEstimate } from "../../filter/estimate.js";
import { FrozenRule, frozenScores } from "../../filter/frozen-rule.js";
import type { Prior } from "../../filter/gaussian-filter.js";
import { type Explanation, LinearScore } from "../../filter/linear-score.js";
import { logisticSteps, logLoss, moderate, softmax } from "../../filter/logistic.js";
import { STEADY } from "../../filter/stale-forecasts.js";
import { ClassBlend } from "./class-blend.js";
import { addClass, centreIntercepts } from "./class-scores.js";
import { Classes } from "./classes.js";
import { FrozenAdaptiveClassifier } from "./frozen-classifier.js";
import { LabelOrder } from "./label-order.js";

export interface AdaptiveClassifierOptions<L extends Label = Label> extends AdaptiveOptions {
  /** The labels known beforehand. Others may still appear, but have probability 0 until they do. */
  // The indexing keeps these from narrowing the type of later labels, unless that is asked for.
  classes?: readonly [L][L extends unknown ? 0 : never][];
  /** A label past this many is refused. Default: 100. */
  maxClasses?: number;
}

/** A steady stream, slow drift, and fast drift. */
const PRIORS: readonly Prior[] = [
  { weight: 0.3, intercept: 1, tail: 1, drift: 0, interceptDrift: 0 },
  { weight: 3, intercept: 1, tail: 3, drift: 1e-4, interceptDrift: 0.01 },
  { weight: 1, intercept: 1, tail: 1, drift: 1e-3, interceptDrift: 1 },
];

/** The usual moderation is that of about so many rows. */
const USUAL_ROWS = 50;

/**
 * A classifier with nothing to tune, for raw rows and two or more classes. It blends three Bayesian logistic
 * regressions that expect different speeds of drift. `L` narrows the labels: `new AdaptiveClassifier<"spam" | "ham">()`.
 *
 * @example
 * ```ts
 * import { AdaptiveClassifier } from "online-newton";
 *
 * const model = new AdaptiveClassifier();
 * for (let i = 0; i < 20; i++) {
 *   model.learnOne({ grams: 150 + i, skin: "smooth" }, "apple");
 *   model.learnOne({ grams: 80 + i, skin: "furry" }, "kiwi");
 * }
 * console.log(model.predictOne({ grams: 85, skin: "furry" })); // kiwi
 * ```
 */
export class AdaptiveClassifier<L extends Label = Label> extends Classifier<L | undefined, L> {
  static readonly kind = "AdaptiveClassifier";
  /** @internal */
  readonly ensemble: Ensemble;
  /** @internal */
  readonly known: Classes;
  private readonly blend: ClassBlend | undefined;
  /** @internal */
  readonly order: LabelOrder = new LabelOrder();

  constructor(options: AdaptiveClassifierOptions<L> = {}) {
    super();
    checkOptions("AdaptiveClassifier", options, ["classes", "maxClasses", ...ADAPTIVE_OPTIONS]);
    const settled = withDefaults(options);
    this.known = new Classes(options.classes ?? [], options.maxClasses ?? 100);
    this.ensemble = new Ensemble(settled, PRIORS, logLoss);
    this.blend = settled.drift ? new ClassBlend(PRIORS.length) : undefined;
    while (this.ensemble.scores < this.known.scores) this.ensemble.addScore();
  }

  /** The labels known so far. */
  get classes(): L[] {
    return this.known.labels.slice() as L[];
  }

  /** With two classes, `weightsFor` true, 1 or yes, or else for the second of `classes`. */
  get weights(): Map<string, number> {
    return this.weightsFor(this.known.positive() as L);
  }

  get intercept(): number {
    return this.interceptFor(this.known.positive() as L);
  }

  /** @internal */
  override get flatten(): Flatten {
    return flattenRecord;
  }

  /** What one unit of each feature adds to a class's log-odds, on a usual row. */
  weightsFor(label: L): Map<string, number> {
    return this.linear("live", this.ensemble.moderations, ...this.known.scoreOf(label)).weights();
  }

  interceptFor(label: L): number {
    return this.linear("live", this.ensemble.moderations, ...this.known.scoreOf(label)).intercept();
  }

  /** Each feature's contribution to a row's log-odds of `label`, which by default is the predicted one. */
  explainOne(x: RawRow, label?: L): Explanation & { readonly label: L } {
    const explain = (row: Row): Explanation & { label: L } => {
      const explained = label ?? this.predictRow(row) ?? (this.known.positive() as L);
      return this.estimated(row, ({ moderations, features }) => {
        return {
          label: explained,
          ...this.linear("live", moderations, ...this.known.scoreOf(explained)).explain(features),
        };
      });
    };
    return withRow(x, explain, this);
  }

  override freeze(): FrozenAdaptiveClassifier<L> {
    if (this.isExtended) return super.freeze() as FrozenAdaptiveClassifier<L>;
    return FrozenAdaptiveClassifier.of(FrozenRule.of(this.ensemble, this.ensemble.stale), this.known.labels);
  }

  /** @internal */
  freezeSteady(): FrozenAdaptiveClassifier<L> {
    return FrozenAdaptiveClassifier.of(FrozenRule.of(this.ensemble, STEADY), this.known.labels);
  }

  override predictRow(row: Row): L | undefined {
    const estimate = borrowEstimate();
    try {
      return this.answer(row, estimate).label as L | undefined;
    } finally {
      returnEstimate();
    }
  }

  predictProbaRow(row: Row): Map<L, number> {
    const estimate = borrowEstimate();
    try {
      return this.answer(row, estimate).toMap() as Map<L, number>;
    } finally {
      returnEstimate();
    }
  }

  override memoRow(row: Row): Float64Array {
    return this.estimated(row, (estimate) => this.memoOf(estimate));
  }

  learnRow(row: Row, y: L, weight: number, memo?: Float64Array): void {
    if (weight === 0) return;
    const estimate = borrowEstimate();
    try {
      const actual = this.admit(y);
      if (!this.ensemble.recalls(row, estimate)) this.estimateAnew(row, estimate);
      this.learnEstimate(row, estimate, actual, weight, memo);
    } finally {
      returnEstimate();
    }
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    this.scoreAndLearnInto(row, false as L, 0, scores);
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: L, weight: number, scores: Scores): void {
    const estimate = borrowEstimate();
    try {
      this.estimateAnew(row, estimate);
      this.known.answer(estimate.probabilities, scores);
      if (weight === 0) return;
      const actual = this.admit(y);
      if (estimate.count < this.known.scores) this.estimateAnew(row, estimate);
      this.learnEstimate(row, estimate, actual, weight);
    } finally {
      returnEstimate();
    }
  }

  /** @internal */
  override rowCheck(): (row: Row | undefined, y: Label | undefined) => void {
    const known = this.known.copy();
    return (_row, y) => {
      if (y !== undefined) known.admit(y);
    };
  }

  /** By the weights of `freeze`. */
  override strongest(count = 10): Influence[] {
    const { ensemble } = this;
    return this.known.strongest(FrozenRule.of(ensemble, ensemble.stale, ensemble.encoder), count);
  }

  /** @internal The index of a label that is about to be learned. A new class changes the scores, so call it first. */
  admit(y: Label): number {
    const actual = this.known.admit(y);
    if (this.ensemble.filters.length < this.ensemble.members * this.known.scores) addClass(this.ensemble);
    return actual;
  }

  /** @internal */
  estimateRow(row: Row, estimate: Estimate): void {
    if (this.ensemble.recalls(row, estimate)) return;
    this.estimateAnew(row, estimate);
    this.ensemble.remember(row, estimate);
  }

  /** @internal */
  frozenScores(estimate: Estimate, out: Float64Array): void {
    frozenScores(this.ensemble, estimate, out);
  }

  /** @internal */
  explainEstimate({ moderations, features }: Estimate, score: number, view: "live" | "steady"): Explanation {
    return this.linear(view, moderations, score, 1).explain(features);
  }

  /** @internal The blend's signals, and then the rows learned so far. */
  memoOf({ signals, count }: Estimate): Float64Array {
    if (this.blend === undefined) return new Float64Array(0);
    const memo = new Float64Array(this.blend.size * count + 1).fill(this.ensemble.encoder.rows);
    memo.set(signals.subarray(0, memo.length - 1));
    return memo;
  }

  /** @internal Learns the row last estimated, whose weight is above 0. */
  learnEstimate(row: Row, estimate: Estimate, actual: number, weight: number, memo?: Float64Array): void {
    const { ensemble, blend } = this;
    const { members, moderations } = ensemble;
    const { rows } = ensemble.encoder;
    if (ensemble.weigh(estimate, weight)) moderate(estimate, members);
    estimate.target = actual;
    if (blend !== undefined) this.assess(blend, estimate, memo);
    logisticSteps(estimate, members);
    const share = 1 / Math.min(rows + 1, USUAL_ROWS);
    for (let i = 0; i < members; i++) moderations[i] += share * (estimate.moderations[i] - moderations[i]);
    ensemble.learn(row, estimate);
    if (estimate.count > 1) centreIntercepts(ensemble);
  }

  override snapshot(): Snapshot {
    const { labels: classes, limit: maxClasses, presumed } = this.known;
    const state = {
      classes,
      maxClasses,
      presumed,
      ...this.ensemble.state(),
      blend: this.blend?.state(),
      order: this.order.state(classes.length),
    };
    return { kind: AdaptiveClassifier.kind, state };
  }

  static restore(state: State): AdaptiveClassifier {
    const classes = state.list("classes") as Label[];
    state.expect("filters", state.list("filters").length >= classes.length - 1, "enough for the classes");
    const model = new AdaptiveClassifier({ ...savedOptions(state), classes, maxClasses: state.number("maxClasses") });
    const presumed = state.number("presumed");
    state.expect("presumed", presumed === -1 || (classes.length === 2 && presumed in classes), "-1, 0 or 1");
    model.known.presumed = presumed;
    model.ensemble.restore(state, model.known.scores);
    model.blend?.restore(state.part("blend"));
    model.order.restore(state.part("order"), classes.length);
    return model;
  }

  private estimateAnew(row: Row, estimate: Estimate): void {
    const { ensemble, blend } = this;
    const { members } = ensemble;
    const count = this.known.scores;
    estimate.reset(count, members, members + 1);
    ensemble.read(row, estimate);
    moderate(estimate, members);
    const { live, steady, probabilities, readings, moderations } = estimate;
    for (let score = 0; score < count; score++) {
      steady[score] = moderations[0] * readings[score * members].mean;
      live[score] = steady[score];
    }
    blend?.predict(estimate);
    for (let score = 0; score < count; score++) probabilities[score] = live[score];
    softmax(probabilities, count);
  }

  /** Holds the blend and the stale copies to forecasts that were made without the label. */
  private assess(blend: ClassBlend, estimate: Estimate, memo: Float64Array | undefined): void {
    const { ensemble, order } = this;
    const { rows } = ensemble.encoder;
    // A late label's memo is of no use if a class has come since.
    if (memo !== undefined && memo.length !== blend.size * estimate.count + 1) return;
    const lag = memo === undefined ? 0 : Math.max(0, rows - memo[memo.length - 1]);
    order.add(estimate.target, lag);
    if (order.isSelective) {
      blend.follow(0);
    } else {
      blend.assess(estimate, memo);
      blend.drift(estimate.weight / (1 + lag));
    }
    if (!ensemble.stale.samples(rows) || order.isSorted(rows + 1)) return;
    ensemble.stale.score(estimate, ensemble.moderations);
    ensemble.stale.sharpen(estimate);
  }

  private answer(row: Row, estimate: Estimate): Scores {
    this.estimateRow(row, estimate);
    this.known.answer(estimate.probabilities, estimate.answer);
    return estimate.answer;
  }

  private estimated<Result>(row: Row, use: (estimate: Estimate) => Result): Result {
    return withEstimate((estimate) => {
      this.estimateRow(row, estimate);
      return use(estimate);
    });
  }

  private linear(view: "live" | "steady", moderations: Float64Array, score: number, sign: number): LinearScore {
    const { encoder, filters, members } = this.ensemble;
    const blend = view === "live" ? this.blend : undefined;
    const terms = filters
      .slice(score * members, score * members + (blend ? members : 1))
      .map((filter, member) => [filter, sign * (blend?.shareOf(member) ?? 1) * moderations[member]] as const);
    return new LinearScore(encoder, terms);
  }
}
