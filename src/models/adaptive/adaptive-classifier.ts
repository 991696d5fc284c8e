import { checkOptions } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { asBoolean, type Label } from "../../core/labels.js";
import { Classifier, type Influence } from "../../core/model.js";
import { type Features, type Row, withRow } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { Bank, SPEEDS } from "./bank.js";
import { Blend, SIGNALS } from "./blend.js";
import { ClassScores } from "./class-scores.js";
import { Classes } from "./classes.js";
import { Combined, type Explanation, strongestOf } from "./explain.js";
import type { Belief } from "./filter.js";
import { ADAPTIVE_OPTIONS, type AdaptiveOptions, savedOptions } from "./options.js";

export interface AdaptiveClassifierOptions extends AdaptiveOptions {
  /** The labels known beforehand. Others may still appear, but have probability 0 until they do. */
  classes?: readonly Label[];
  /** A label past this many is refused. Default: 100. */
  maxClasses?: number;
}

const BELIEFS: readonly Belief[] = [
  { prior: 0.3, interceptPrior: 1, tailPrior: 1, drift: 0, interceptDrift: 0 },
  { prior: 3, interceptPrior: 1, tailPrior: 3, drift: 1e-4, interceptDrift: 0.01 },
  { prior: 1, interceptPrior: 1, tailPrior: 1, drift: 1e-3, interceptDrift: 1 },
];

const scores: ClassScores = /* @__PURE__ */ new ClassScores();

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
  private readonly bank: Bank;
  private readonly blend = new Blend();
  private readonly known: Classes;
  /** Each speed's usual moderation, by which its weights count. */
  private moderations: Float64Array = new Float64Array(SPEEDS).fill(1);

  constructor(options: AdaptiveClassifierOptions = {}) {
    super();
    checkOptions("AdaptiveClassifier", options, ["classes", "maxClasses", ...ADAPTIVE_OPTIONS]);
    this.known = new Classes(options.classes ?? [], options.maxClasses ?? 100);
    this.bank = new Bank(options, BELIEFS);
    while (this.bank.filters.length < SPEEDS * this.known.scores) this.bank.addScore();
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
      const encoded = this.bank.measure(row);
      scores.read(this.bank);
      return { label: explained, ...this.combined(explained, scores.moderations).explain(encoded) };
    });
  }

  override predictRow(row: Row): Label | undefined {
    const { labels } = this.known;
    if (labels.length < 2) return labels[0];
    this.estimate(row);
    if (labels.length === 2) return labels[scores.values[0] > 0.5 ? 1 : 0];
    let best = 0;
    for (let i = 1; i < labels.length; i++) if (scores.values[i] > scores.values[best]) best = i;
    return labels[best];
  }

  predictProbaRow(row: Row): Map<Label, number> {
    const { labels } = this.known;
    const probabilities = new Map<Label, number>();
    if (labels.length < 2) return labels.length === 0 ? probabilities : probabilities.set(labels[0], 1);
    this.estimate(row);
    if (labels.length === 2) return probabilities.set(labels[0], 1 - scores.values[0]).set(labels[1], scores.values[0]);
    for (let i = 0; i < labels.length; i++) probabilities.set(labels[i], scores.values[i]);
    return probabilities;
  }

  override memoRow(row: Row): Float64Array {
    this.estimate(row);
    return scores.signals.slice(0, SIGNALS * scores.count);
  }

  learnRow(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    if (weight === 0) return;
    const { bank, known, moderations } = this;
    const actual = known.admit(y);
    if (bank.filters.length < SPEEDS * known.scores) this.addClass();
    bank.measure(row);
    bank.weigh(weight);
    scores.read(bank);
    // A late label's memo is of no use if a class has come since.
    if (memo === undefined || memo.length === SIGNALS * scores.count) {
      scores.judge(this.blend, memo ?? scores.signals, actual, bank);
    }
    scores.instruct(bank.filters, actual, bank);
    const share = 1 / Math.min(bank.encoder.rows + 1, 50);
    for (let i = 0; i < SPEEDS; i++) moderations[i] += share * (scores.moderations[i] - moderations[i]);
    bank.learn(row);
    if (known.scores > 1) this.centreIntercepts();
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
    const { bank, blend, moderations } = this;
    const { labels: classes, limit: maxClasses, presumed } = this.known;
    const state = { classes, maxClasses, presumed, ...bank.state(), blend: blend.state(), moderations };
    return { kind: AdaptiveClassifier.kind, state };
  }

  static restore(state: State): AdaptiveClassifier {
    const classes = state.list("classes") as Label[];
    state.expect("filters", state.list("filters").length >= classes.length, "enough for the classes");
    const model = new AdaptiveClassifier({ ...savedOptions(state), classes, maxClasses: state.number("maxClasses") });
    const presumed = state.number("presumed");
    state.expect("presumed", presumed === -1 || (classes.length === 2 && presumed in classes), "-1, 0 or 1");
    model.known.presumed = presumed;
    model.bank.restore(state, model.known.scores);
    model.blend.restore(state.part("blend"));
    model.moderations = state.numbers("moderations", SPEEDS);
    return model;
  }

  private estimate(row: Row): void {
    this.bank.measure(row);
    scores.read(this.bank);
    scores.combine(this.blend, scores.signals);
  }

  /** What the classes' intercepts have in common changes no probability, but would creep up without end. */
  private centreIntercepts(): void {
    const { filters } = this.bank;
    for (let speed = 0; speed < SPEEDS; speed++) {
      let sum = 0;
      for (let i = speed; i < filters.length; i += SPEEDS) sum += filters[i].weights[0];
      for (let i = speed; i < filters.length; i += SPEEDS) filters[i].weights[0] -= (SPEEDS * sum) / filters.length;
    }
  }

  private addClass(): void {
    const { bank } = this;
    if (bank.filters.length === SPEEDS) {
      // The one score of two classes is split evenly between them.
      for (const [speed, second] of bank.addScore().entries()) {
        second.imitate(bank.filters[speed], 0.5);
        bank.filters[speed].imitate(second, -1);
      }
    }
    // A class that has not been seen in all these rows starts out rare, but not so rare that it is slow to learn.
    for (const filter of bank.addScore()) filter.weights[0] = -Math.min(Math.log1p(bank.encoder.rows) / 2, 2);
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
    return this.known.scores > 1 ? SPEEDS * index : 0;
  }

  private combined(label: Label, moderations: Float64Array): Combined {
    const { blend, known } = this;
    const sign = known.scores === 1 && known.find(label) === 0 ? -1 : 1;
    const meanShare = 1 + blend.coefficients[SPEEDS];
    const shares = BELIEFS.map((_, speed) => sign * blend.share(speed, meanShare) * moderations[speed]);
    return new Combined(this.bank, this.firstFilter(label), shares);
  }
}
