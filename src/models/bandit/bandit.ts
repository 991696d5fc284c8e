import { COUNT, checkNumber, checkOptions, type Range, refuse, SHARE } from "../../core/check.js";
import { fill, stateOf } from "../../core/fields.js";
import type { RawRow } from "../../core/row.js";
import type { Saveable, Snapshot, State } from "../../core/state.js";
import type { Encoder } from "../../features/encoder.js";
import {
  ACTIONS,
  type Action,
  type Candidate,
  checkActions,
  idOf,
  loggedAction,
  readAction,
  readFields,
} from "./actions.js";
import { Choice } from "./choice.js";
import { Committee } from "./committee.js";
import { withLesson } from "./lessons.js";
import { uniform } from "./random.js";
import { checkReward } from "./rewards.js";
import type { Fields } from "./side.js";
import { chancesOfBest, pick } from "./thompson.js";

export interface BanditOptions<A extends Action = Action> {
  /** What to choose from, in a call that brings no list of its own. */
  actions?: readonly A[];
  /** A whole number that fixes the random draws. Default: a random one. */
  seed?: number;
  /** The share of choices made uniformly, so that each of n actions has a chance of at least epsilon / n. Default: 0.002. */
  epsilon?: number;
  /** Features, of the context or the actions, that hold free text. */
  text?: readonly string[];
  /** Features whose numbers are codes, and so categories. Strings always are. */
  categorical?: readonly string[];
  /** How many actions are remembered, and may be in one list. Default: 1,000. */
  maxActions?: number;
  /** How many numbers and common categories of the context, and as many of the actions, get a full matrix. Default: 128. */
  maxDense?: number;
}

/** An action that was taken in a context, by this bandit or by anything else. */
export interface Decision {
  readonly x: RawRow;
  /** The ID alone will do for one of the constructor's actions. */
  readonly action: Action;
  /** Logs often have it. Learning does not need it. */
  readonly probability?: number;
}

/** How an action stands in a context. */
export interface Prospect<A extends Action = Action> {
  readonly action: A;
  /** Its chance of being chosen. */
  readonly probability: number;
  /** The reward to expect of it, with true as 1 and false as 0. */
  readonly reward: number;
}

const OPTIONS = ["actions", "seed", "epsilon", "text", "categorical", "maxActions", "maxDense"] as const;
const SEED: Range = { holds: Number.isSafeInteger, words: "a whole number" };

/**
 * Scores are drawn with this scale for each deviation of doubt, which gives about a tenth of the posterior's spread,
 * and two thirds of the intercept's. The whole of it explores more than pays within a stream's life.
 *
 * @see Chapelle and Li (2011), An Empirical Evaluation of Thompson Sampling
 */
const SPREAD = 0.06;
/** Doubt can be 0, as between actions that are known for certain. */
const LEAST_SCALE = 1e-6;

function checkSeed(seed: number | undefined): number {
  return seed === undefined ? Math.floor(Math.random() * 2 ** 53) : checkNumber("seed", seed, SEED);
}

/**
 * A contextual bandit with nothing to tune. It chooses an action for a raw row, and learns from the reward of that
 * action alone. It tries each action about as often as that may be the best, which is Thompson sampling.
 *
 * @example
 * ```ts
 * import { Bandit } from "online-newton";
 *
 * const bandit = new Bandit({ actions: ["coat", "shorts"], seed: 1 });
 * for (let i = 0; i < 300; i++) {
 *   const degrees = (7 * i) % 30;
 *   const choice = bandit.choose({ degrees });
 *   bandit.learn(choice, choice.action === (degrees < 15 ? "coat" : "shorts"));
 * }
 * console.log(bandit.choose({ degrees: 3 }).action); // coat
 * ```
 */
export class Bandit<const A extends Action = Action> implements Saveable {
  static readonly kind = "Bandit";
  /** The constructor's actions. */
  readonly actions: readonly A[];
  private readonly byId: ReadonlyMap<string, A>;
  private readonly epsilon: number;
  private readonly committee: Committee;
  private seed: number;
  private draws = 0;
  /** A checksum of all that it has learned. */
  private lessons = 0;

  constructor(options: BanditOptions<A> = {}) {
    const { actions = [], seed, epsilon = 0.002, ...limits } = checkOptions("Bandit", options, OPTIONS);
    this.committee = new Committee(limits, actions?.length);
    this.epsilon = checkNumber("epsilon", epsilon, SHARE);
    this.seed = checkSeed(seed);
    if (!Array.isArray(actions) || actions.length > 0) checkActions(actions, this.committee.maxActions);
    for (const action of actions) readAction(action);
    this.actions = Object.freeze([...actions]);
    this.byId = new Map(actions.map((action) => [idOf(action), action]));
  }

