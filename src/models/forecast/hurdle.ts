import { COUNT } from "../../core/check.js";
import { type Fields, number, part, type Stored } from "../../core/fields.js";
import { ErrorScale } from "./error-scale.js";
import { Grain } from "./grain.js";
import { between } from "./ranges.js";
import type { Phase } from "./rhythm.js";

/** How many steps the share of sales remembers, and how many sales their size does. */
const STEPS = 100;
const SALES = 20;
/** The mean distance of sales from their usual size, as a share of it, if buyers come independently. It is the prior. */
const SPREAD = 0.5;

/** How many times the usual size the sales of a phase have. */
const sizeAt = ({ amount, often }: Phase): number => (amount > 0 && often > 0 ? amount / often : 1);

/** The distribution of one value: 0, or else a sale. */
export interface Odds {
  /** The chance of 0. */
  readonly none: number;
  readonly quantiles: number[];
}

/**
 * The distribution of rare sales, given their mean: whether there is a sale, and how large. Errors about a median cannot
 * give it, since they know nothing of the lump at 0. With π for the usual share of steps that sell,
 *
 *     the chance of none = (1 − π) ^ (the mean ÷ the usual mean)
 *
 * which is exact when buyers come independently. The sale's size makes up the mean.
 *
 * @see Mullahy (1986), Specification and testing of some modified count data models
 */
export class Hurdle implements Stored {
  count = 0;
  /** π, and the usual size of a sale. */
  selling = 0;
  usual = 0;
  smallest = 0;
  /** The share of steps with more returns than sales, and the mean amount that they take from a step. */
  returning = 0;
  returned = 0;
  /** How far sales are from the usual size, as shares of it. */
  spread: ErrorScale = new ErrorScale(1, 1);
  grain: Grain = new Grain();

  fields(): Fields<Hurdle> {
    return {
      ...{ count: number(COUNT), selling: number(), usual: number(), smallest: number() },
      ...{ returning: number(), returned: number(), spread: part(), grain: part() },
    };
  }

  update(value: number, phase: Phase): void {
    const steps = Math.min(++this.count, STEPS);
    this.selling += (Number(value > 0) - this.selling) / steps;
    this.returning += (Number(value < 0) - this.returning) / steps;
    this.returned += (Math.max(0, -value) - this.returned) / steps;
    if (!(value > 0)) return;
    const { spread, usual } = this;
    this.grain.update(value);
    if (usual > 0) spread.update(0, value / (usual * sizeAt(phase)) - 1, spread.size(SPREAD));
    this.usual += (value - usual) / Math.min(spread.count + 1, SALES);
    this.smallest = Math.min(this.smallest || value, value);
  }

  /** The odds of a step whose mean, less returns, is `net`. A return counts as no sale. */
  of(net: number, phase: Phase, shares: readonly number[]): Odds {
    const mean = net + this.returned;
    const { smallest, spread, grain } = this;
    const [selling, usual] = [Math.min(1, this.selling * phase.often), this.usual * sizeAt(phase)];
    if (!(mean > 0 && usual > 0)) return { none: 1, quantiles: shares.map(() => 0) };
    const guess = -Math.expm1((Math.log1p(-selling) * mean) / (selling * usual)) || mean / usual;
    const width = spread.size(SPREAD);
    // Where sales are all alike, a higher mean can only make them likelier.
    const size = Math.max(mean, between(usual, mean / guess, Math.min(1, width / SPREAD)));
    const none = 1 - mean / size;
    const quantiles = shares.map((share) => {
      if (share <= none) return 0;
      const [error] = spread.quantiles([Math.min(share, (share - none) / (1 - none))]);
      const sale = Math.max(smallest, size * (1 + width * error));
      return grain.isWhole ? Math.round(sale) : sale;
    });
    return { none, quantiles };
  }
}
