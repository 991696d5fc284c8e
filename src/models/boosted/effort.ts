import { COUNT } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";
import { softmax } from "../../filter/logistic.js";
import { STAGES } from "../../trees/forest.js";
import type { Outcome } from "../../trees/window.js";
import { LEADS, LINE } from "./forecast.js";

/** Forests get another stage if their last one took this share off the loss, and one fewer if it took less than this. */
const WORTH_MORE = 0.03;
const WORTH_KEEPING = 0.005;
/** What is left of the summed losses when a new forest joins. */
const FADING = 0.6;
const FEWEST = 2;

/** How many trees a forest gets: few where the labels are mostly noise, and many while more of them still help. */
export class Effort {
  /** The last of `STAGES` that the next forest is to reach. */
  stage: number = FEWEST;
  /** The forests' loss on rows that they had not seen, without that stage and with it. */
  private losses: Float64Array = new Float64Array(2);
  private scores: Float64Array = new Float64Array(1);

  constructor(private readonly classifies: boolean) {}

  add(forecast: Float64Array, { count, target, weight }: Outcome): void {
    if (this.scores.length < count) this.scores = new Float64Array(count);
    const { scores, losses } = this;
    for (let i = 0; i < 2; i++) {
      const lead = LEADS + this.stage - 1 + i;
      for (let score = 0; score < count; score++)
        scores[score] = forecast[score * LINE] + forecast[score * LINE + lead];
      // The Brier score for classes, since the stack mends the overconfidence that the log loss would charge for.
      if (this.classifies) softmax(scores, count);
      for (let score = 0; score < count; score++) {
        losses[i] += weight * (scores[score] - (count === 1 ? target : Number(score === target))) ** 2;
      }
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

  state(): Snapshot["state"] {
    return { stage: this.stage, losses: this.losses };
  }

  restore(state: State): void {
    this.stage = state.number("stage", COUNT);
    state.expect("stage", this.stage >= FEWEST && this.stage < STAGES.length, `from ${FEWEST} to ${STAGES.length - 1}`);
    this.losses = state.numbers("losses", 2);
  }
}
