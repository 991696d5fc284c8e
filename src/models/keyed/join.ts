import { BOUNDED, checkNumber, checkOptions, checkWeight, refuse } from "../../core/check.js";
import { InputError, located } from "../../core/errors.js";
import type { Label } from "../../core/labels.js";
import { checkerOf, Model } from "../../core/model.js";
import type { Pending } from "../../core/pending.js";
import { type RawRow, withRow } from "../../core/row.js";
import type { Saveable, Snapshot, State } from "../../core/state.js";
import { type Key, keyText } from "./key.js";
import {
  checkLimits,
  type DefaultRule,
  type JoinCounts,
  JoinEntry,
  Ledger,
  type Miss,
  restoreCounts,
  zeroCounts,
} from "./ledger.js";

export interface LabelJoinOptions<Inner extends Model> {
  readonly model: Inner;
  /** With more rows than this waiting, the oldest is dropped. 100,000 by default. */
  readonly maxWaiting?: number;
  /** How long a row waits, in the unit of the `time` that every call must then give. No limit by default. */
  readonly maxAge?: number;
  /**
   * The label of a row that gets none in time, such as `false` for a view without a click. Every row is then learned
   * when its time runs out, in the order of the rows, so that labels which come early get no head start.
   */
  readonly defaultLabel?: Parameters<Inner["learnOne"]>[1];
}

/** What became of a label. One that met its row is "learned", and comes with the prediction that it judges. */
export type Joined<Prediction extends Pending = Pending> =
  | { readonly status: "learned"; readonly pending: Prediction }
  | { readonly status: Miss; readonly pending?: undefined };

type PendingOf<Inner extends Model> = Pending<ReturnType<Inner["predictOne"]>>;

function defaultRule(model: Model, label: Label): DefaultRule {
  try {
    model.checkLabels([label]);
  } catch (error) {
    throw located(error, "defaultLabel");
  }
  return { label, learn: (pending, y, weight) => model.learnPending(pending, y, weight) };
}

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
  readonly defaultLabel: Label | undefined;
  private readonly ledger: Ledger;

  constructor(options: LabelJoinOptions<Inner>) {
    checkOptions("LabelJoin", options, ["model", "maxWaiting", "maxAge", "defaultLabel"]);
    const { model, maxWaiting = 100_000, maxAge = Number.POSITIVE_INFINITY, defaultLabel } = options;
    this.model = model instanceof Model ? model : refuse("model", model, "a classifier or a regressor");
    this.defaultLabel = defaultLabel;
    const rule = defaultLabel === undefined ? undefined : defaultRule(model, defaultLabel);
    const counts = rule ? { ...zeroCounts(), defaulted: 0 } : zeroCounts();
    this.ledger = new Ledger(checkLimits(maxWaiting, maxAge), counts, undefined, rule);
  }

  /** How many rows wait for a label or, with a `defaultLabel`, for their time. */
  get waiting(): number {
    return this.ledger.waitingCount;
  }

  get counts(): JoinCounts {
    return { ...this.ledger.counts };
  }

  /** Predicts a row, and keeps a copy for its label. Under a repeated ID it predicts, but keeps the first row. */
  predict(id: Key, x: RawRow, options: { readonly time?: number } = {}): PendingOf<Inner> {
    const text = keyText("The ID", id);
    const time = this.checkTime(checkOptions("predict", options, ["time"]).time);
    if (this.defaultLabel !== undefined) {
      // The rows that are due are learned first, though not on behalf of a row that is refused.
      withRow(x, (row) => checkerOf(this.model)?.(row, undefined), this.model);
      this.ledger.trim(time);
    }
    const pending = this.model.predictPending(x);
    this.ledger.admit(text, pending, time);
    return pending as PendingOf<Inner>;
  }

  /**
   * Learns the row that waits under an ID: at once or, with a `defaultLabel`, when its time runs out.
   * If the model refuses the label, the row waits on.
   */
  label(
    id: Key,
    y: Parameters<Inner["learnOne"]>[1],
    options: { readonly time?: number; readonly weight?: number } = {},
  ): Joined<PendingOf<Inner>> {
    const { time, weight = 1 } = checkOptions("label", options, ["time", "weight"]);
    const result = this.settle(keyText("The ID", id), this.checkTime(time), y, weight);
    return typeof result === "string" ? { status: result } : { status: "learned", pending: result as PendingOf<Inner> };
  }

  /** Moves the clock without an event, so that the rows whose time has run out are learned or dropped. */
  advance(time: number): void {
    this.ledger.trim(checkNumber("time", time, BOUNDED));
  }

  /** A few words for a log. `save` writes the state. */
  toJSON(): object {
    return { kind: LabelJoin.kind, model: this.model, waiting: this.waiting, counts: this.counts };
  }

  snapshot(): Snapshot {
    const { model, ledger, defaultLabel } = this;
    return {
      kind: LabelJoin.kind,
      state: { model, ...ledger.limits, defaultLabel, counts: ledger.counts, entries: ledger.entries() },
    };
  }

  static restore(state: State): LabelJoin {
    const model = state.child<Model>("model", Model);
    const defaultLabel = state.has("defaultLabel") ? (state.raw("defaultLabel") as Label) : undefined;
    const join = new LabelJoin({
      model,
      defaultLabel,
      maxWaiting: state.number("maxWaiting"),
      maxAge: state.number("maxAge"),
    });
    const entries = state.children("entries", JoinEntry);
    state.expect("entries", new Set(entries.map(({ id }) => id)).size === entries.length, "free of repeated IDs");
    join.ledger.adopt(entries);
    Object.assign(join.ledger.counts, restoreCounts(state.part("counts")));
    return join;
  }

  private settle(id: string, time: number, y: Label, weight: number): Pending | Miss {
    const { model, ledger, defaultLabel } = this;
    if (defaultLabel === undefined) return ledger.settle(id, time, (pending) => model.learnPending(pending, y, weight));
    model.checkLabels([defaultLabel, y]);
    checkWeight(weight);
    return ledger.hold(id, time, { y, weight });
  }

  private checkTime(time: unknown): number {
    if (time !== undefined) return checkNumber("time", time, BOUNDED);
    if (this.ledger.limits.maxAge === Number.POSITIVE_INFINITY) return 0;
    throw new InputError(
      "A join with a maxAge needs the time of every event. Pass { time: Date.now() }, or your own.",
      { code: "missing-time" },
    );
  }
}
