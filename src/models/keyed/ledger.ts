import { BOUNDED, COUNT, checkNumber, NON_NEGATIVE, type Range } from "../../core/check.js";
import { InputError } from "../../core/errors.js";
import { checkLabel, type Label } from "../../core/labels.js";
import { Pending } from "../../core/pending.js";
import type { Snapshot, State } from "../../core/state.js";
import { CAPACITY } from "./models.js";
import { Queue } from "./queue.js";

/** What has become of the IDs that a join has seen. */
export type JoinCounts = {
  /** Labels that met their row. */
  learned: number;
  /** Labels for an ID that was never predicted, or so long ago that it is forgotten. */
  unknown: number;
  /** Predictions and labels for an ID that already had one. */
  repeated: number;
  /** Labels that came after their row was dropped. */
  expired: number;
  /** Rows that left without a label, as too old or too many, and were not learned. */
  dropped: number;
  /** With a `defaultLabel`, the rows that were learned with it. */
  defaulted?: number;
};

/** Why a label taught nothing. */
export type Miss = "unknown" | "repeated" | "expired";

export type Limits = { readonly maxWaiting: number; readonly maxAge: number };

const AGE: Range = { holds: (value) => value >= 0, words: "a number, 0 or more" };

export function checkLimits(maxWaiting: unknown, maxAge: unknown): Limits {
  return { maxWaiting: checkNumber("maxWaiting", maxWaiting, CAPACITY), maxAge: checkNumber("maxAge", maxAge, AGE) };
}

export function zeroCounts(): JoinCounts {
  return { learned: 0, unknown: 0, repeated: 0, expired: 0, dropped: 0 };
}

export function restoreCounts(state: State): JoinCounts {
  const counts = zeroCounts();
  for (const name of Object.keys(counts) as (keyof JoinCounts)[]) counts[name] = state.number(name, COUNT);
  if (state.has("defaulted")) counts.defaulted = state.number("defaulted", COUNT);
  return counts;
}

/** A label that has come, with its sample weight. */
export type Outcome = { readonly y: Label; readonly weight: number };

/**
 * Learning a label when it comes, and the default label only when time runs out, would put each click ahead of the
 * views that had none. So under this rule every row is learned when its time runs out, in the order of the rows.
 */
export interface DefaultRule {
  readonly label: Label;
  /** Teaches the model a row. If it throws an `InputError`, the row is dropped. */
  learn(pending: Pending, y: Label, weight: number): void;
}

/** One ID: a row that waits, or what a label would now be told. Entries save one by one, for Kafka's sake. */
export class JoinEntry {
  static readonly kind = "JoinEntry";

  constructor(
    readonly id: string,
    /** Its place among the entries that wait, or among those that do not. */
    readonly order: number,
    /** When it began to wait, or stopped. */
    readonly time: number,
    readonly holds: Pending | "repeated" | "expired",
    /** The label of a row that waits on under a `DefaultRule`. */
    readonly outcome?: Outcome,
  ) {}

  snapshot(): Snapshot {
    const { id, order, time, holds, outcome } = this;
    return { kind: JoinEntry.kind, state: { id, order, time, holds, outcome } };
  }

  static restore(state: State): JoinEntry {
    const raw = state.raw("holds");
    const holds = raw === "repeated" || raw === "expired" ? raw : state.child("holds", Pending);
    const outcome = state.has("outcome") ? restoreOutcome(state.part("outcome")) : undefined;
    return new JoinEntry(
      state.string("id"),
      state.number("order", COUNT),
      state.number("time", BOUNDED),
      holds,
      outcome,
    );
  }
}

function restoreOutcome(state: State): Outcome {
  checkLabel(state.raw("y"));
  return { y: state.raw("y") as Label, weight: state.number("weight", NON_NEGATIVE) };
}

/**
 * The rows that wait for a label, and the IDs that lately stopped waiting, each within the limits. Only the times
 * that it is given move it, never a clock, so the same events always give the same result.
 */
export class Ledger {
  private readonly waiting: Queue<JoinEntry> = new Queue();
  private readonly closed: Queue<JoinEntry> = new Queue();

  constructor(
    readonly limits: Limits,
    readonly counts: JoinCounts,
    /** Hears of each ID whose entry is made, replaced or forgotten. `before` is the entry that it had. */
    private readonly changed?: (id: string, before: JoinEntry | undefined) => void,
    private readonly rule?: DefaultRule,
  ) {}

  get waitingCount(): number {
    return this.waiting.size;
  }

  entry(id: string): JoinEntry | undefined {
    return this.waiting.get(id) ?? this.closed.get(id);
  }

