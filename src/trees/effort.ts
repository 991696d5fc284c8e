import { type Fields, number, numbers, type Stored } from "../core/fields.js";
import type { Family } from "../family/family.js";
import { STAGES } from "./forest.js";
import { upTo } from "./saving.js";
import { LEADS, LINE, type Stack } from "./stack.js";
import type { Outcome } from "./window.js";

/** Forests get another stage if their last one took this share off the loss, and one fewer if it took less than this. */
const WORTH_MORE = 0.03;
const WORTH_KEEPING = 0.005;
/** What is left of the summed losses when a new forest joins. */
const FADING = 0.6;
/** The stage of the first forests, which trees that add little do not pass, and the least. */
const FIRST = 2;
const FEWEST = 1;
const NO_TREES = -1;

/** Trees that take less than this share off the loss add little, and so does renewing them. */
const SLIGHT = 0.07;

/**
 * How many trees a forest gets: few where the labels are mostly noise, and many while more of them still help. And how
 * soon the next is due.
 */
export class Effort implements Stored {
  /** The last of `STAGES` that the next forest is to reach. */
  stage: number = FIRST;
  /** The forests' loss on rows that they had not seen, without that stage and with it. */
  losses: Float64Array = new Float64Array(2);
  /** The frozen model's loss, without its trees and with them. */
  stacked: Float64Array = new Float64Array(2);
  private means: Float64Array = new Float64Array(1);

  get trees(): number {
    return STAGES[this.stage];
  }

  get addsLittle(): boolean {
    return this.stacked[1] > (1 - SLIGHT) * this.stacked[0];
  }

  /** Takes the row that the frozen stack has just learned. */
  add(family: Family, { lines, answers }: Stack, outcome: Outcome): void {
    const { losses, stacked, stage } = this;
    losses[0] += this.lossWith(family, lines, stage - 1, outcome);
    losses[1] += this.lossWith(family, lines, stage, outcome);
    stacked[0] += this.lossWith(family, lines, NO_TREES, outcome);
    stacked[1] += squaredLoss(family, answers, outcome);
  }

  /** Call it when a forest has joined. */
  review(): void {
    const [without, within] = this.losses;
    const most = this.addsLittle ? FIRST : STAGES.length - 1;
    const isMore = within < (1 - WORTH_MORE) * without && this.stage < most;
    const isLess = this.stage > most || (within > (1 - WORTH_KEEPING) * without && this.stage > FEWEST);
    this.stage += Number(isMore) - Number(isLess);
    this.losses = this.losses.map((loss) => (isMore || isLess ? 0 : FADING * loss));
    this.stacked = this.stacked.map((loss) => FADING * loss);
  }

  fields(): Fields<Effort> {
    return { stage: number(upTo(STAGES.length - 1, FEWEST)), losses: numbers(), stacked: numbers() };
  }

  private lossWith(family: Family, lines: Float64Array, stage: number, outcome: Outcome): number {
    const { count } = outcome;
    if (this.means.length < count) this.means = new Float64Array(count);
    const { means } = this;
    for (let score = 0, line = 0; score < count; score++, line += LINE)
      means[score] = lines[line] + (stage === NO_TREES ? 0 : lines[line + LEADS + stage]);
    family.toMeans(means, 0, count);
    return squaredLoss(family, means, outcome);
  }
}

/** The Brier score for classes, since the stack mends the overconfidence that the log loss would charge for. */
function squaredLoss(family: Family, means: Float64Array, { count, target, weight }: Outcome): number {
  let loss = 0;
  for (let score = 0; score < count; score++) loss += (means[score] - family.observed(target, score)) ** 2;
  return weight * loss;
}
