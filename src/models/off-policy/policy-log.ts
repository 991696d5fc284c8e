import { BOUNDED, checkNumber, checkOptions, FRACTION, type Range, refuse } from "../../core/check.js";
import { InputError, located } from "../../core/errors.js";
import { setting } from "../../core/phrase.js";
import { normalBound } from "../../evaluate/empirical-likelihood.js";
import type { Action } from "../bandit/actions.js";
import { Bandit } from "../bandit/bandit.js";
import { estimateMean, estimatePolicy, type RewardEstimate } from "./estimate.js";
import { Lines, type LogLine } from "./lines.js";
import { chancesOf, checkPolicy, type Policy } from "./policy.js";
import { type Expected, expectedRewards, type RewardModelOptions } from "./reward-model.js";
import { askStandIns } from "./stand-ins.js";
import { type Verdict, verdictOf } from "./verdict.js";
import { type Chances, weigh } from "./weigh.js";

export interface PolicyOptions extends RewardModelOptions {
  /** How often an interval is to hold the truth. Default: 0.95. */
  level?: number | undefined;
  /** What was offered, on the lines that do not say. Default: every action that they name. */
  actions?: readonly Action[] | undefined;
  /** The least and the greatest reward that is possible. Default: those in the log. */
  range?: readonly [least: number, greatest: number] | undefined;
}

/** What a policy would have earned for each choice of a log. */
export interface PolicyEstimate extends RewardEstimate, Verdict {
  /** Its reward less that of what ran. */
  readonly lead: RewardEstimate;
}

/** A place in a ranking. What ran has no lead, and no verdict. */
export interface RankedPolicy extends RewardEstimate, Partial<Omit<PolicyEstimate, keyof RewardEstimate>> {
  readonly kind: "ran" | "uniform" | "fixed" | "policy";
  /** A fixed action's ID, or the name that a policy was given. For the other two it is their kind. */
  readonly name: string;
}

/** What all policies are judged by. Rewards are on a scale from 0, at `least`, to 1, at `least + span`. */
interface Basis {
  readonly least: number;
  readonly span: number;
  readonly rewards: Float64Array;
  readonly expected: Expected;
  readonly ran: RewardEstimate;
}

const OPTIONS = ["level", "actions", "range", "context", "text", "categorical"] as const;
/** A ranking has at most so many fixed actions, since each takes a pass over the log. */
export const MOST_FIXED = 100;

function rangeOf(range: PolicyOptions["range"]): Range {
  if (range === undefined) return BOUNDED;
  const fits = Array.isArray(range) && range.length === 2 && range.every((end) => typeof end === "number");
  if (!fits || !range.every(BOUNDED.holds) || range[0] >= range[1]) {
    refuse(setting("range"), range, "two numbers, the least reward and the greatest");
  }
  return { holds: (reward) => reward >= range[0] && reward <= range[1], words: `from ${range[0]} to ${range[1]}` };
}

function inUnits({ reward, lower, upper, effectiveRows }: RewardEstimate, from: number, span: number): RewardEstimate {
  return { reward: from + span * reward, lower: from + span * lower, upper: from + span * upper, effectiveRows };
}

/**
 * A log of choices and their rewards, held in memory, on which any number of policies can be judged. They share one
 * model of the rewards, which takes most of the time. Where the lines come from is the caller's business.
 */
export class PolicyLog {
  readonly level: number;
  private readonly lines: Lines;
  private readonly range: PolicyOptions["range"];
  private readonly possible: Range;
  private readonly modelOptions: RewardModelOptions;
  private readonly z: number;
  private basis: Basis | undefined;

  constructor(options: PolicyOptions = {}) {
    const { level = 0.95, actions, range, ...modelOptions } = checkOptions("PolicyLog", options, OPTIONS);
    this.level = checkNumber(setting("level"), level, FRACTION);
    this.z = normalBound(level);
    this.lines = new Lines(actions);
    this.range = range;
    this.possible = rangeOf(range);
    const { context = [] } = modelOptions;
    if (!Array.isArray(context)) refuse(setting("context"), context, "a list of names");
    this.modelOptions = modelOptions;
  }

  get rows(): number {
    return this.lines.all.length;
  }

  /** Takes a line. If it throws, nothing has changed. */
  add(line: LogLine): void {
    this.lines.add(line, this.possible);
    this.basis = undefined;
  }

