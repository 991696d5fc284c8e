import { BOUNDED, checkNumber, checkOptions, refuse } from "../../core/check.js";
import { InputError, located } from "../../core/errors.js";
import type { Label } from "../../core/labels.js";
import type { Model } from "../../core/model.js";
import type { Pending } from "../../core/pending.js";
import type { Saveable, Snapshot, State } from "../../core/state.js";
import { JoinEntry } from "./entry.js";
import { checkRow, isJoinable, type Joinable } from "./joinable.js";
import { type Key, keyText } from "./key.js";
import { checkLimits, type JoinCounts, Ledger, MAX_WAITING, type Miss, restoreCounts, zeroCounts } from "./ledger.js";
import { LinkedQueue } from "./queue.js";

export interface LabelJoinOptions<Inner extends Joinable> {
  /** A classifier, a regressor or a `TableModel`. */
  readonly model: Inner;
  /** The most rows that wait. 1,000,000 by default, or 100,000 with a `defaultLabel` and no `maxAge`. */
  readonly maxWaiting?: number;
  /** How long a row waits, in the unit of the `time` that every call must then give. No limit by default. */
  readonly maxAge?: number;
  /**
   * The label of a row that gets none in time, such as `false` for a view without a click. Every row is then learned
   * when its time runs out, in the order of the rows, so that labels which come early get no head start.
   */
  readonly defaultLabel?: LabelOf<Inner>;
}

/** What became of a label. One that met its row is "learned", and comes with the prediction that it judges. */
export type Joined<Prediction extends Pending = Pending> =
  | { readonly status: "learned"; readonly pending: Prediction }
  | { readonly status: Miss; readonly pending?: undefined };

/** What a full join did about a new row. */
export interface Admission {
  /** False if there was no room for this row, so that its label will teach nothing. */
  readonly kept: boolean;
  /** The ID of the older row that was dropped to make room for this one. */
  readonly displaced: string | undefined;
}

type PendingOf<Inner extends Joinable> = ReturnType<Inner["predictPending"]>;
type LabelOf<Inner extends Joinable> = Parameters<Inner["learnPending"]>[1];

/** Where the count of rows is the only clock, it is also how far the model lags. */
const WAIT_IN_ROWS = 100_000;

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
export class LabelJoin<Inner extends Joinable = Model> implements Saveable {
  static readonly kind = "LabelJoin";
  readonly model: Inner;
  readonly defaultLabel: Label | undefined;
  private readonly ledger: Ledger;
  private readonly queues = { waiting: new LinkedQueue<JoinEntry>(), closed: new LinkedQueue<JoinEntry>() };

  constructor(options: LabelJoinOptions<Inner>) {
    checkOptions("LabelJoin", options, ["model", "maxWaiting", "maxAge", "defaultLabel"]);
    const { model, maxAge = Number.POSITIVE_INFINITY, defaultLabel } = options;
    const waitsInRows = defaultLabel !== undefined && maxAge === Number.POSITIVE_INFINITY;
    const { maxWaiting = waitsInRows ? WAIT_IN_ROWS : MAX_WAITING } = options;
    this.model = isJoinable(model) ? model : refuse("model", model, "a classifier or a regressor, or a TableModel");
    this.defaultLabel = defaultLabel;
    try {
      if (defaultLabel !== undefined) model.checkLabels([defaultLabel]);
    } catch (error) {
      throw located(error, "defaultLabel");
    }
    this.ledger = new Ledger({
      limits: checkLimits(maxWaiting, maxAge),
      counts: defaultLabel === undefined ? zeroCounts() : { ...zeroCounts(), defaulted: 0 },
      defaultLabel,
      queues: this.queues,
      checkLabels: (labels) => model.checkLabels(labels),
      learn: (pending, { y, weight }) => model.learnPending(pending, y as never, weight),
    });
  }

  /** How many rows wait for a label or, with a `defaultLabel`, for their time. */
  get waiting(): number {
    return this.ledger.waitingCount;
  }

  get counts(): JoinCounts {
    return { ...this.ledger.counts };
  }

  /** Predicts a row, and keeps a copy for its label. Under a repeated ID it predicts, but keeps the first row. */
  predict(
    id: Key,
    x: Parameters<Inner["predictPending"]>[0],
    options: { readonly time?: number } = {},
  ): PendingOf<Inner> & Admission {
    const text = keyText("The ID", id);
    const time = this.checkTime(checkOptions("predict", options, ["time"]).time);
    this.ledger.catchUp(time, () => checkRow(this.model, x));
    const pending = this.model.predictPending(x as never);
    const dropped = this.ledger.admit(text, pending, time);
    // They are facts of this call and not of the row, so they are not among its saved or listed fields.
    return Object.defineProperties(pending, {
      kept: { value: dropped !== text },
      displaced: { value: dropped === text ? undefined : dropped },
    }) as PendingOf<Inner> & Admission;
  }

  /**
   * Learns the row that waits under an ID: at once or, with a `defaultLabel`, when its time runs out.
   * If the model refuses the label, the row waits on.
   */
  label(
    id: Key,
    y: LabelOf<Inner>,
    options: { readonly time?: number; readonly weight?: number } = {},
  ): Joined<PendingOf<Inner>> {
    const { time, weight = 1 } = checkOptions("label", options, ["time", "weight"]);
    const result = this.ledger.label(keyText("The ID", id), this.checkTime(time), { y, weight });
    return typeof result === "string" ? { status: result } : { status: "learned", pending: result as PendingOf<Inner> };
  }

  /** Moves the clock without an event, so that the rows whose time has run out are learned or dropped. */
  advance(time: number): void {
    this.ledger.advance(checkNumber("time", time, BOUNDED));
  }

  /** A few words for a log. `save` writes the state. */
  toJSON(): object {
    return { kind: LabelJoin.kind, model: this.model, waiting: this.waiting, counts: this.counts };
  }

  snapshot(): Snapshot {
    const { model, ledger, defaultLabel, queues } = this;
    const entries = [...queues.waiting.items(), ...queues.closed.items()];
    return {
      kind: LabelJoin.kind,
      state: { model, ...ledger.limits, defaultLabel, counts: ledger.counts, entries },
    };
  }

  static restore(state: State): LabelJoin {
    const model = state.child<Model>("model");
    state.expect("model", isJoinable(model), "a classifier, a regressor or a TableModel");
    const defaultLabel = state.has("defaultLabel") ? (state.raw("defaultLabel") as Label) : undefined;
    const join = new LabelJoin({
      model,
      defaultLabel,
      maxWaiting: state.number("maxWaiting"),
      maxAge: state.number("maxAge"),
    });
    const entries = state.children<JoinEntry>("entries", JoinEntry);
    state.expect("entries", new Set(entries.map(({ id }) => id)).size === entries.length, "free of repeated IDs");
    join.ledger.adopt(entries);
    Object.assign(join.ledger.counts, restoreCounts(state.part("counts")));
    return join;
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
