import { BOUNDED, COUNT, NON_NEGATIVE } from "../../core/check.js";
import { checkLabel, type Label } from "../../core/labels.js";
import { Pending } from "../../core/pending.js";
import type { Saveable, Snapshot, State } from "../../core/state.js";

/** A label that has come, with its sample weight. */
export type Outcome = { readonly y: Label; readonly weight: number };

const ENDINGS = ["repeated", "expired", "dropped"] as const;

/** Why an ID no longer waits, in the word that a label for it would get. */
export type Ending = (typeof ENDINGS)[number];

/** One ID: a row that waits, or what a label would now be told. Entries save one by one, for the stores' sake. */
export class JoinEntry<Held extends Saveable = Pending> {
  static readonly kind = "JoinEntry";

  constructor(
    readonly id: string,
    /** Its place among the entries that wait, or among those that do not. */
    readonly order: number,
    /** When it began to wait, or stopped. */
    readonly time: number,
    readonly holds: Held | Ending,
    /** The label of a row that waits on, as every row does when there is a default label. */
    readonly outcome?: Outcome,
    /** Whether the last event's time was far from this one, so that one of the two may be wrong. */
    readonly disputed?: true,
  ) {}

  get waits(): boolean {
    return typeof this.holds !== "string";
  }

  snapshot(): Snapshot {
    const { id, order, time, holds, outcome, disputed } = this;
    return { kind: JoinEntry.kind, state: { id, order, time, holds, outcome, disputed } };
  }

  static restore(state: State): JoinEntry {
    const ending = ENDINGS.find((word) => word === state.raw("holds"));
    return new JoinEntry(
      state.string("id"),
      state.number("order", COUNT),
      state.number("time", BOUNDED),
      ending ?? state.child("holds", Pending),
      state.has("outcome") ? restoreOutcome(state.part("outcome")) : undefined,
      (state.has("disputed") && state.boolean("disputed")) || undefined,
    );
  }
}

function restoreOutcome(state: State): Outcome {
  checkLabel(state.raw("y"));
  return { y: state.raw("y") as Label, weight: state.number("weight", NON_NEGATIVE) };
}
