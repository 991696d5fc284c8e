import { SIZE } from "../../core/check.js";
import { flag, number, type Stored } from "../../core/fields.js";
import type { Terms } from "./terms.js";

/** The bytes that the matrices of all actions may take. A choice reads most of them, so this bounds its time too. */
const MATRIX_BYTES = 8e6;
/** A power of 2 that is past any number of terms. */
const WHOLE = 2 ** 14;

/**
 * How much of each action's posterior is kept. With d terms of the context and s shared weights, the exact one takes
 * d²/2 + d·s numbers for each action and member. When those outgrow the budget, an action stays coupled only to the
 * shared weights of the actions' features, and then the head that has a full covariance is halved until they fit.
 */
export class Budget implements Stored {
  isExact = true;
  head: number = WHOLE;

  /** The shared weights that an action's own are coupled to. */
  coupled({ ofContext }: Terms): number[] {
    return [...ofContext.keys()].filter((k) => this.isExact || ofContext[k] === 0);
  }

  /** Gives up what so many sets of own weights need it to. True if that was anything. */
  fit(sets: number, terms: Terms): boolean {
    const [ownTerms, actionTerms] = [terms.context.shapes.length, terms.action.shapes.length];
    const { isExact, head } = this;
    const bytes = (): number => {
      const rows = Math.min(this.head, ownTerms);
      return 8 * sets * rows * (rows / 2 + (this.isExact ? terms.ofContext.length : actionTerms));
    };
    if (bytes() > MATRIX_BYTES) this.isExact = false;
    while (bytes() > MATRIX_BYTES && this.head > 1) this.head /= 2;
    return this.isExact !== isExact || this.head !== head;
  }

  fields(): object {
    const isPower = (size: number): boolean => SIZE.holds(size) && WHOLE % size === 0;
    return { isExact: flag(), head: number({ holds: isPower, words: `a power of 2, at most ${WHOLE}` }) };
  }
}
