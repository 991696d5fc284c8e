import { COUNT } from "../../core/check.js";
import { type Fields, number, type Stored } from "../../core/fields.js";

/** A value tells the two scales apart once their forecasts of it differ by this many expected errors. */
const APART = 3;

/** By how much the distances of past values from `pivot` are to be multiplied. */
export interface Rescaling {
  readonly pivot: number;
  readonly factor: number;
  /** The part of that which a multiplicative model has applied already. */
  readonly assumed: number;
}

/**
 * Tells whether a level shift added to the series or multiplied it. The two agree at the phase where the shift was
 * measured, so it goes by the value from the farthest part of the season that it has yet seen.
 */
export class ShiftScale implements Stored {
  /** The value at which the shift was measured, and its ratio to the one that was expected. */
  pivot = 0;
  ratio = 1;
  /** The step from which it takes no more values. */
  until = 0;
  /** What the seasons have been multiplied by, and how far apart the two scales were at the value that chose it. */
  factor = 1;
  gap = 0;

  fields(): Fields<ShiftScale> {
    return { pivot: number(), ratio: number(), until: number(COUNT), factor: number(), gap: number() };
  }

  open(from: number, to: number, until: number): void {
    [this.pivot, this.ratio, this.until, this.factor, this.gap] = [to, to / from, until, 1, 0];
  }

  /** Whether a change of level at `step` goes back on a shift that has not lasted a season. */
  isUndoneBy(step: number, change: number): boolean {
    return step < this.until && change * (this.ratio - 1) < 0;
  }

  close(): void {
    this.until = 0;
  }

  /** Judges by the value of `step`, for which the past as it now stands gives `expected`, give or take `size`. */
  choose(step: number, value: number, expected: number, size: number): Rescaling | undefined {
    if (step >= this.until) return undefined;
    const { pivot, ratio, factor } = this;
    const distance = (expected - pivot) / factor;
    const gap = (ratio - 1) * distance;
    // 0 if the shift added, and 1 if it multiplied. A value that is far from both says nothing of either.
    const place = (value - pivot - distance) / gap;
    if (!(Math.abs(gap) > Math.max(APART * size, this.gap) && Math.abs(place - 0.5) < 1)) return undefined;
    const assumed = this.gap === 0 ? ratio : 1;
    [this.factor, this.gap] = [place > 0.5 ? ratio : 1, Math.abs(gap)];
    return { pivot, factor: this.factor / factor, assumed };
  }
}