  /** What the policy would have earned, and its lead over what ran. */
  evaluate(policy: Policy): PolicyEstimate {
    checkPolicy(policy);
    const { all, inferred } = this.lines;
    const ask = (asked: Policy, i: number): Float64Array => {
      try {
        return chancesOf(asked, all[i], all[i].offer === inferred);
      } catch (error) {
        throw located(error, `Row ${i + 1}`, { row: i + 1 });
      }
    };
    const standIns = policy instanceof Bandit ? askStandIns(policy, all, ask) : undefined;
    return this.estimate((_, i) => standIns?.get(i) ?? ask(policy, i));
  }

  /**
   * What ran, the uniform choice, each fixed action and these policies, with the highest estimate first. Where a fixed
   * action was not offered, it does whatever ran. Of more than 100 actions, those taken most often are ranked.
   */
  rank(policies: Readonly<Record<string, Policy>> = {}): RankedPolicy[] {
    const { ran, least, span } = this.prepared();
    const uniform: Chances = ({ offer: { actions } }) => new Float64Array(actions.length).fill(1 / actions.length);
    const fixed = (id: string): Chances => {
      return ({ offer: { places } }) =>
        places.has(id) ? new Float64Array(places.size).map((_, a) => Number(a === places.get(id))) : undefined;
    };
    const ranking: RankedPolicy[] = [
      { kind: "ran", name: "ran", ...inUnits(ran, least, span) },
      ...Object.entries(policies).map(([name, policy]) => ({
        kind: "policy" as const,
        name,
        ...this.evaluate(policy),
      })),
      { kind: "uniform", name: "uniform", ...this.estimate(uniform) },
      ...[...this.counts().keys()]
        .slice(0, MOST_FIXED)
        .map((name) => ({ kind: "fixed" as const, name, ...this.estimate(fixed(name)) })),
    ];
    return ranking.sort((a, b) => b.reward - a.reward);
  }

  /** How often each action that was offered has been taken, by its ID, with the commonest first. */
  counts(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const { offer, taken } of this.lines.all) {
      for (const [a, { id }] of offer.candidates.entries()) counts.set(id, (counts.get(id) ?? 0) + Number(a === taken));
    }
    return new Map([...counts].sort((a, b) => b[1] - a[1]));
  }

  private estimate(policy: Chances): PolicyEstimate {
    const { rewards, expected, ran, least, span } = this.prepared();
    const weighed = weigh(this.lines.all, rewards, expected, policy);
    const estimates = estimatePolicy(weighed, ran, this.z);
    const lead = inUnits(estimates.lead, 0, span);
    return { ...inUnits(estimates.value, least, span), lead, ...verdictOf(weighed, estimates, this.z) };
  }

  private prepared(): Basis {
    if (this.basis) return this.basis;
    const { all } = this.lines;
    if (all.length === 0) throw new InputError("The log has no lines to judge a policy by.", { code: "empty-log" });
    let [least, most] = this.range ?? [all[0].reward, all[0].reward];
    for (const { reward } of all) [least, most] = [Math.min(least, reward), Math.max(most, reward)];
    // Rewards that were all alike, as before a first click, do not show that they must be.
    if (least === most) [least, most] = [Math.min(least, 0), Math.max(most, 1)];
    const span = most - least;
    const rewards = Float64Array.from(all, ({ reward }) => (reward - least) / span);
    const expected = expectedRewards(all, rewards, this.counts(), this.modelOptions);
    this.basis = { least, span, rewards, expected, ran: estimateMean(rewards, this.z) };
    return this.basis;
  }
}

/**
 * What another policy would have earned on a log of choices, with a confidence interval, and its lead over what ran.
 *
 * @example
 * ```ts
 * import { Bandit, evaluatePolicy } from "online-newton";
 *
 * const bandit = new Bandit({ actions: ["coat", "shorts"], epsilon: 0.3, seed: 1 });
 * const log = Array.from({ length: 500 }, (_, day) => {
 *   const degrees = (7 * day) % 30;
 *   const choice = bandit.choose({ degrees });
 *   const reward = choice.action === (degrees < 15 ? "coat" : "shorts");
 *   bandit.learn(choice, reward);
 *   return { ...choice.toJSON(), reward };
 * });
 * console.log(evaluatePolicy(log, () => "coat").verdict); // worse
 * ```
 */
export function evaluatePolicy(log: Iterable<LogLine>, policy: Policy, options: PolicyOptions = {}): PolicyEstimate {
  const held = new PolicyLog(checkOptions("evaluatePolicy", options, OPTIONS));
  if (typeof log !== "object" || log === null || !(Symbol.iterator in log)) refuse("The log", log, "a list of lines");
  for (const line of log) {
    try {
      held.add(line);
    } catch (error) {
      throw located(error, `Row ${held.rows + 1}`, { row: held.rows + 1 });
    }
  }
  return held.evaluate(policy);
}
