import { withRoom } from "../core/arrays.js";
import { checkNumber, checkOptions, SIZE } from "../core/check.js";
import type { Layout } from "../core/layout.js";
import type { Row } from "../core/row.js";
import { MAX_FEATURES, Slots, tooManyFeatures } from "../core/slots.js";
import type { Snapshot, State } from "../core/state.js";
import { Transformer } from "../core/transformer.js";
import { scaled } from "../kernel/scaled.js";
import { COUNT, FACTOR, MEAN, STRIDE, VARIANCE } from "../kernel/scaled-layout.js";
import { factorFor, include, rescaled } from "../kernel/welford.js";

/** Where a slot's statistics begin. Zeros come first, for the slot -1 of a feature that was never learned. */
const place = (slot: number): number => STRIDE * (slot + 1);

const UNLEARNED: Float64Array = /* @__PURE__ */ new Float64Array(STRIDE);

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
  /** @internal */
  statistics: Float64Array = UNLEARNED;
  /** The prepared row's new statistics, by position. A count of 0 marks a missing value. */
  private staged: Float64Array = UNLEARNED;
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
    // NaN stays NaN, and adding 0 turns -0 into 0.
    for (let i = 0; i < slots.length; i++) values[i] = scaled(statistics, place(slots[i]), values[i]) + 0;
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
    for (let i = 0, to = place(0); i < slots.length; i++, to += STRIDE) {
      const value = values[i];
      if (Number.isNaN(value)) staged[to + COUNT] = 0;
      else include(statistics, place(slots[i]), value, staged, to);
    }
    for (let i = 0, to = place(0); i < slots.length; i++, to += STRIDE) values[i] = rescaled(staged, to, values[i]);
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

  /** @internal Itself, unless a subclass may have changed what it does. */
  asPlain(): StandardScaler | undefined {
    return this.constructor === StandardScaler ? this : undefined;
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
