import { COUNT, checkNumber, NON_NEGATIVE, SIZE, UNSIGNED } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";
import { type AdaptiveOptions, withDefaults } from "../../features/options.js";
import { type Candidate, fieldsState, savedFields } from "./actions.js";
import { AFTER_ALARM, ALARM, oddsAfter, RISE, untriedOdds } from "./comeback.js";
import { Hierarchy, OwnWeights, type Prior } from "./hierarchy.js";
import { Rewards } from "./rewards.js";
import type { Fields } from "./side.js";
import { Terms } from "./terms.js";

const PRIORS: readonly Prior[] = [
  // The context all but decides which action pays; or it counts for a fair part.
  { main: 0.03, product: 0.1, own: 2.5, appeal: 2, bend: 0.3, drift: 0 },
  { main: 0.03, product: 0.1, own: 0.5, appeal: 1, bend: 0.1, drift: 1e-6 },
  // Actions are much as their features say; or each has an appeal of its own, which drifts.
  { main: 0.1, product: 0.03, own: 0.003, appeal: 0.1, bend: 0.1, drift: 1e-6 },
  { main: 0.1, product: 0.03, own: 0.03, appeal: 1, bend: 0.1, drift: 3e-5 },
  // Everything drifts fast.
  { main: 0.1, product: 0.1, own: 0.1, appeal: 1, bend: 0.1, drift: 1e-3 },
];

/** No member falls further behind than this, in nats, so that any of them can soon lead when the world changes. */
const MOST_LAG = 12;

/** A member has a say until it is this far behind. One that was never heard could not show that it is right. */
const SILENT_LAG = 6;

const MAX_TAIL = 32_768;

export interface CommitteeOptions extends Pick<AdaptiveOptions, "text" | "categorical" | "maxDense"> {
  maxActions?: number;
}

interface Member {
  readonly hierarchy: Hierarchy;
  /** The part of the rewards' variance that it cannot explain. */
  noise: number;
  /** How much more its forecasts have lost than the leader's. */
  lag: number;
}

/** An action that has had a reward. */
interface Arm {
  readonly id: string;
  /** Its features at its last reward, and how many rewards of any action came before that one. */
  features: Fields;
  last: number;
  /** That it had risen unnoticed, as of that reward. */
  odds: number;
  /** One for each member. */
  readonly weights: readonly OwnWeights[];
}

/** What one member believes of some actions in one context. */
interface Opinion {
  /** The share of the choices that are the member's to make. */
  readonly say: number;
  /** Higher is better. */
  readonly scores: readonly number[];
  /** The doubt about each score, beside the others. */
  readonly deviations: readonly number[];
  expected(index: number): number;
}

export interface Beliefs {
  readonly opinions: readonly Opinion[];
  /** For each action, the odds that it is the best whatever the members think. */
  readonly odds: readonly number[];
}

/**
 * Hierarchies with different priors, which all learn every reward. Those that have lately forecast best make the
 * choices. So how much actions differ, and how fast they change, is learned and not set.
 *
 * @see Herbster and Warmuth (1998), Tracking the Best Expert
 */
export class Committee {
  readonly rewards: Rewards = new Rewards();
  readonly encoding: Required<AdaptiveOptions>;
  readonly maxActions: number;
  private readonly terms: Terms;
  private readonly members: Member[];
  private readonly arms: Arm[] = [];
  private readonly byId = new Map<string, Arm>();

  constructor({ maxActions = 1000, maxDense = 128, ...names }: CommitteeOptions) {
    this.encoding = withDefaults({ ...names, maxDense, maxTail: MAX_TAIL });
    this.maxActions = checkNumber("maxActions", maxActions, SIZE);
    this.terms = new Terms(this.encoding);
    this.members = PRIORS.map((prior) => ({ hierarchy: new Hierarchy(prior), noise: 0, lag: 0 }));
    this.followTerms();
  }

  /** Changes nothing. */
  believe(x: Fields, candidates: readonly Candidate[]): Beliefs {
    const { terms, rewards, members } = this;
    const context = terms.context.point(x);
    const arms = candidates.map(({ id }) => this.byId.get(id));
    const pairs = candidates.map(({ id, features }) => terms.pair(context, id, features));
    const says = members.map(({ lag }) => Math.max(0, 1 - lag / SILENT_LAG) ** 2);
    const total = says.reduce((sum, say) => sum + say);
    const opinions = members.flatMap(({ hierarchy }, m): Opinion[] => {
      if (says[m] === 0) return [];
      const readings = pairs.map((pair, a) =>
        hierarchy.read(pair, arms[a]?.weights[m], rewards.count - (arms[a]?.last ?? 0)),
      );
      const opinion = {
        say: says[m] / total,
        scores: readings.map(({ mean }) => (rewards.sign * mean) / rewards.unit),
        deviations: hierarchy.contrasts(readings).map(Math.sqrt),
        expected: (a: number) => rewards.expected(readings[a].mean, hierarchy.variance(readings[a])),
      };
      return [opinion];
    });
    const untried = untriedOdds(arms.length, rewards.count);
    return { opinions, odds: arms.map((arm) => (arm === undefined ? untried : this.oddsOf(arm))) };
  }

