import { COUNT } from "../../core/check.js";
import { type Fields, flag, number, type Stored } from "../../core/fields.js";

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
 * measured, and part with the season. So it fits a line to the next values, of their excess over the additive forecast
 * against the gap between the two forecasts. The slope tells, and the intercept takes up any drift of the level.
 */
export class ShiftScale implements Stored {
  /** The value at which the shift was measured, and its ratio to the one that was expected. */
  pivot = 0;
  ratio = 1;
  /** The step from which it takes no more values. */
  until = 0;
  /** What the seasons have been multiplied by, and whether any values have told yet. */
  factor = 1;
  isChosen = false;
  /** The line's points: their number, their means, and their centred sums of squared gaps and of products. */
  count = 1;
  gap = 0;
  excess = 0;
  squares = 0;
  products = 0;

  fields(): Fields<ShiftScale> {
    return {
      ...{ pivot: number(), ratio: number(), until: number(COUNT), factor: number(), isChosen: flag() },
      ...{ count: number(COUNT), gap: number(), excess: number(), squares: number(), products: number() },
    };
  }

  open(from: number, to: number, until: number): void {
    Object.assign(this, new ShiftScale(), { pivot: to, ratio: to / from, until });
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
    const [gap, excess] = [(ratio - 1) * distance, value - pivot - distance];
    // The excess is 0 if the shift added, and the gap if it multiplied. A value that is far from both says nothing of either.
    if (!(Math.abs(excess - gap / 2) < Math.max(Math.abs(gap), APART * size))) return undefined;
    const [across, up] = [gap - this.gap, excess - this.excess];
    this.gap += across / ++this.count;
    this.excess += up / this.count;
    this.squares += across * (gap - this.gap);
    this.products += across * (excess - this.excess);
    if (2 * this.squares <= (APART * size) ** 2) return undefined;
    const assumed = this.isChosen ? 1 : ratio;
    [this.factor, this.isChosen] = [this.products > this.squares / 2 ? ratio : 1, true];
    return this.factor === factor && assumed === 1 ? undefined : { pivot, factor: this.factor / factor, assumed };
  }
}
