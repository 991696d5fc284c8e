import { UNBOUNDED_WEIGHT, type Weighted } from "./estimate.js";
import type { Line } from "./lines.js";
import type { Expected } from "./reward-model.js";

/** A policy's probabilities for a line's offer. Undefined means that it does there whatever ran. */
export type Chances = (line: Line, row: number) => Float64Array | undefined;

export interface Weighing extends Weighted {
  /** The mean over lines of Σ π(a)² over the actions that were not taken: how often the policy departs from the log. */
  readonly departure: number;
  /** The mean number of actions that were offered. */
  readonly offered: number;
}

/** What is left of a sum of 1 below this is rounding. */
const ROUNDED = 1e-9;

/**
 * Weighs each line for a policy. A log gives the probability p of the taken action alone, but one of the n − 1 others
 * had at most (1 − p) / (n − 1). That shows how heavy a weight could have been, though none such was drawn.
 */
export function weigh(lines: readonly Line[], rewards: Float64Array, expected: Expected, policy: Chances): Weighing {
  const [weights, ofAction, ofPolicy] = [0, 1, 2].map(() => new Float64Array(lines.length));
  let [heaviest, departure, offered] = [1, 0, 0];
  const usual = rewards.reduce((sum, reward) => sum + reward) / rewards.length;
  for (const [i, line] of lines.entries()) {
    const { taken, probability, offer } = line;
    const count = offer.actions.length;
    const chances = policy(line, i);
    offered += count / lines.length;
    weights[i] = chances ? Math.min(chances[taken] / probability, UNBOUNDED_WEIGHT) : 1;
    ofAction[i] = expected[i][taken];
    ofPolicy[i] = chances ? 0 : ofAction[i];
    if (chances === undefined) continue;
    let untried = 1;
    for (let a = 0; a < count; a++) {
      const chance = chances[a];
      if (chance === 0) continue;
      untried -= chance;
      ofPolicy[i] += chance * expected[i][a];
      heaviest = Math.max(heaviest, chance / (a === taken ? probability : (1 - probability) / (count - 1)));
      if (a !== taken) departure += (chance * chance) / lines.length;
    }
    if (untried < ROUNDED) continue;
    ofPolicy[i] += untried * usual;
    departure += (untried * untried) / lines.length;
    heaviest = UNBOUNDED_WEIGHT;
  }
  return { rewards, weights, ofAction, ofPolicy, heaviest: Math.min(heaviest, UNBOUNDED_WEIGHT), departure, offered };
}
