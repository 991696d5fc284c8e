import { BOUNDED, checkNumber, checkOptions, refuse } from "../../core/check.js";
import { InputError } from "../../core/errors.js";
import { Model } from "../../core/model.js";
import type { Pending } from "../../core/pending.js";
import type { Features } from "../../core/row.js";
import type { Saveable, Snapshot, State } from "../../core/state.js";
import { type Key, keyText } from "./key.js";
import { checkLimits, type JoinCounts, JoinEntry, Ledger, type Miss, restoreCounts, zeroCounts } from "./ledger.js";

export interface LabelJoinOptions<Inner extends Model> {
  readonly model: Inner;
  /** With more rows than this waiting, the oldest is dropped. 100,000 by default. */
  readonly maxWaiting?: number;
  /** How long a row waits, in the unit of the `time` that every call must then give. No limit by default. */
  readonly maxAge?: number;
}

/** What became of a label. One that was learned comes with the prediction that it judges. */
export type Joined<Prediction extends Pending = Pending> =
  | { readonly status: "learned"; readonly pending: Prediction }
  | { readonly status: Miss; readonly pending?: undefined };

type PendingOf<Inner extends Model> = Pending<ReturnType<Inner["predictOne"]>>;

/**
 * Predicts under an event's ID now, and learns when that ID's label comes.
 *
 * @example
 * ```ts
 * import { LabelJoin, LogisticRegression } from "online-newton";
 *
 * const join = new LabelJoin({ model: new LogisticRegression() });
 * join.predict("view-1", { price: 3 });
 * console.log(join.label("view-1", true).status); // learned
 * console.log(join.label("view-1", true).status); // repeated
 * ```
 */
export class LabelJoin<Inner extends Model = Model> implements Saveable {
  static readonly kind = "LabelJoin";
  readonly model: Inner;
  private readonly ledger: Ledger;

  constructor(options: LabelJoinOptions<Inner>) {
    checkOptions("LabelJoin", options, ["model", "maxWaiting", "maxAge"]);
    const { model, maxWaiting = 100_000, maxAge = Number.POSITIVE_INFINITY } = options;
    this.model = model instanceof Model ? model : refuse("model", model, "a classifier or a regressor");
    this.ledger = new Ledger(checkLimits(maxWaiting, maxAge), zeroCounts());
  }

  /** How many rows wait for a label. */
  get waiting(): number {
    return this.ledger.waitingCount;
  }

  get counts(): JoinCounts {
    return { ...this.ledger.counts };
  }

  /** Predicts a row, and keeps a copy for its label. Under a repeated ID it predicts, but keeps the first row. */
  predict(id: Key, x: Features, options: { readonly time?: number } = {}): PendingOf<Inner> {
    const text = keyText("The ID", id);
    const time = this.checkTime(checkOptions("predict", options, ["time"]).time);
    const pending = this.model.predictPending(x);
    this.ledger.admit(text, pending, time);
    return pending as PendingOf<Inner>;
  }

  /** Learns the row that waits under an ID. If the model refuses the label, the row waits on. */
  label(
    id: Key,
    y: Parameters<Inner["learnOne"]>[1],
    options: { readonly time?: number; readonly weight?: number } = {},
  ): Joined<PendingOf<Inner>> {
    const { time, weight } = checkOptions("label", options, ["time", "weight"]);
    const result = this.ledger.settle(keyText("The ID", id), this.checkTime(time), (pending) =>
      this.model.learnPending(pending, y, weight),
    );
    return typeof result === "string" ? { status: result } : { status: "learned", pending: result as PendingOf<Inner> };
  }

  snapshot(): Snapshot {
    const { model, ledger } = this;
    return {
      kind: LabelJoin.kind,
      state: { model, ...ledger.limits, counts: ledger.counts, entries: ledger.entries() },
    };
  }

  static restore(state: State): LabelJoin {
    const model = state.child<Model>("model", Model);
    const join = new LabelJoin({ model, maxWaiting: state.number("maxWaiting"), maxAge: state.number("maxAge") });
    const entries = state.children("entries", JoinEntry);
    state.expect("entries", new Set(entries.map(({ id }) => id)).size === entries.length, "free of repeated IDs");
    join.ledger.adopt(entries);
    Object.assign(join.ledger.counts, restoreCounts(state.part("counts")));
    return join;
  }

  private checkTime(time: unknown): number {
    if (time !== undefined) return checkNumber("time", time, BOUNDED);
    if (this.ledger.limits.maxAge === Number.POSITIVE_INFINITY) return 0;
    throw new InputError("A join with a maxAge needs the time of every event. Pass { time: Date.now() }, or your own.");
  }
}
