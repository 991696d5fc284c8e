import { COUNT, checkNumber, NON_NEGATIVE, SIZE, UNSIGNED } from "../../core/check.js";
import { type Field, number, part, parts, type Stored, stateOf, text } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { moderationOf } from "../../family/bernoulli.js";
import { type AdaptiveOptions, withDefaults } from "../../features/options.js";
import { type Candidate, FIELDS } from "./actions.js";
import { Budget } from "./budget.js";
import { MOST_ODDS, oddsAfter, RISE, untriedOdds } from "./comeback.js";
import { Hierarchy, type Prior } from "./hierarchy.js";
import { Rewards } from "./rewards.js";
import type { Fields } from "./side.js";
import { Terms } from "./terms.js";
import { OwnWeights } from "./weights.js";

const PRIORS: readonly Prior[] = [
  // The context all but decides which action pays; or it counts for a fair part.
  { own: 2.5, appeal: 2, bend: 0.3, drift: 0 },
  { own: 0.5, appeal: 1, bend: 0.1, drift: 0 },
  // Actions are much as their features say; or each has an appeal of its own, which drifts.
  { own: 0.003, appeal: 0.1, bend: 0.1, drift: 0 },
  { own: 0.03, appeal: 1, bend: 0.1, drift: 3e-5 },
  // Everything drifts fast.
  { own: 0.1, appeal: 1, bend: 0.1, drift: 1e-3 },
];

/**
 * A member's lag is its log loss less the leader's, held to at most so many nats. That is fixed share with a switching
 * rate of exp(−MOST_LAG), and lets any member lead soon after the world has changed.
 */
const MOST_LAG = 12;

/** A member that is this far behind has next to no say, and is not worth the time that reading it takes. */
const SILENT_LAG = 6;

/** How many rare features each side remembers. */
const MAX_TAIL = 32_768;

export interface CommitteeOptions extends Pick<AdaptiveOptions, "text" | "categorical" | "maxDense"> {
  maxActions?: number;
}

class Member extends Hierarchy {
  /** The part of the rewards' variance that it cannot explain. */
  noise = 0;
  /** How much more its forecasts have lost than the leader's. */
  lag = 0;

  override fields(): object {
    return { ...super.fields(), noise: number(UNSIGNED), lag: number(NON_NEGATIVE) };
  }
}

/** An action that has had a reward. */
class Arm implements Stored {
  /** Its features at its last reward. */
  features: Fields = new Map();
  /** That it had risen unnoticed, as of that reward. */
  odds = 0;
  /** One for each member. */
  readonly weights: OwnWeights[] = PRIORS.map(() => new OwnWeights());

  /** `last` is how many rewards of any action came before its last one. */
  constructor(
    readonly id = "",
    public last = 0,
  ) {}

  fields(): object {
    return { id: text(), features: FIELDS, last: number(COUNT), odds: number(NON_NEGATIVE), weights: parts() };
  }
}

/** What one member believes of some actions in one context. */
export interface Opinion {
  /** The share of the choices that are the member's to make. */
  readonly say: number;
  /** Higher is better. */
  readonly scores: number[];
  /** The doubt about each score that is its action's alone. */
  readonly deviations: number[];
}

/**
 * Hierarchies with different priors, which all learn every reward. Those that have lately forecast best make the
 * choices. So how much actions differ, and how fast they change, is learned and not set.
 *
 * @see Herbster and Warmuth (1998), Tracking the Best Expert
 */
export class Committee implements Stored {
  readonly rewards: Rewards = new Rewards();
  readonly encoding: Required<AdaptiveOptions>;
  readonly maxActions: number;
  readonly terms: Terms;
  private readonly budget = new Budget();
  private readonly members: Member[] = PRIORS.map((prior) => new Member(prior));
  private readonly arms: Arm[] = [];
  private readonly byId = new Map<string, Arm>();

  /** `planned` actions are known to be coming, so no memory is taken that they would have to win back. */
  constructor(
    { maxActions = 1000, maxDense = 128, ...names }: CommitteeOptions,
    private readonly planned = 0,
  ) {
    this.encoding = withDefaults({ ...names, maxDense, maxTail: MAX_TAIL });
    this.maxActions = checkNumber("maxActions", maxActions, SIZE);
    this.terms = new Terms(this.encoding);
    this.followTerms();
  }

  /** Of the members that have a say. Changes nothing. */
  opinions(x: Fields, candidates: readonly Candidate[]): Opinion[] {
    const { sign, unit } = this.rewards;
    const opinions = this.says().map((say): Opinion => ({ say, scores: [], deviations: [] }));
    this.readAll(x, candidates, opinions, ({ mean, ownVariance, doubt }, { scores, deviations }) => {
      // A few misses push an unsure score far down, where it would never be tried again, though its chance is fair.
      scores.push((sign * mean * moderationOf(ownVariance)) / unit);
      deviations.push(Math.sqrt(doubt));
    });
    return opinions.filter(({ say }) => say > 0);
  }

  /** The reward to expect of each action. Changes nothing. */
  expected(x: Fields, candidates: readonly Candidate[]): number[] {
    const expected = candidates.map(() => 0);
    const voices = this.says().map((say) => ({ say }));
    this.readAll(x, candidates, voices, (member, { say }, a) => {
      expected[a] += say * this.rewards.expected(member.mean, member.variance());
    });
    return expected;
  }

