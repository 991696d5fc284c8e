import { EMPTY, withRoom } from "../core/arrays.js";
import { checkNumber, checkOptions, SIZE } from "../core/check.js";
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

/** A spread this small beside the mean is rounding, as between 0.3 and 0.1 + 0.2. */
const ROUNDING = 8 * 2 ** -52;

function factorFor(mean: number, variance: number): number {
  const deviation = Math.sqrt(variance);
  return deviation > ROUNDING * Math.abs(mean) ? 1 / deviation : 0;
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
  private slots: Slots = new Slots();
  private statistics: Float64Array = EMPTY;
  /** The prepared row's new statistics, by position. A count of 0 marks a missing value. */
  private staged: Float64Array = EMPTY;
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
      const at = STRIDE * slots[i];
      // NaN stays NaN, and adding 0 turns -0 into 0.
      values[i] = (at < 0 ? values[i] * 0 : (values[i] - statistics[at + MEAN]) * statistics[at + FACTOR]) + 0;
    }
  }

  override prepareRow(row: Row): void {
    row.requireNumbers();
    const names = this.slots.newNames(row);
    if (this.slots.size + names.length > this.maxFeatures) {
      throw tooManyFeatures(this.slots, names, this.maxFeatures, (size) => 100 * size);
    }
    const slots = this.slots.locate(row.layout);
    if (this.staged.length < STRIDE * slots.length) this.staged = withRoom(this.staged, STRIDE * slots.length);
    const { statistics, staged } = this;
    const { values } = row;
    for (let i = 0, to = 0; i < slots.length; i++, to += STRIDE) {
      const value = values[i];
      if (Number.isNaN(value)) {
        staged[to + COUNT] = 0;
        continue;
      }
      const at = STRIDE * slots[i];
      const count = at < 0 ? 1 : statistics[at + COUNT] + 1;
      const oldMean = at < 0 ? 0 : statistics[at + MEAN];
      const oldVariance = at < 0 ? 0 : statistics[at + VARIANCE];
      const mean = oldMean + (value - oldMean) / count;
      const variance = oldVariance + ((value - oldMean) * (value - mean) - oldVariance) / count;
      const factor = factorFor(mean, variance);
      staged[to + COUNT] = count;
      staged[to + MEAN] = mean;
      staged[to + VARIANCE] = variance;
      staged[to + FACTOR] = factor;
      values[i] = (value - mean) * factor;
    }
    this.stagedLayout = row.layout;
    this.stagedNames = names;
  }

  override commit(): void {
    const { staged, stagedLayout, stagedNames } = this;
    if (stagedLayout === undefined || stagedNames === undefined) return;
    if (stagedNames.length > 0) {
      this.slots.addAll(stagedNames);
      this.statistics = withRoom(this.statistics, STRIDE * this.slots.size);
    }
    const { statistics } = this;
    const slots = this.slots.locate(stagedLayout);
    for (let i = 0, from = 0; i < slots.length; i++, from += STRIDE) {
      if (staged[from + COUNT] === 0) continue;
      const at = STRIDE * slots[i];
      statistics[at + COUNT] = staged[from + COUNT];
      statistics[at + MEAN] = staged[from + MEAN];
      statistics[at + VARIANCE] = staged[from + VARIANCE];
      statistics[at + FACTOR] = staged[from + FACTOR];
    }
    this.stagedNames = undefined;
  }

  override snapshot(): Snapshot {
    const { names } = this.slots;
    const [counts, means, variances] = [COUNT, MEAN, VARIANCE].map((field) =>
      new Float64Array(names.length).map((_, slot) => this.statistics[STRIDE * slot + field]),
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
    scaler.statistics = new Float64Array(STRIDE * size);
    for (let slot = 0; slot < size; slot++) {
      const factor = factorFor(means[slot], variances[slot]);
      scaler.statistics.set([counts[slot], means[slot], variances[slot], factor], STRIDE * slot);
    }
    return scaler;
  }

  private column(field: number): Map<string, number> {
    return new Map(this.slots.names.map((name, slot) => [name, this.statistics[STRIDE * slot + field]]));
  }
}
