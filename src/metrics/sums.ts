import { checkOptions } from "../core/check.js";
import { checkLabel, type Label } from "../core/labels.js";
import type { Snapshot, State } from "../core/state.js";
import { Metric } from "./metric.js";

/** A metric whose whole state is a few running numbers. */
export abstract class SumsMetric extends Metric {
  protected readonly sums: Float64Array = new Float64Array(4);

  reset(): void {
    this.sums.fill(0);
  }

  override snapshot(): Snapshot {
    return { kind: this.name, state: { sums: this.sums } };
  }

  /** `signed` lists the sums that may be negative. */
  protected restored(state: State, signed: readonly number[] = []): this {
    this.sums.set(state.numbers("sums", this.sums.length));
    state.expect(
      "sums",
      this.sums.every((sum, i) => sum >= 0 || signed.includes(i)),
      "free of negative totals",
    );
    return this;
  }
}

/** A weighted mean of a score for each row. */
export abstract class MeanMetric extends SumsMetric {
  get(): number {
    return this.sums[1];
  }

  /** A running mean, where a sum of squared errors times weights could overflow. */
  protected include(score: number, weight: number): void {
    if (weight === 0) return;
    this.sums[0] += weight;
    this.sums[1] += (weight / this.sums[0]) * (score - this.sums[1]);
  }
}

export interface BinaryOptions {
  /** The class that counts as positive. Without it, labels must be true/false, 1/0, 1/-1 or yes/no. */
  positive?: Label;
}

export function positiveOption(owner: string, options: BinaryOptions): Label | undefined {
  const { positive } = checkOptions(owner, options, ["positive"]);
  if (positive !== undefined) checkLabel(positive);
  return positive;
}

export function savedPositive(state: State): BinaryOptions {
  return state.has("positive") ? { positive: state.raw("positive") as Label } : {};
}
