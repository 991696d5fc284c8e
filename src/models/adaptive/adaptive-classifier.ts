import { checkOptions } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { asBoolean, type Label } from "../../core/labels.js";
import { Classifier, type Influence } from "../../core/model.js";
import { type Features, type Row, withRow } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions, savedOptions } from "../../features/options.js";
import { Blend } from "../../filter/blend.js";
import { Ensemble } from "../../filter/ensemble.js";
import { borrowEstimate, type Estimate, returnEstimate, withEstimate } from "../../filter/estimate.js";
import type { Prior } from "../../filter/gaussian-filter.js";
import {
  blendClasses,
  classSignals,
  learnClassBlend,
  logisticSteps,
  moderate,
  softmax,
} from "../../filter/logistic.js";
import { Classes } from "./classes.js";
import { Combined, type Explanation, strongestOf } from "./explain.js";

export interface AdaptiveClassifierOptions extends AdaptiveOptions {
  /** The labels known beforehand. Others may still appear, but have probability 0 until they do. */
  classes?: readonly Label[];
  /** A label past this many is refused. Default: 100. */
  maxClasses?: number;
}

const PRIORS: readonly Prior[] = [
  { weight: 0.3, intercept: 1, tail: 1, drift: 0, interceptDrift: 0 },
  { weight: 3, intercept: 1, tail: 3, drift: 1e-4, interceptDrift: 0.01 },
  { weight: 1, intercept: 1, tail: 1, drift: 1e-3, interceptDrift: 1 },
];
const MEMBERS = 3;
const SIGNALS = MEMBERS + 1;

