import { withRoom } from "../core/arrays.js";
import { checkNumber, checkOptions, ROUNDING, SIZE } from "../core/check.js";
import type { Layout } from "../core/layout.js";
import type { Row } from "../core/row.js";
import { MAX_FEATURES, Slots, tooManyFeatures } from "../core/slots.js";
import type { Snapshot, State } from "../core/state.js";
import { Transformer } from "../core/transformer.js";

// A feature's statistics stand together.
const COUNT = 0;
const MEAN = 1;
const VARIANCE = 2;
const FACTOR = 3;
const STRIDE = 4;

/** Where a slot's statistics begin. Zeros come first, for the slot -1 of a feature that was never learned. */
const place = (slot: number): number => STRIDE * (slot + 1);

const UNLEARNED: Float64Array = /* @__PURE__ */ new Float64Array(STRIDE);

function factorFor(mean: number, variance: number): number {
  const deviation = Math.sqrt(variance);
  return deviation > ROUNDING * Math.abs(mean) ? 1 / deviation : 0;
}

/** Welford's update of the statistics at `at`, written to `staged` at `to`. */
function include(statistics: Float64Array, at: number, value: number, staged: Float64Array, to: number): void {
  const count = statistics[at + COUNT] + 1;
  const oldMean = statistics[at + MEAN];
  const oldVariance = statistics[at + VARIANCE];
  const mean = oldMean + (value - oldMean) / count;
  staged[to + COUNT] = count;
  staged[to + MEAN] = mean;
  staged[to + VARIANCE] = oldVariance + ((value - oldMean) * (value - mean) - oldVariance) / count;
}

/** Renews the factor at `at`, and scales a value by it. In a loop of their own, several slow roots overlap. */
function rescaled(staged: Float64Array, at: number, value: number): number {
  const mean = staged[at + MEAN];
  const factor = factorFor(mean, staged[at + VARIANCE]);
  staged[at + FACTOR] = factor;
  return (value - mean) * factor;
}

/** The scaler's work on rows whose positions are its slots, fused with a linear model's sum. */
export interface DenseScaler {
  readonly slots: Slots;
  asDense(): DenseScaler | undefined;
  /** `transformRow`, and the product with `weights`. */
  scaledDot(values: Float64Array, weights: Float64Array): number;
  /** `prepareRow` into `scaled`, and the product with `weights`. */
  stage(values: Float64Array, weights: Float64Array, scaled: Float64Array): number;
  commitStaged(): void;
}

/**
 * Centres each feature on its running mean and divides it by its running (population) standard deviation.
 * A feature that is constant or was never learned gives 0.
 *
 * @example
 * ```ts
 * import { StandardScaler } from "online-newton";
 *
 * const scaler = new StandardScaler();
 * scaler.learnOne({ price: 10 });
 * scaler.learnOne({ price: 14 });
 * console.log(scaler.transformOne({ price: 18 })); // { price: 3 }
 * ```
 * @see Welford (1962)
 */
export class StandardScaler extends Transformer {
  static readonly kind = "StandardScaler";
  readonly maxFeatures: number;
  /** @internal */
  slots: Slots = new Slots();
  private statistics: Float64Array = UNLEARNED;
  /** The prepared row's new statistics, by position. A count of 0 marks a missing value. */
  private staged: Float64Array = UNLEARNED;
  private stagedGaps = 0;
  private stagedLayout: Layout | undefined = undefined;
  private stagedNames: readonly string[] | undefined = undefined;

  constructor(options: { maxFeatures?: number } = {}) {
    super();
    const { maxFeatures = MAX_FEATURES } = checkOptions("StandardScaler", options, ["maxFeatures"]);
    this.maxFeatures = checkNumber("maxFeatures", maxFeatures, SIZE);
  }

  /** A copy of each feature's mean. */
  get means(): Map<string, number> {
    return this.column(MEAN);
  }

  /** A copy of each feature's variance. */
  get variances(): Map<string, number> {
    return this.column(VARIANCE);
  }

  transformRow(row: Row): void {
    row.requireNumbers();
    const { statistics } = this;
    const { values } = row;
    const slots = this.slots.locate(row.layout);
    for (let i = 0; i < slots.length; i++) {
      const at = place(slots[i]);
      // NaN stays NaN, and adding 0 turns -0 into 0.
      values[i] = (values[i] - statistics[at + MEAN]) * statistics[at + FACTOR] + 0;
    }
  }