  entries(): JoinEntry[] {
    return [...this.waiting.items(), ...this.closed.items()];
  }

  /** Fills an empty ledger with saved entries, given in any order. */
  adopt(entries: JoinEntry[]): void {
    for (const entry of entries.sort((a, b) => a.order - b.order)) this.queueFor(entry.holds).push(entry);
  }

  /** Lets a row wait, unless its ID has been seen: a resent event must not be learned twice. */
  admit(id: string, pending: Pending, time: number): void {
    this.trim(time);
    if (this.entry(id) !== undefined) {
      this.counts.repeated++;
      return;
    }
    this.changed?.(id, undefined);
    // Pushing out an older row would give the default to one whose label may yet come. Leaving out the new one has no bias.
    const full =
      this.rule && this.limits.maxAge < Number.POSITIVE_INFINITY && this.waiting.size >= this.limits.maxWaiting;
    if (full) this.counts.dropped++;
    this.add(id, time, full ? "expired" : pending);
    this.trim(time);
  }

  /** Hands an ID's row to `learn`, or says why there is none. If `learn` throws, nothing has changed. */
  settle(id: string, time: number, learn: (pending: Pending) => void): Pending | Miss {
    const entry = this.entry(id);
    let result: Pending | Miss = entry?.holds ?? "unknown";
    if (entry?.holds instanceof Pending) {
      if (this.tooOld(entry, time)) {
        result = "expired";
        this.drop(entry, time);
      } else {
        learn(entry.holds);
        this.close(entry, time, "repeated");
      }
    }
    this.counts[result instanceof Pending ? "learned" : result]++;
    this.trim(time);
    return result;
  }

  /** `settle` under a `DefaultRule`: keeps a valid label with its row, until the row's time runs out. */
  hold(id: string, time: number, outcome: Outcome): Pending | Miss {
    const entry = this.entry(id);
    let result: Pending | Miss = entry?.holds ?? "unknown";
    if (entry?.holds instanceof Pending) {
      if (entry.outcome) result = "repeated";
      else if (this.tooOld(entry, time)) result = "expired";
      else {
        this.changed?.(id, entry);
        this.waiting.replace(new JoinEntry(id, entry.order, entry.time, entry.holds, outcome));
      }
    }
    this.counts[result instanceof Pending ? "learned" : result]++;
    this.trim(time);
    return result;
  }

  /** Lets go of the rows and IDs that are too old at `time`, or too many. */
  trim(time: number): void {
    for (let entry = this.surplus(this.waiting, time); entry; entry = this.surplus(this.waiting, time)) {
      if (this.rule) this.mature(entry, time, this.rule);
      else this.drop(entry, time);
    }
    for (let entry = this.surplus(this.closed, time); entry; entry = this.surplus(this.closed, time)) {
      this.changed?.(entry.id, entry);
      this.closed.delete(entry.id);
    }
  }

  private mature(entry: JoinEntry, time: number, rule: DefaultRule): void {
    const { outcome } = entry;
    this.close(entry, time, outcome ? "repeated" : "expired");
    try {
      rule.learn(entry.holds as Pending, outcome?.y ?? rule.label, outcome?.weight ?? 1);
      if (outcome === undefined) this.counts.defaulted = (this.counts.defaulted ?? 0) + 1;
    } catch (error) {
      // The event that moved the clock is not at fault.
      if (!(error instanceof InputError)) throw error;
      this.counts.dropped++;
    }
  }

  private drop(entry: JoinEntry, time: number): void {
    this.counts.dropped++;
    this.close(entry, time, "expired");
  }

  private queueFor(holds: JoinEntry["holds"]): Queue<JoinEntry> {
    return holds instanceof Pending ? this.waiting : this.closed;
  }

  private add(id: string, time: number, holds: JoinEntry["holds"]): void {
    const queue = this.queueFor(holds);
    queue.push(new JoinEntry(id, (queue.newest?.order ?? -1) + 1, time, holds));
  }

  private close(entry: JoinEntry, time: number, holds: "repeated" | "expired"): void {
    this.changed?.(entry.id, entry);
    this.waiting.delete(entry.id);
    this.add(entry.id, time, holds);
  }

  private surplus(queue: Queue<JoinEntry>, time: number): JoinEntry | undefined {
    const { oldest } = queue;
    return oldest && (queue.size > this.limits.maxWaiting || this.tooOld(oldest, time)) ? oldest : undefined;
  }

  private tooOld(entry: JoinEntry, time: number): boolean {
    return time - entry.time > this.limits.maxAge;
  }
}