  /** For each action, the odds that it is the best whatever the members think. */
  odds(candidates: readonly Candidate[]): number[] {
    const untried = untriedOdds(candidates.length, this.rewards.count);
    return candidates.map(({ id }) => this.byId.get(id)).map((arm) => (arm ? this.oddsOf(arm) : untried));
  }

  learn(x: Fields, { id, features }: Candidate, reward: number): void {
    const { terms, rewards, members, arms } = this;
    const arm = this.byId.get(id) ?? this.admit(id);
    const idle = rewards.count - arm.last;
    arm.odds = this.oddsOf(arm);
    arm.features = features;
    arm.last = rewards.count;
    const pair = terms.pairing(x)(id, features);
    const believed = rewards.add(reward);
    const leader = members.find(({ lag }) => lag === 0);
    for (const [i, member] of members.entries()) {
      member.learn(pair, arm.weights[i], idle, (mean, variance) => {
        member.noise = rewards.noiseAfter(member.noise, believed, mean, variance);
        const lesson = rewards.lesson(member.noise, believed, mean, variance);
        member.lag += lesson.loss;
        if (member === leader && rewards.vary) {
          const ifRisen = rewards.lesson(member.noise, believed, rewards.risen(mean, RISE), variance);
          arm.odds = Math.min(Math.exp(Math.log(arm.odds) + lesson.loss - ifRisen.loss), MOST_ODDS);
        }
        return lesson;
      });
    }
    const least = Math.min(...members.map(({ lag }) => lag));
    for (const member of members) member.lag = Math.min(member.lag - least, MOST_LAG);
    const known = terms.ofContext.length;
    // The actions set their features' scales in turn. By the chosen ones alone, the scales would shrink to the best.
    terms.learn(x, arms[rewards.count % arms.length].features);
    if (this.keepBudget() || terms.ofContext.length > known) this.followTerms();
  }

  fields(): object {
    const members: Field<Member[]> = {
      write: (all) => all.map(stateOf),
      read: (state, name, all) => {
        this.followTerms();
        return parts<Member>().read(state, name, all);
      },
    };
    return { rewards: part(), terms: part(), budget: part(), members, arms: parts(() => new Arm()) };
  }

  restored(state: State): void {
    const { members, arms, byId } = this;
    const isLed = members.some(({ lag }) => lag === 0);
    state.expect("members", isLed, "led by one with a lag of 0");
    for (const arm of arms) byId.set(arm.id, arm);
    state.expect(
      "arms",
      byId.size === arms.length && arms.length <= this.maxActions,
      "at most maxActions different ones",
    );
    const fits = ({ last, weights }: Arm): boolean =>
      last < this.rewards.count && weights.every((own, i) => members[i].fits(own));
    state.expect("arms", arms.every(fits), "of no more rewards and terms than the bandit");
  }

  /** Each member's share of the choices, which is its posterior probability. */
  private says(): number[] {
    const says = this.members.map(({ lag }) => (lag < SILENT_LAG ? Math.exp(-lag) : 0));
    const total = says.reduce((sum, say) => sum + say);
    return says.map((say) => say / total);
  }

  /** Has each member that has a say read each action, in the list's order, and then calls `use`. */
  private readAll<Voice extends { readonly say: number }>(
    x: Fields,
    candidates: readonly Candidate[],
    voices: readonly Voice[],
    use: (member: Member, voice: Voice, action: number) => void,
  ): void {
    const { members, rewards } = this;
    const pairWith = this.terms.pairing(x);
    for (const [a, { id, features }] of candidates.entries()) {
      const [pair, arm] = [pairWith(id, features), this.byId.get(id)];
      for (let m = 0; m < members.length; m++) {
        if (voices[m].say === 0) continue;
        members[m].read(pair, arm?.weights[m], rewards.count - (arm?.last ?? 0));
        use(members[m], voices[m], a);
      }
    }
  }

  private oddsOf({ odds, last }: Arm): number {
    const { rewards, arms } = this;
    return oddsAfter(odds, rewards.count - last, arms.length, rewards.information);
  }

  private followTerms(): void {
    const { terms, budget } = this;
    const coupled = budget.coupled(terms);
    for (const member of this.members) member.follow(terms, budget.head, coupled);
  }

  /** Shrinks the actions' weights if they would outgrow the budget with the next reward. True if it did. */
  private keepBudget(): boolean {
    const { budget, terms, members, arms } = this;
    if (!budget.fit(members.length * Math.max(arms.length, this.planned), terms)) return false;
    const coupled = budget.coupled(terms);
    for (const { weights } of arms)
      for (const [m, own] of weights.entries()) members[m].shrink(own, budget.head, coupled);
    return true;
  }

  /** When there is no room, the action that has gone longest without a reward gives way. What it taught of its features stays. */
  private admit(id: string): Arm {
    const { arms, byId } = this;
    const arm = new Arm(id, this.rewards.count);
    let place = arms.length;
    if (place === this.maxActions) {
      place = arms.reduce((oldest, { last }, i) => (last < arms[oldest].last ? i : oldest), 0);
      byId.delete(arms[place].id);
    }
    arms[place] = arm;
    byId.set(id, arm);
    return arm;
  }
}
