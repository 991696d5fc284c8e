import type { Snapshot, State } from "../../core/state.js";
import { type Action, fieldsState, loggedAction, pack, plainFields, savedAction, savedFields } from "./actions.js";
import type { Fields } from "./side.js";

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

  snapshot(): Snapshot {
    const { action, probability, x, features } = this;
    const state = { action: pack(action), probability, x: fieldsState(x), features: fieldsState(features) };
    return { kind: Choice.kind, state: { ...state, actions: this.actions?.map(pack) } };
  }

  static restore(state: State): Choice {
    const probability = state.number("probability", { holds: (p) => p > 0 && p <= 1, words: "above 0, at most 1" });
    const [x, features] = [savedFields(state.part("x")), savedFields(state.part("features"))];
    const actions = state.has("actions") ? state.list("actions").map(savedAction) : undefined;
    return new Choice(savedAction(state.raw("action")), probability, x, features, actions);
  }
}