  /** Draws an action for the context `x`, from this call's list or else the constructor's. Nothing is learned yet. */
  choose(x?: RawRow): Choice<A>;
  choose<const Offered extends Action>(x: RawRow, actions: readonly Offered[]): Choice<Offered>;
  choose(x: RawRow = {}, actions: readonly Action[] = this.actions): Choice {
    const [fields, candidates] = [readFields(x), this.candidatesOf(actions)];
    const chances = this.chancesOf(fields, candidates);
    const index = pick(chances, uniform(this.seed, this.draws++));
    const offered = actions.map((action, a) => loggedAction(action, candidates[a].features));
    return new Choice(actions[index], chances[index], fields, candidates[index].features, offered);
  }

  /** How each action stands, in the list's order, with the probabilities that `choose` would use. Changes nothing. */
  predict(x?: RawRow): Prospect<A>[];
  predict<const Offered extends Action>(x: RawRow, actions: readonly Offered[]): Prospect<Offered>[];
  predict(x: RawRow = {}, actions: readonly Action[] = this.actions): Prospect[] {
    const [fields, candidates] = [readFields(x), this.candidatesOf(actions)];
    const [chances, rewards] = [this.chancesOf(fields, candidates), this.committee.expected(fields, candidates)];
    return actions.map((action, i) => ({ action, probability: chances[i], reward: rewards[i] }));
  }

  /** Learns the reward of a choice, however old, or of a line of a log. More is better. If it throws, nothing has changed. */
  learn(choice: Choice | Decision, reward: boolean | number): void {
    if (typeof choice !== "object" || choice === null || !("x" in choice && "action" in choice)) {
      refuse("The first argument", choice, "a result of choose, or { x, action } from a log");
    }
    const value = checkReward(reward);
    const { action } = choice;
    const candidate =
      choice instanceof Choice ? { id: idOf(action), features: choice.features } : this.candidateOf(action);
    const x = readFields(choice.x);
    this.committee.learn(x, candidate, value);
    this.lessons = withLesson(this.lessons, x, candidate.id, value);
  }

  /** @internal How many rewards it has learned, and their checksum, by which a log of just those can be told. */
  get history(): { readonly count: number; readonly checksum: number } {
    return { count: this.committee.rewards.count, checksum: this.lessons };
  }

  /** @internal What reads its contexts. */
  get encoder(): Encoder {
    return this.committee.terms.context.encoder;
  }

  /** @internal A bandit with the same options, which has learned nothing. */
  blank(): Bandit {
    return new Bandit<Action>({ ...this.options, actions: this.actions });
  }

  /** Starts a new series of draws. Copies that were loaded from one file would otherwise all draw alike. */
  reseed(seed?: number): void {
    this.seed = checkSeed(seed);
    this.draws = 0;
  }

  snapshot(): Snapshot {
    const { actions, options, draws, lessons, committee } = this;
    const state = { actions: ACTIONS.write(actions), ...options, draws, lessons, ...stateOf(committee) };
    return { kind: Bandit.kind, state };
  }

  static restore(state: State): Bandit {
    const bandit = new Bandit({
      actions: ACTIONS.read(state, "actions", []),
      seed: state.number("seed"),
      epsilon: state.number("epsilon"),
      text: state.names("text"),
      categorical: state.names("categorical"),
      maxActions: state.number("maxActions"),
      maxDense: state.number("maxDense"),
    });
    bandit.draws = state.number("draws", COUNT);
    bandit.lessons = state.number("lessons", COUNT);
    fill(bandit.committee, state);
    return bandit;
  }

  /** A few words for a log. `save` writes the state. */
  toJSON(): object {
    return { kind: Bandit.kind };
  }

  private get options(): Omit<BanditOptions, "actions"> {
    const { seed, epsilon } = this;
    const { encoding, maxActions } = this.committee;
    const { text, categorical, maxDense } = encoding;
    return { seed, epsilon, text, categorical, maxActions, maxDense };
  }

  private candidateOf(action: Action): Candidate {
    return readAction(typeof action === "object" ? action : (this.byId.get(idOf(action)) ?? action));
  }

  private candidatesOf(actions: readonly Action[]): Candidate[] {
    checkActions(actions, this.committee.maxActions);
    return actions.map((action) => this.candidateOf(action));
  }

  private chancesOf(x: Fields, candidates: readonly Candidate[]): Float64Array {
    const { committee } = this;
    const even = 1 / candidates.length;
    if (!committee.rewards.vary) return new Float64Array(candidates.length).fill(even);
    const chances = Float64Array.from(committee.odds(candidates));
    for (const { say, scores, deviations } of committee.opinions(x, candidates)) {
      const scales = deviations.map((deviation) => SPREAD * deviation + LEAST_SCALE);
      for (const [a, chance] of chancesOfBest(scores, scales).entries()) chances[a] += say * chance;
    }
    const total = chances.reduce((sum, chance) => sum + chance);
    return chances.map((chance) => chance / total + this.epsilon * (even - chance / total));
  }
}
