import { mixBits } from "../../core/hash.js";
import type { AdaptiveOptions } from "../../features/options.js";
import { Committee } from "../bandit/committee.js";
import type { Fields } from "../bandit/side.js";
import { contextOf, type Line } from "./lines.js";

export interface RewardModelOptions extends Pick<AdaptiveOptions, "text" | "categorical"> {
  /** The fields of `x` that the reward model may use. They must have been known before the action. Default: all. */
  context?: readonly string[] | undefined;
}

/** Each model stops learning after so many lines. More would cost time, and hardly narrow an interval. */
const MOST_LEARNED = 100_000;

/**
 * For each line, the reward to expect of each action that it offered, by a model that has not learned that line.
 * This is cross-fitting: a bandit learns one half of the log, and then predicts each line of the other before it
 * learns that too. The lines go in a random order, since in a sorted log a line's neighbours give its reward away.
 *
 * @see Chernozhukov et al. (2018), Double/Debiased Machine Learning for Treatment and Structural Parameters
 */
export function expectedRewards(
  lines: readonly Line[],
  rewards: Float64Array,
  { context, ...names }: RewardModelOptions,
): number[][] {
  // Not by a bandit's own draws: with the seed of the one that wrote the log, they would sort it by action.
  const order = [...lines.keys()].sort((a, b) => mixBits(a) - mixBits(b));
  const halves = [order.slice(0, order.length >> 1), order.slice(order.length >> 1)];
  const allowed = context && new Set(context);
  const fieldsOf = (line: Line): Fields =>
    allowed ? new Map([...contextOf(line)].filter(([name]) => allowed.has(name))) : contextOf(line);

  const expected: number[][] = lines.map(() => []);
  for (const [first, second] of [halves, halves.toReversed()]) {
    const model = new Committee(names);
    const learned = first.slice(0, MOST_LEARNED);
    for (const [count, i] of [...learned, ...second].entries()) {
      const { offer, taken } = lines[i];
      const x = fieldsOf(lines[i]);
      if (count >= learned.length) {
        expected[i] = model.expected(x, offer.candidates).map((reward) => Math.min(Math.max(reward, 0), 1));
      }
      if (count < MOST_LEARNED) model.learn(x, offer.candidates[taken], rewards[i]);
    }
  }
  return expected;
}