  override prepareRow(row: Row): void {
    row.requireNumbers();
    const names = this.slots.newNames(row);
    if (this.slots.size + names.length > this.maxFeatures) {
      throw tooManyFeatures(this.slots, names, this.maxFeatures, (size) => 100 * size);
    }
    const slots = this.slots.locate(row.layout);
    if (this.staged.length < place(slots.length)) this.staged = withRoom(this.staged, place(slots.length));
    const { statistics, staged } = this;
    const { values } = row;
    let gaps = 0;
    for (let i = 0, to = place(0); i < slots.length; i++, to += STRIDE) {
      const value = values[i];
      if (Number.isNaN(value)) {
        staged[to + COUNT] = 0;
        gaps++;
        continue;
      }
      include(statistics, place(slots[i]), value, staged, to);
    }
    for (let i = 0, to = place(0); i < slots.length; i++, to += STRIDE) values[i] = rescaled(staged, to, values[i]);
    this.stagedGaps = gaps;
    this.stagedLayout = row.layout;
    this.stagedNames = names;
  }

  override commit(): void {
    const { staged, stagedLayout, stagedNames } = this;
    if (stagedLayout === undefined || stagedNames === undefined) return;
    if (stagedNames.length > 0) {
      this.slots.addAll(stagedNames);
      this.statistics = withRoom(this.statistics, place(this.slots.size));
    }
    const { statistics } = this;
    const slots = this.slots.locate(stagedLayout);
    this.stagedNames = undefined;
    if (slots === stagedLayout.identity && slots.length === this.slots.size && this.stagedGaps === 0) {
      this.commitStaged();
      return;
    }
    for (let i = 0, from = place(0); i < slots.length; i++, from += STRIDE) {
      if (staged[from + COUNT] === 0) continue;
      const at = place(slots[i]);
      statistics[at + COUNT] = staged[from + COUNT];
      statistics[at + MEAN] = staged[from + MEAN];
      statistics[at + VARIANCE] = staged[from + VARIANCE];
      statistics[at + FACTOR] = staged[from + FACTOR];
    }
  }

  /** @internal */
  override get needsNumbers(): boolean {
    return this.constructor === StandardScaler;
  }

  /** @internal */
  asDense(): DenseScaler | undefined {
    return this.constructor === StandardScaler ? this : undefined;
  }

  /** @internal */
  scaledDot(values: Float64Array, weights: Float64Array): number {
    const { statistics } = this;
    const { size } = this.slots;
    let sum = 0;
    for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) {
      sum += weights[i] * ((values[i] - statistics[at + MEAN]) * statistics[at + FACTOR]);
    }
    return sum;
  }

  /** @internal */
  stage(values: Float64Array, weights: Float64Array, scaled: Float64Array): number {
    const { size } = this.slots;
    if (this.staged.length < place(size)) this.staged = withRoom(this.staged, place(size));
    const { statistics, staged } = this;
    this.stagedNames = undefined;
    for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) include(statistics, at, values[i], staged, at);
    let sum = 0;
    for (let i = 0, at = STRIDE; i < size; i++, at += STRIDE) {
      const value = rescaled(staged, at, values[i]);
      scaled[i] = value;
      sum += weights[i] * value;
    }
    return sum;
  }

  /** @internal The staged row renews every slot, in order. */
  commitStaged(): void {
    const { statistics } = this;
    this.statistics = this.staged;
    this.staged = statistics;
  }

  override snapshot(): Snapshot {
    const { names } = this.slots;
    const [counts, means, variances] = [COUNT, MEAN, VARIANCE].map((field) =>
      new Float64Array(names.length).map((_, slot) => this.statistics[place(slot) + field]),
    );
    return { kind: StandardScaler.kind, state: { maxFeatures: this.maxFeatures, names, counts, means, variances } };
  }

  static restore(state: State): StandardScaler {
    const scaler = new StandardScaler({ maxFeatures: state.number("maxFeatures") });
    scaler.slots = new Slots(state.names("names"));
    const { size } = scaler.slots;
    const [counts, means, variances] = ["counts", "means", "variances"].map((field) => state.numbers(field, size));
    state.expect("counts", !counts.some((count) => count < 1), "1 or more");
    state.expect("variances", !variances.some((variance) => variance < 0), "free of negative numbers");
    scaler.statistics = new Float64Array(place(size));
    for (let slot = 0; slot < size; slot++) {
      const factor = factorFor(means[slot], variances[slot]);
      scaler.statistics.set([counts[slot], means[slot], variances[slot], factor], place(slot));
    }
    return scaler;
  }

  private column(field: number): Map<string, number> {
    return new Map(this.slots.names.map((name, slot) => [name, this.statistics[place(slot) + field]]));
  }
}
