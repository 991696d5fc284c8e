import { checkNumber, type Range, refuse } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import type { RawRow } from "../../core/row.js";
import { type Action, type Candidate, checkActions, loggedAction, readAction, readFields } from "../bandit/actions.js";
import { PROBABILITY } from "../bandit/choice.js";
import { checkReward } from "../bandit/rewards.js";
import type { Fields } from "../bandit/side.js";

/** A line of a log: a choice as JSON, with its reward. Any system's decisions will do, in this form. */
export interface LogLine {
  /** What was known when the action was chosen. */
  readonly x?: RawRow | undefined;
  readonly action: Action;
  /** The chance that this action had of being chosen. */
  readonly probability: number;
  readonly reward: boolean | number;
  /** What was offered. Default: the option `actions`, or else every action that the log names. */
  readonly actions?: readonly Action[] | undefined;
}

/** A list of actions, which all the lines that had it in turn share. */
export class Offer {
  readonly candidates: Candidate[] = [];
  /** As a policy is given them. */
  readonly actions: Action[] = [];
  readonly places: Map<string, number> = new Map();

  constructor(actions: readonly Action[] = []) {
    for (const action of actions) this.add(action);
  }

  add(action: Action): void {
    const candidate = readAction(action);
    if (this.places.has(candidate.id)) return;
    this.places.set(candidate.id, this.candidates.push(candidate) - 1);
    this.actions.push(loggedAction(action, candidate.features));
  }
}

/** A line that has been checked. Its context is held as two lists, since a Map takes several times their memory. */
export interface Line {
  readonly names: readonly string[];
  readonly values: readonly (number | string)[];
  readonly offer: Offer;
  /** The place in the offer of the action that was taken. */
  readonly taken: number;
  readonly probability: number;
  readonly reward: number;
}

export function contextOf({ names, values }: Line): Fields {
  return new Map(names.map((name, i) => [name, values[i]]));
}

function checkedOffer(actions: readonly Action[]): Offer {
  checkActions(actions, Number.POSITIVE_INFINITY);
  return new Offer(actions);
}

/** The lines of a log, checked and held. */
export class Lines {
  readonly all: Line[] = [];
  /** The offer of the lines that have none, unless one was given: every action that they name. */
  readonly inferred: Offer = new Offer();
  private readonly given: Offer | undefined;

  constructor(actions: readonly Action[] | undefined) {
    this.given = actions === undefined ? undefined : checkedOffer(actions);
  }

  /** If it throws, nothing has changed. */
  add(line: LogLine, rewards: Range): void {
    if (typeof line !== "object" || line === null) {
      refuse("A line of a log", line, "an object with an action, a probability and a reward");
    }
    const { id } = readAction(line.action);
    const probability = checkNumber("The probability", line.probability, PROBABILITY);
    const reward = checkNumber("The reward", checkReward(line.reward), rewards);
    const x = readFields(line.x ?? {});
    const offer = line.actions ? this.offerOf(line.actions) : (this.given ?? this.inferred);
    if (offer === this.inferred) offer.add(line.action);
    const taken = offer.places.get(id);
    if (taken === undefined) {
      throw new InputError(`The action ${quote(id)} is not among those that were offered.`, { code: "not-offered" });
    }
    const [keys, known = []] = [[...x.keys()], this.all.at(-1)?.names];
    const names = keys.length === known.length && keys.every((name, i) => name === known[i]) ? known : keys;
    this.all.push({ names, values: [...x.values()], offer, taken, probability, reward });
  }

  private offerOf(actions: readonly Action[]): Offer {
    const [offer, last] = [checkedOffer(actions), this.all.at(-1)?.offer];
    const isSame = last && last !== this.inferred && JSON.stringify(last.actions) === JSON.stringify(offer.actions);
    return isSame ? last : offer;
  }
}