  /** The reward to expect of each action. Changes nothing. */
  expected(x: Fields, candidates: readonly Candidate[]): number[] {
    const { opinions } = this.believe(x, candidates);
    return candidates.map((_, a) => opinions.reduce((sum, { say, expected }) => sum + say * expected(a), 0));
  }

  learn(x: Fields, { id, features }: Candidate, reward: number): void {
    const { terms, rewards, members, arms } = this;
    const arm = this.byId.get(id) ?? this.admit(id, features);
    const idle = rewards.count - arm.last;
    arm.odds = this.oddsOf(arm);
    arm.features = features;
    arm.last = rewards.count;
    const pair = terms.pair(terms.context.point(x), id, features);
    const believed = rewards.add(reward);
    const leader = this.leader;
    for (const [i, member] of members.entries()) {
      member.hierarchy.learn(pair, arm.weights[i], idle, (mean, variance) => {
        member.noise = rewards.noiseAfter(member.noise, believed, mean, variance);
        const lesson = rewards.lesson(member.noise, believed, mean, variance);
        member.lag += lesson.loss;
        if (i === leader && rewards.vary) {
          const ifRisen = rewards.lesson(member.noise, believed, rewards.risen(mean, RISE), variance);
          arm.odds = Math.min(Math.exp(Math.log(arm.odds) + lesson.loss - ifRisen.loss), ALARM);
        }
        return lesson;
      });
    }
    if (arm.odds === ALARM) {
      for (const own of arm.weights) own.doubt(RISE * RISE);
      arm.odds = AFTER_ALARM;
    }
    const least = Math.min(...members.map(({ lag }) => lag));
    for (const member of members) member.lag = Math.min(member.lag - least, MOST_LAG);
    // The actions set their features' scales in turn. By the chosen ones alone, the scales would shrink to the best.
    terms.learn(x, arms[rewards.count % arms.length].features);
    this.followTerms();
  }

  state(): Snapshot["state"] {
    const members = this.members.map(({ hierarchy, noise, lag }) => ({
      ...hierarchy.state(),
      noise,
      lag,
    }));
    const arms = this.arms.map(({ id, features, last, odds, weights }) => {
      return { id, features: fieldsState(features), last, odds, weights: weights.map((own) => own.state()) };
    });
    return { rewards: this.rewards.state(), terms: this.terms.state(), members, arms };
  }

  /** Fills a new one. */
  restore(state: State): void {
    const { members, arms, byId } = this;
    const perMember = (owner: State, field: string): State[] => {
      owner.expect(field, owner.list(field).length === members.length, `a list of ${members.length}`);
      return owner.parts(field);
    };
    this.rewards.restore(state.part("rewards"));
    this.terms.restore(state.part("terms"));
    this.followTerms();
    for (const [i, saved] of perMember(state, "members").entries()) {
      members[i].hierarchy.restore(saved);
      members[i].noise = saved.number("noise", UNSIGNED);
      members[i].lag = saved.number("lag", NON_NEGATIVE);
    }
    state.expect(
      "members",
      members.some(({ lag }) => lag === 0),
      "led by one with a lag of 0",
    );
    state.expect("arms", state.list("arms").length <= this.maxActions, "no longer than maxActions");
    for (const saved of state.parts("arms")) {
      const [id, last] = [saved.string("id"), saved.number("last", COUNT)];
      saved.expect("id", !byId.has(id), "no other arm's");
      saved.expect("last", last < this.rewards.count, "below the count of rewards");
      const weights = perMember(saved, "weights").map((own, i) => members[i].hierarchy.restoreOwn(own));
      const arm = {
        id,
        features: savedFields(saved.part("features")),
        last,
        odds: saved.number("odds", NON_NEGATIVE),
        weights,
      };
      arms.push(arm);
      byId.set(id, arm);
    }
  }

  private get leader(): number {
    return this.members.findIndex(({ lag }) => lag === 0);
  }

  private oddsOf({ odds, last }: Arm): number {
    const { rewards, arms } = this;
    return oddsAfter(odds, rewards.count - last, arms.length, rewards.information);
  }

  private followTerms(): void {
    for (const { hierarchy } of this.members) hierarchy.follow(this.terms);
  }

  /** When there is no room, the action that has gone longest without a reward gives way. What it taught of its features stays. */
  private admit(id: string, features: Fields): Arm {
    const { arms, byId } = this;
    const arm = { id, features, last: this.rewards.count, odds: 0, weights: this.members.map(() => new OwnWeights()) };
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
