import { isSet, membersOf } from "../../core/sets.js";
import type { Snapshot, State } from "../../core/state.js";
import { type Action, fieldsState, pack, savedAction, savedFields } from "./actions.js";
import type { Fields } from "./side.js";

function plain(fields: Fields): object {
  const unpacked = (value: number | string): unknown =>
    typeof value === "string" && isSet(value) ? membersOf(value) : value;
  return Object.fromEntries([...fields].map(([name, value]) => [name, unpacked(value)]));
}

/** An action that a bandit has chosen. Hand it to `learn` when the reward is known. */
export class Choice<A extends Action = Action> {
  static readonly kind = "Choice";
  readonly action: A;
  /** The chance that this action had of being chosen. */
  readonly probability: number;
  /** A copy of the context. */
  readonly x: ReadonlyMap<string, number | string>;
  /** @internal A copy of the action's features, which may have changed by the time of the reward. */
  readonly features: Fields;

  /** @internal */
  constructor(action: A, probability: number, x: Fields, features: Fields) {
    this.action = action;
    this.probability = probability;
    this.x = x;
    this.features = features;
  }

  /** A line for a log, with flat features. `learn` takes it as it takes the choice. */
  toJSON(): object {
    const { action, probability, x, features } = this;
    const id = typeof action === "object" ? action.id : action;
    const isBare = typeof action !== "object" && features.size === 0;
    return { x: plain(x), action: isBare ? id : { id, ...plain(features) }, probability };
  }

  snapshot(): Snapshot {
    const { action, probability, x, features } = this;
    const state = { action: pack(action), probability, x: fieldsState(x), features: fieldsState(features) };
    return { kind: Choice.kind, state };
  }

  static restore(state: State): Choice {
    const probability = state.number("probability", { holds: (p) => p > 0 && p <= 1, words: "above 0, at most 1" });
    const [x, features] = [savedFields(state.part("x")), savedFields(state.part("features"))];
    return new Choice(savedAction(state.raw("action")), probability, x, features);
  }
}
