import { checkLabel, type Label } from "./labels.js";
import { isSet, membersOf } from "./sets.js";
import type { Restorable, Snapshot, State } from "./state.js";

/** A prediction that waits for its label, with a copy of its row. Hand it to `learnPending` when the label comes. */
export class Pending<Prediction extends Label | undefined = Label | undefined> {
  static readonly kind = "Pending";

  /** @internal What the model noted for itself, to judge its parts by what they said before the label was known. */
  readonly memo: Float64Array | undefined;

  constructor(
    readonly x: ReadonlyMap<string, number | string>,
    readonly prediction: Prediction,
    /** A classifier's probabilities. */
    readonly probabilities: ReadonlyMap<Label, number> | undefined,
    /** A regressor's interval, from one that can tell. */
    readonly interval: readonly [low: number, high: number] | undefined,
    memo: Float64Array | undefined,
  ) {
    this.memo = memo;
  }

  /** The row, the prediction and any probabilities or interval, as plain objects. To learn from it later, use `save`. */
  toJSON(): object {
    const { prediction, probabilities, interval } = this;
    const x = [...this.x].map(([name, value]) => [
      name,
      typeof value === "string" && isSet(value) ? membersOf(value) : value,
    ]);
    return {
      x: Object.fromEntries(x),
      prediction,
      probabilities: probabilities && Object.fromEntries(probabilities),
      interval,
    };
  }

  snapshot(): Snapshot {
    const { x, prediction, probabilities, interval, memo } = this;
    const classes = probabilities && {
      labels: [...probabilities.keys()],
      probabilities: Float64Array.from(probabilities.values()),
    };
    return {
      kind: Pending.kind,
      state: { names: [...x.keys()], values: [...x.values()], prediction, classes, interval, memo },
    };
  }
}

/** What `load` needs to bring one back. It stands apart, so that a program that loads nothing leaves it out. */
export const PENDING: Restorable = { kind: "Pending", restore: restorePending };

function restorePending(state: State): Pending {
  const names = state.names("names");
  const values = state.list("values") as (number | string)[];
  const fit = values.every((value) => typeof value === "string" || Number.isFinite(value));
  state.expect("values", fit && values.length === names.length, "a number or a string for each name");
  const prediction = state.has("prediction") ? (state.raw("prediction") as Label) : undefined;
  if (prediction !== undefined) checkLabel(prediction);
  return new Pending(
    new Map(names.map((name, i) => [name, values[i]])),
    prediction,
    state.has("classes") ? restoreProbabilities(state.part("classes")) : undefined,
    state.has("interval") ? restoreInterval(state) : undefined,
    state.has("memo") ? state.numbers("memo") : undefined,
  );
}

function restoreInterval(state: State): [number, number] {
  const [low, high] = state.list("interval");
  state.expect("interval", typeof low === "number" && typeof high === "number" && low <= high, "two numbers in order");
  return [low, high] as [number, number];
}

function restoreProbabilities(state: State): Map<Label, number> {
  const labels = state.list("labels") as Label[];
  labels.forEach(checkLabel);
  const probabilities = state.numbers("probabilities", labels.length);
  return new Map(labels.map((label, i) => [label, probabilities[i]]));
}
