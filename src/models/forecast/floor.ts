import { type Fields, numbers, type Stored } from "../../core/fields.js";

/** The errors are remembered for this many steps, and for `PER_STEP` more with each step ahead. */
const MEMORY = 5;
const PER_STEP = 1;
/** A naive forecast begins to take over when our error is this many times its own, and has done so at `LOST`. */
const LOSING = 1.3;
const LOST = 2;

/** A net under the forecasts: while they have lately done much worse than a naive one, that one takes their place. */
export class Floor implements Stored {
  /** The recent absolute errors of our forecast, of the last value, and of the value a season before. */
  losses: Float64Array = new Float64Array(3);
  private readonly rate: number;

  constructor(ahead: number) {
    this.rate = 1 / (MEMORY + PER_STEP * ahead);
  }

  fields(): Fields<Floor> {
    return { losses: numbers() };
  }

  update(actual: number, own: number, naive: number, seasonal: number): void {
    const { losses, rate } = this;
    losses[0] += rate * (Math.abs(actual - own) - losses[0]);
    losses[1] += rate * (Math.abs(actual - naive) - losses[1]);
    losses[2] += rate * (Math.abs(actual - seasonal) - losses[2]);
  }

  hold(own: number, naive: number, seasonal: number): number {
    const { losses } = this;
    const ratio = losses[0] / Math.min(losses[1], losses[2]);
    if (!(ratio > LOSING)) return own;
    return own + Math.min(1, (ratio - LOSING) / (LOST - LOSING)) * ((losses[1] <= losses[2] ? naive : seasonal) - own);
  }
}
