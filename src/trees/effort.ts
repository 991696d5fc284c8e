import { type Fields, number, numbers, type Stored } from "../core/fields.js";
import type { Family } from "../family/family.js";
import { STAGES } from "./forest.js";
import { upTo } from "./saving.js";
import { LEADS, LINE } from "./stack.js";
import type { Outcome } from "./window.js";

/** Forests get another stage if their last one took this share off the loss, and one fewer if it took less than this. */
const WORTH_MORE = 0.03;
const WORTH_KEEPING = 0.005;
/** What is left of the summed losses when a new forest joins. */
const FADING = 0.6;
const FEWEST = 2;

/** How many trees a forest gets: few where the labels are mostly noise, and many while more of them still help. */
export class Effort implements Stored {
  /** The last of `STAGES` that the next forest is to reach. */
  stage: number = FEWEST;
  /** The forests' loss on rows that they had not seen, without that stage and with it. */
  losses: Float64Array = new Float64Array(2);
  private means: Float64Array = new Float64Array(1);

  add(family: Family, lines: Float64Array, { count, target, weight }: Outcome): void {
    if (this.means.length < count) this.means = new Float64Array(count);
    const { means, losses } = this;
    for (let i = 0; i < 2; i++) {
      const lead = LEADS + this.stage - 1 + i;
      for (let score = 0; score < count; score++) means[score] = lines[score * LINE] + lines[score * LINE + lead];
      family.toMeans(means, 0, count);
      // The Brier score for classes, since the stack mends the overconfidence that the log loss would charge for.
      for (let score = 0; score < count; score++)
        losses[i] += weight * (means[score] - family.observed(target, score)) ** 2;
    }
  }

  /** Call it when a forest has joined. */
  review(): void {
    const [without, within] = this.losses;
    const isMore = within < (1 - WORTH_MORE) * without && this.stage < STAGES.length - 1;
    const isLess = within > (1 - WORTH_KEEPING) * without && this.stage > FEWEST;
    this.stage += Number(isMore) - Number(isLess);
    this.losses = this.losses.map((loss) => (isMore || isLess ? 0 : FADING * loss));
  }

  fields(): Fields<Effort> {
    return { stage: number(upTo(STAGES.length - 1, FEWEST)), losses: numbers() };
  }
}
