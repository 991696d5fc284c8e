import { Encoder } from "../../features/encoder.js";
import { type AdaptiveOptions, withDefaults } from "../../features/options.js";
import { Committee } from "../bandit/committee.js";
import type { Fields } from "../bandit/side.js";
import { crossFit, shuffled } from "./cross-fit.js";
import { contextOf, type Line, type Offer } from "./lines.js";
import { type ForestLine, forestRewards } from "./reward-forest.js";
import { RewardStack } from "./reward-stack.js";

export interface RewardModelOptions extends Pick<AdaptiveOptions, "text" | "categorical"> {
  /** The fields of `x` that the reward model may use. They must have been known before the action. Default: all. */
  context?: readonly string[] | undefined;
}

/** For each line, a reward from 0 to 1 for each action that it offered. */
export type Expected = ArrayLike<number>[];

/** A longer log is dealt out to several forests, which bounds their memory. */
const FOREST_LINES = 16_384;
/** A forest tells so many actions apart. Any that are taken less often count as one. */
const FOREST_ACTIONS = 100;

/** `counts` has the IDs of the actions, with those that were taken most often first. */
function numberer(counts: ReadonlyMap<string, number>): (offer: Offer) => Int32Array {
  const numbers = new Map([...counts.keys()].slice(0, FOREST_ACTIONS).map((id, i) => [id, i]));
  const known = new WeakMap<Offer, Int32Array>();
  return (offer) => {
    const found = known.get(offer) ?? Int32Array.from(offer.candidates, ({ id }) => numbers.get(id) ?? FOREST_ACTIONS);
    known.set(offer, found);
    return found;
  };
}

/**
 * The rewards to expect, by models that have not learned the line: a bandit, which knows the actions' features and free
 * text, and a forest, which finds what is not linear, stacked.
 */
export function expectedRewards(
  lines: readonly Line[],
  rewards: Float64Array,
  counts: ReadonlyMap<string, number>,
  { context, ...names }: RewardModelOptions,
): Expected {
  const order = shuffled(lines.length);
  const allowed = context && new Set(context);
  const fieldsOf = (i: number): Fields =>
    allowed ? new Map([...contextOf(lines[i])].filter(([name]) => allowed.has(name))) : contextOf(lines[i]);

  const expected: Expected = new Array(lines.length).fill([]);
  const linear = crossFit(order.length, 2, {
    create: () => new Committee(names),
    predict: (model, n) => model.expected(fieldsOf(order[n]), lines[order[n]].offer.candidates),
    learn(model, n) {
      const { offer, taken } = lines[order[n]];
      model.learn(fieldsOf(order[n]), offer.candidates[taken], rewards[order[n]]);
    },
  });
  const [encoder, numbersOf] = [new Encoder(withDefaults(names)), numberer(counts)];
  const usual = (rewards.reduce((sum, reward) => sum + reward) + 0.5) / (rewards.length + 1);
  const size = Math.ceil(order.length / Math.ceil(order.length / FOREST_LINES));
  for (let start = 0; start < order.length; start += size) {
    const part = order.slice(start, start + size);
    const forestLines = part.map((i): ForestLine => {
      const offered = numbersOf(lines[i].offer);
      return { x: fieldsOf(i), offered, taken: offered[lines[i].taken], reward: rewards[i] };
    });
    const forest = forestRewards(forestLines, Math.min(counts.size, FOREST_ACTIONS + 1), encoder);
    const stacked = crossFit(part.length, 2, {
      create: () => new RewardStack(2, usual),
      predict: (stack, n) => stack.expected([linear[start + n], forest[n]]),
      learn: (stack, n) => stack.learn([linear[start + n], forest[n]], lines[part[n]].taken, rewards[part[n]]),
    });
    for (const [n, i] of part.entries()) [expected[i], linear[start + n]] = [stacked[n], []];
  }
  return expected;
}