/**
 * A classifier with nothing to tune, for raw rows and two or more classes. It blends three Bayesian logistic
 * regressions that expect different speeds of drift.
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
export class AdaptiveClassifier extends Classifier {
  static readonly kind = "AdaptiveClassifier";
  private readonly ensemble: Ensemble;
  private readonly blend = new Blend(MEMBERS, SIGNALS);
  private readonly known: Classes;
  /** Each speed's usual moderation, by which its weights count. */
  private moderations: Float64Array = new Float64Array(MEMBERS).fill(1);

  constructor(options: AdaptiveClassifierOptions = {}) {
    super();
    checkOptions("AdaptiveClassifier", options, ["classes", "maxClasses", ...ADAPTIVE_OPTIONS]);
    this.known = new Classes(options.classes ?? [], options.maxClasses ?? 100);
    this.ensemble = new Ensemble(options, PRIORS);
    while (this.ensemble.filters.length < MEMBERS * this.known.scores) this.ensemble.addScore();
  }

  /** The labels known so far. */
  get classes(): Label[] {
    return this.known.labels.slice();
  }

  /** With two classes, `weightsFor` true, 1 or yes, or else for the second of `classes`. */
  get weights(): Map<string, number> {
    return this.weightsFor(this.positiveClass());
  }

  get intercept(): number {
    return this.interceptFor(this.positiveClass());
  }

  /** What one unit of each feature adds to a class's log-odds, on a usual row. */
  weightsFor(label: Label): Map<string, number> {
    return this.combined(label, this.moderations).weights();
  }

  interceptFor(label: Label): number {
    return this.combined(label, this.moderations).intercept();
  }

  /** Each feature's contribution to a row's log-odds of `label`, which by default is the predicted one. */
  explainOne(x: Features, label?: Label): Explanation & { readonly label: Label } {
    return withRow(x, (row) => {
      const explained = label ?? this.predictRow(row) ?? this.positiveClass();
      return withEstimate((estimate) => {
        this.estimateRow(row, estimate);
        return { label: explained, ...this.combined(explained, estimate.moderations).explain(estimate.features) };
      });
    });
  }

  predictProbaRow(row: Row): Map<Label, number> {
    const { labels } = this.known;
    const result = new Map<Label, number>();
    if (labels.length < 2) return labels.length === 0 ? result : result.set(labels[0], 1);
    const estimate = borrowEstimate();
    try {
      this.estimateRow(row, estimate);
      const { probabilities } = estimate;
      if (labels.length === 2) return result.set(labels[0], 1 - probabilities[0]).set(labels[1], probabilities[0]);
      for (let i = 0; i < labels.length; i++) result.set(labels[i], probabilities[i]);
      return result;
    } finally {
      returnEstimate();
    }
  }

  override memoRow(row: Row): Float64Array {
    return withEstimate((estimate) => {
      this.estimateRow(row, estimate);
      return this.memoOf(estimate);
    });
  }

  learnRow(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    if (weight === 0) return;
    const estimate = borrowEstimate();
    try {
      const actual = this.admit(y);
      this.estimateRow(row, estimate);
      this.learnEstimate(row, estimate, actual, weight, memo);
    } finally {
      returnEstimate();
    }
  }

  /** @internal The index of a label that is about to be learned. A new class changes the scores, so call it first. */
  admit(y: Label): number {
    const actual = this.known.admit(y);
    if (this.ensemble.scores < this.known.scores) this.addClass();
    return actual;
  }

  /** @internal */
  estimateRow(row: Row, estimate: Estimate): void {
    const { ensemble } = this;
    if (ensemble.recalls(row, estimate)) return;
    estimate.reset(ensemble.scores, MEMBERS, SIGNALS);
    ensemble.read(row, estimate);
    moderate(estimate, MEMBERS);
    classSignals(estimate, MEMBERS);
    const { count, live, probabilities } = estimate;
    blendClasses(this.blend, estimate.signals, count, live);
    for (let score = 0; score < count; score++) probabilities[score] = live[score];
    softmax(probabilities, count);
  }

  /** @internal */
  memoOf({ signals, count }: Estimate): Float64Array {
    return signals.slice(0, SIGNALS * count);
  }

  /** @internal Learns the row last estimated, whose weight is above 0. */
  learnEstimate(row: Row, estimate: Estimate, actual: number, weight: number, memo?: Float64Array): void {
    const { ensemble, moderations } = this;
    estimate.weight = ensemble.weigh(weight);
    estimate.target = actual;
    // A late label's memo is of no use if a class has come since.
    if (memo === undefined || memo.length === SIGNALS * estimate.count) {
      learnClassBlend(this.blend, memo ?? estimate.signals, estimate);
    }
    logisticSteps(estimate, MEMBERS);
    const share = 1 / Math.min(ensemble.encoder.rows + 1, 50);
    for (let i = 0; i < MEMBERS; i++) moderations[i] += share * (estimate.moderations[i] - moderations[i]);
    ensemble.learn(row, estimate);
    if (estimate.count > 1) this.centreIntercepts();
  }

  override strongest(count = 10): Influence[] {
    const { labels } = this.known;
    const influences = (label: Label): Influence[] => this.combined(label, this.moderations).influences();
    if (labels.length <= 2) return strongestOf(labels.length === 2 ? influences(this.positiveClass()) : [], count);
    const ofClass = (label: Label): Influence[] =>
      strongestOf(influences(label), count).map((one) => ({ ...one, label }));
    return strongestOf(labels.flatMap(ofClass), count);
  }

  override snapshot(): Snapshot {
    const { ensemble, blend, moderations } = this;
    const { labels: classes, limit: maxClasses, presumed } = this.known;
    const state = { classes, maxClasses, presumed, ...ensemble.state(), blend: blend.state(), moderations };
    return { kind: AdaptiveClassifier.kind, state };
  }

  static restore(state: State): AdaptiveClassifier {
    const classes = state.list("classes") as Label[];
    state.expect("filters", state.list("filters").length >= classes.length, "enough for the classes");
    const model = new AdaptiveClassifier({ ...savedOptions(state), classes, maxClasses: state.number("maxClasses") });
    const presumed = state.number("presumed");
    state.expect("presumed", presumed === -1 || (classes.length === 2 && presumed in classes), "-1, 0 or 1");
    model.known.presumed = presumed;
    model.ensemble.restore(state, model.known.scores);
    model.blend.restore(state.part("blend"));
    model.moderations = state.numbers("moderations", MEMBERS);
    return model;
  }

  /** What the classes' intercepts have in common changes no probability, but would creep up without end. */
  private centreIntercepts(): void {
    const { filters } = this.ensemble;
    for (let speed = 0; speed < MEMBERS; speed++) {
      let sum = 0;
      for (let i = speed; i < filters.length; i += MEMBERS) sum += filters[i].weights[0];
      for (let i = speed; i < filters.length; i += MEMBERS) filters[i].weights[0] -= (MEMBERS * sum) / filters.length;
    }
  }

  private addClass(): void {
    const { ensemble } = this;
    if (ensemble.filters.length === MEMBERS) {
      // The one score of two classes is split evenly between them.
      for (const [speed, second] of ensemble.addScore().entries()) {
        second.imitate(ensemble.filters[speed], 0.5);
        ensemble.filters[speed].imitate(second, -1);
      }
    }
    // A class that has not been seen in all these rows starts out rare, but not so rare that it is slow to learn.
    for (const filter of ensemble.addScore()) filter.weights[0] = -Math.min(Math.log1p(ensemble.encoder.rows) / 2, 2);
  }

  private positiveClass(): Label {
    const { labels } = this.known;
    if (labels.length === 2)
      return asBoolean(labels[0]) === true && asBoolean(labels[1]) === false ? labels[0] : labels[1];
    throw new InputError(`The model knows ${labels.length} classes, not two. Name one, as in weightsFor(label).`);
  }

  private firstFilter(label: Label): number {
    const index = this.known.find(label);
    if (index < 0) throw new InputError(`The model knows no class ${quote(label)}.`);
    return this.known.scores > 1 ? MEMBERS * index : 0;
  }

  private combined(label: Label, moderations: Float64Array): Combined {
    const { blend, known } = this;
    const sign = known.scores === 1 && known.find(label) === 0 ? -1 : 1;
    const meanShare = 1 + blend.coefficients[MEMBERS];
    const shares = PRIORS.map((_, speed) => sign * blend.share(speed, meanShare) * moderations[speed]);
    return new Combined(this.ensemble, this.firstFilter(label), shares);
  }
}
