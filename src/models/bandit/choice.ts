import type { Range } from "../../core/check.js";
import { fill, number, optional, stateOf } from "../../core/fields.js";
import type { Snapshot, State } from "../../core/state.js";
import { ACTION, ACTIONS, type Action, FIELDS, loggedAction, plainFields } from "./actions.js";
import type { Fields } from "./side.js";

export const PROBABILITY: Range = { holds: (p) => p > 0 && p <= 1, words: "a number above 0, at most 1" };

/** A choice as a line of a log. Names are flat, as in "user.age". */
export interface LoggedChoice {
  readonly x: Record<string, unknown>;
  readonly action: Action;
  readonly probability: number;
  readonly actions: readonly Action[] | undefined;
}

/** An action that a bandit has chosen. Hand it to `learn` when the reward is known. */
export class Choice<A extends Action = Action> {
  static readonly kind = "Choice";
  readonly action: A;
  /** The chance that this action had of being chosen. */
  readonly probability: number;
  /** A copy of the context. */
  readonly x: ReadonlyMap<string, number | string>;
  /** What was offered: the IDs, with flat copies of any features. A choice that was saved in format 2 does not know. */
  readonly actions: readonly Action[] | undefined;
  /** @internal A copy of the action's features, which may have changed by the time of the reward. */
  readonly features: Fields;

  /** @internal */
  constructor(action: A, probability: number, x: Fields, features: Fields, actions: readonly Action[] | undefined) {
    this.action = action;
    this.probability = probability;
    this.x = x;
    this.actions = actions;
    this.features = features;
  }

  /** A line for a log. `learn` takes it as it takes the choice, and so does `evaluatePolicy` once it has a `reward`. */
  toJSON(): LoggedChoice {
    const { action, probability, x, features, actions } = this;
    return { x: plainFields(x), action: loggedAction(action, features), probability, actions };
  }

  /** @internal */
  fields(): object {
    return {
      action: ACTION,
      probability: number(PROBABILITY),
      x: FIELDS,
      features: FIELDS,
      actions: optional(ACTIONS),
    };
  }

  snapshot(): Snapshot {
    return { kind: Choice.kind, state: stateOf(this) };
  }

  static restore(state: State): Choice {
    return fill(new Choice<Action>("", 1, new Map(), new Map(), undefined), state);
  }
}
