import { EMPTY, withRoom } from "../core/arrays.js";
import { type Fields, numbers, type Stored } from "../core/fields.js";

/** A class's usual lag is that of about so many of its labels. */
const MEMORY = 50;
/** Classes are labelled at different speeds if one's usual lag is over this and over twice another's. */
const SHORT_LAG = 32;

/** Tells when the order of late labels is the doing of whoever collects them, and so no evidence of drift. */
export class LabelOrder implements Stored {
  /** Whether some class's labels come much later than another's, as when clicks come at once and the rest in a sweep. */
  isSelective = false;
  /** For each class: its labels so far, and how many others usually came between a prediction and its label. */
  lags: Float64Array = EMPTY;

  add(actual: number, lag: number): void {
    if (2 * actual >= this.lags.length) this.lags = withRoom(this.lags, 2 * actual + 2).slice(0, 2 * actual + 2);
    const { lags } = this;
    lags[2 * actual + 1] += (lag - lags[2 * actual + 1]) / Math.min(++lags[2 * actual], MEMORY);
    this.restored();
  }

  fields(): Fields<LabelOrder> {
    return { lags: numbers("any") };
  }

  restored(): void {
    const { lags } = this;
    let shortest = Number.POSITIVE_INFINITY;
    let longest = 0;
    for (let at = 0; at < lags.length; at += 2) {
      // A class's first few lags may be anything.
      if (lags[at] < MEMORY / 5) continue;
      shortest = Math.min(shortest, lags[at + 1]);
      longest = Math.max(longest, lags[at + 1]);
    }
    this.isSelective = longest > Math.max(SHORT_LAG, 2 * shortest);
  }
}
