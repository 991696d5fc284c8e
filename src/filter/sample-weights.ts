import { UNSIGNED } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";

/** The usual weight is that of about the last 10,000 rows. */
const FADING = 0.9999;
/** A change of unit rescales every variance, so it waits until the usual weight is off by this factor. */
const SLACK = 2;

/**
 * Sample weights count in a unit near Σw² / Σw, so that their own unit does not matter, and rows count as many as
 * their effective sample size. When the unit moves, the filters restate what they know in the new one. So any two
 * rows count in just the ratio of their weights, however far apart they stand.
 *
 * @see Kish (1965), Survey Sampling
 */
export class SampleWeights {
  /** 0 before the first row. */
  unit = 0;
  private total = 0;
  private usual = 0;

  /** Takes in a weight above 0, and tells whether `unit` has moved. */
  add(weight: number): boolean {
    this.total = FADING * this.total + weight;
    if (weight !== this.usual) this.usual += (weight / this.total) * (weight - this.usual);
    if (this.usual <= SLACK * this.unit && SLACK * this.usual >= this.unit) return false;
    this.unit = this.usual;
    return true;
  }

  imitate({ unit, total, usual }: SampleWeights): void {
    [this.unit, this.total, this.usual] = [unit, total, usual];
  }

  state(): Snapshot["state"] {
    return { unit: this.unit, total: this.total, usual: this.usual };
  }

  restore(state: State): void {
    [this.unit, this.total, this.usual] = ["unit", "total", "usual"].map((name) => state.number(name, UNSIGNED));
  }
}
