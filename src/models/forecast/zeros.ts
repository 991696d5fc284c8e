import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, type Stored } from "../../core/fields.js";
import { within } from "./ranges.js";

/** How many steps the shares remember. */
const MEMORY = 300;
/** Zeros are common from this share. */
const COMMON = 0.25;
/** A run of sales that is less likely than this shows that they are rare no more. */
const RARE_RUN = 1e-4;
/** A sale is e times less likely for each usual size past the first number, up to the second. */
const [LARGE, MOST_EXCESS] = [2, 3];
/** One customer's large order may take so many steps, so the sizes of a run's first sales say nothing. */
const ONE_ORDER = 2;
/** So many changes between 0 and a sale are taken to have come as chance would have them. */
const DOUBT = 2;
/** Zeros are left to chance from the second share of the changes that chance would bring, and not at all under the first. */
const [FORESEEN, UNFORESEEN] = [0.4, 0.6];

/**
 * Where a series' zeros fall. If by chance, a step differs in whether it sold from the one a season before as often as
 * from the one just before, and from that as often as from any other. With closed days the first is far rarer, and with
 * a selling season the second.
 */
export class Zeros implements Stored {
  count = 0;
  share = 0;
  /** How many values have come since the last 0, and the most that came between two zeros. */
  run = 0;
  longest = 0;
  /** How much the sizes of those sales add to the run's surprise, in nats. */
  excess = 0;
  /** For each phase, 1 if it was 0 last time, -1 if it sold, and 0 if it has had no value. */
  byPhase: Float64Array;
  /** The share of values that differed from the last at their phase and from the last, and how many were compared. */
  changes = 0;
  turns = 0;
  compared = 0;

  constructor(season: number) {
    this.byPhase = new Float64Array(season);
  }

  fields(): Fields<Zeros> {
    return {
      ...{ count: number(COUNT), share: number(), run: number(COUNT), longest: number(COUNT) },
      ...{ excess: number(), byPhase: numbers(), changes: number(), turns: number(), compared: number(COUNT) },
    };
  }

  /** How far they fall by chance, from 1 down to 0 for zeros that the season or the last value foretells. */
  get chance(): number {
    const { changes, turns, share } = this;
    const count = Math.min(this.compared, MEMORY);
    const over = (seen: number, expected: number): number => (count * seen + DOUBT) / (count * expected + DOUBT);
    const ratio = Math.min(over(changes, turns), over(turns, 2 * share * (1 - share)));
    return within((ratio - FORESEEN) / (UNFORESEEN - FORESEEN), 0, 1);
  }

  get areCommon(): boolean {
    return this.share > COMMON;
  }

  get haveStopped(): boolean {
    return this.isUnlikely(this.run, this.excess);
  }

  /** Takes in a value of `size` usual sales. True if zeros were common, and it makes the first run that is no chance. */
  update(step: number, isZero: boolean, size = 0): boolean {
    const { byPhase } = this;
    const [phase, sign] = [step % byPhase.length, isZero ? 1 : -1];
    if (byPhase[phase] !== 0) {
      const rate = 1 / Math.min(++this.compared, MEMORY);
      this.changes += rate * (Number(byPhase[phase] !== sign) - this.changes);
      this.turns += rate * (Number(isZero !== (this.run === 0)) - this.turns);
    }
    byPhase[phase] = sign;
    const isFirst = !this.haveStopped && !this.isUnlikely(this.longest);
    this.share += (Number(isZero) - this.share) / Math.min(++this.count, MEMORY);
    if (isZero) this.longest = Math.max(this.longest, this.run);
    this.run = isZero ? 0 : this.run + 1;
    this.excess = this.run <= ONE_ORDER ? 0 : this.excess + within(size - LARGE, 0, MOST_EXCESS);
    return isFirst && this.areCommon && this.haveStopped;
  }

  private isUnlikely(run: number, excess = 0): boolean {
    return (1 - this.share) ** run * Math.exp(-excess) <= RARE_RUN;
  }
}
