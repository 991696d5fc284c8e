import { COUNT, checkNumber, checkWeight, type Range } from "../../core/check.js";
import { InputError } from "../../core/errors.js";
import type { Label } from "../../core/labels.js";
import type { Pending } from "../../core/pending.js";
import { setting } from "../../core/phrase.js";
import type { Saveable, State } from "../../core/state.js";
import { type Ending, JoinEntry, type Outcome } from "./entry.js";
import { CAPACITY } from "./models.js";
import { LinkedQueue, type Queue } from "./queue.js";

/** What has become of the IDs that a join has seen. */
export type JoinCounts = {
  /** Labels that met their row. */
  learned: number;
  /** Labels for an ID that was never predicted, or so long ago that it is forgotten. */
  unknown: number;
  /** Predictions and labels for an ID that already had one. */
  repeated: number;
  /** Labels whose row had left, or was not kept. */
  expired: number;
  /** Rows that left without a label, as too old or too many, and were not learned. */
  dropped: number;
  /** With a `defaultLabel`, the rows that were learned with it. */
  defaulted?: number;
};

/** Why a label taught nothing. */
export type Miss = "unknown" | Ending;

export type Limits = { readonly maxWaiting: number; readonly maxAge: number };

/** Enough for 10,000 rows a day whose labels take three months. */
export const MAX_WAITING = 1_000_000;

const AGE: Range = { holds: (value) => value >= 0, words: "a number, 0 or more" };

/** A stream that has brought `BUSY` rows within `maxAge` is not expected to fall silent for `LEAP` times as long. */
const BUSY = 10;
const LEAP = 100;

export function checkLimits(maxWaiting: unknown, maxAge: unknown): Limits {
  return {
    maxWaiting: checkNumber(setting("maxWaiting"), maxWaiting, CAPACITY),
    maxAge: checkNumber(setting("maxAge"), maxAge, AGE),
  };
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

export interface Queues<Held extends Saveable> {
  readonly waiting: Queue<JoinEntry<Held>>;
  /** The IDs that lately stopped waiting. */
  readonly closed: Queue<JoinEntry<Held>>;
}

export interface LedgerOptions<Held extends Saveable> {
  readonly limits: Limits;
  readonly counts: JoinCounts;
  /**
   * Learning a label when it comes, and the default label only when time runs out, would put each click ahead of the
   * views that had none. So with a default label every row is learned when its time runs out, in the order of the rows.
   */
  readonly defaultLabel: Label | undefined;
  /** Refuses labels that the model could not learn. */
  checkLabels(labels: readonly Label[]): void;
  /** Teaches the model a row, or throws and changes nothing. */
  learn(held: Held, outcome: Outcome, id: string): void;
  /** Hears of each ID whose entry is made, replaced or forgotten, and whether it had one before. */
  changed?(id: string, existed: boolean): void;
  /** Where the entries live. In memory by default. */
  readonly queues?: Queues<Held>;
}

/**
 * The join of rows and their late labels: the rows that wait, and the IDs that lately stopped waiting, each within the
 * limits. Only the times that it is given move it, never a clock, so the same events always give the same result.
 *
 * A row takes two calls: `catchUp`, then the caller's prediction, then `admit`, or `markLearned` if
 * the caller has learned it.
 */
export class Ledger<Held extends Saveable = Pending> {
  readonly limits: Limits;
  readonly counts: JoinCounts;
  private readonly waiting: Queue<JoinEntry<Held>>;
  private readonly closed: Queue<JoinEntry<Held>>;

  constructor(private readonly options: LedgerOptions<Held>) {
    this.limits = options.limits;
    this.counts = options.counts;
    this.waiting = options.queues?.waiting ?? new LinkedQueue();
    this.closed = options.queues?.closed ?? new LinkedQueue();
  }

  get waitingCount(): number {
    return this.waiting.size;
  }

  /** Whether a row under this ID would be left out, as the ledger is full. */
  wouldDrop(id: string): boolean {
    return this.isClosedToRows && (this.entry(id)?.holds ?? "dropped") === "dropped";
  }

  /** What `label` would say of an ID whose row has been learned or still may be. Of any other ID, nothing. */
  claim(id: string, time: number): "learned" | Ending | undefined {
    const entry = this.entry(id);
    if (entry === undefined) return undefined;
    if (entry.outcome || entry.holds === "repeated") return "repeated";
    if (entry.waits && !this.tooOld(entry, time)) return "learned";
    return this.hasDefault && entry.holds !== "dropped" ? "expired" : undefined;
  }

  entry(id: string): JoinEntry<Held> | undefined {
    return this.waiting.get(id) ?? this.closed.get(id);
  }

  /** Fills an empty ledger with saved entries, given in any order. */
  adopt(entries: JoinEntry<Held>[]): void {
    for (const entry of entries.sort((a, b) => a.order - b.order)) this.queueFor(entry.holds).push(entry);
    if (this.hasDefault) return;
    // Labels that were held under a default label would be lost without one. They were counted when they came.
    for (const entry of entries) {
      if (entry.outcome === undefined) continue;
      this.options.learn(entry.holds as Held, entry.outcome, entry.id);
      this.close(entry, entry.time, "repeated");
    }
  }

  /** With a default label, learns the rows that are due before a prediction, though not if `check` refuses its row. */
  catchUp(time: number, check: () => void): void {
    if (!this.hasDefault) return;
    check();
    this.tick(time);
  }

  /**
   * Lets a row wait, unless its ID has been seen: a resent event must not be learned twice. Gives the ID of a row that
   * was dropped for want of room, which may be this one.
   */
  admit(id: string, held: Held, time: number): string | undefined {
    if (!this.hasDefault) this.tick(time);
    const known = this.entry(id);
    if (known !== undefined) {
      this.counts.repeated++;
      return known.holds === "dropped" ? id : undefined;
    }
    this.options.changed?.(id, false);
    const isLeftOut = this.isClosedToRows;
    if (isLeftOut) this.counts.dropped++;
    this.add(id, time, isLeftOut ? "dropped" : held);
    const pushedOut = this.makeRoom(time);
    return isLeftOut ? id : pushedOut;
  }

  /**
   * Gives a label to the row that waits under an ID, and returns that row, or says why there is none. The row is learned
   * at once or, with a default label, when its time runs out. If the model refuses the label, nothing has changed.
   */
  label(id: string, time: number, outcome: Outcome): Held | Miss {
    const { defaultLabel, checkLabels, learn } = this.options;
    if (defaultLabel !== undefined) {
      checkLabels([defaultLabel, outcome.y]);
      checkWeight(outcome.weight);
    }
    const entry = this.entry(id);
    let result: Held | Miss = entry?.holds ?? "unknown";
    if (entry?.waits) {
      if (entry.outcome) result = "repeated";
      else if (this.tooOld(entry, time)) result = "expired";
      else if (defaultLabel !== undefined) this.replace(entry, outcome, entry.disputed);
      else {
        learn(entry.holds as Held, outcome, id);
        this.close(entry, time, "repeated");
      }
    }
    if (typeof result !== "string") this.counts.learned++;
    else this.counts[result === "dropped" ? "expired" : result]++;
    this.tick(time);
    return result;
  }

  /** Notes that a row came with its label and has been learned, so that no later event of its ID teaches again. */
  markLearned(id: string, time: number): void {
    if (!this.hasDefault) this.tick(time);
    // An earlier row of this ID, which `claim` has given up.
    const known = this.entry(id);
    if (known?.waits) this.counts.dropped++;
    if (known) this.remove(known);
    else this.options.changed?.(id, false);
    this.add(id, time, "repeated");
    this.makeRoom(time);
  }

  /** Whether `advance` has something to do. */
  isDue(time: number): boolean {
    return [this.waiting, this.closed].some(
      ({ oldest }) => oldest !== undefined && Math.abs(time - oldest.time) > this.limits.maxAge,
    );
  }

  /** Moves the clock to a time that is taken on trust. Lets go of at most `most` entries, and says how many. */
  advance(time: number, most: number = Number.POSITIVE_INFINITY): number {
    const rows = this.age(this.waiting, time, true, most);
    const count = rows + this.age(this.closed, time, true, most - rows);
    this.makeRoom(time);
    return count;
  }

  private get hasDefault(): boolean {
    return this.options.defaultLabel !== undefined;
  }

  /** Pushing out an older row would give the default to one whose label may yet come. Leaving out the new one has no bias. */
  private get isClosedToRows(): boolean {
    const { maxAge, maxWaiting } = this.limits;
    return this.hasDefault && maxAge < Number.POSITIVE_INFINITY && this.waiting.size >= maxWaiting;
  }

  /** Moves the clock to an event's time. Call it once for each event, as a second call would be a second witness. */
  private tick(time: number): void {
    this.age(this.waiting, time, false);
    this.age(this.closed, time, false);
    this.makeRoom(time);
  }

  /**
   * Lets go of the entries that are too old. When a time is far from the oldest entry's, either may be a mistake, such
   * as milliseconds among seconds. A wrong time in the event would end every row's wait, and one in the entry would hold
   * up all behind it. So nothing happens until the next event says the same. Then the leap is believed, or the entry
   * from the future starts its wait again.
   */
  private age(queue: Queue<JoinEntry<Held>>, time: number, isTrusted: boolean, most = Infinity): number {
    const first = queue.oldest;
    if (first === undefined) return 0;
    const { maxAge } = this.limits;
    const isAhead = first.time - time > maxAge;
    const disputes = isAhead || (!isTrusted && queue.size >= BUSY && time - first.time > LEAP * maxAge);
    if (disputes !== Boolean(first.disputed)) {
      this.replace(first, first.outcome, disputes || undefined);
      if (disputes) return 0;
    } else if (isAhead) {
      this.remove(first);
      this.add(first.id, time, first.holds, first.outcome);
    }
    let count = 0;
    for (let entry = queue.oldest; entry && count < most && this.tooOld(entry, time); entry = queue.oldest) {
      this.release(entry, time, "expired");
      count++;
    }
    return count;
  }

  /** Lets go of the entries that are too many. Gives the ID of a row that this has dropped. */
  private makeRoom(time: number): string | undefined {
    const { waiting, closed, limits } = this;
    let dropped: string | undefined;
    while (waiting.size > limits.maxWaiting) {
      const entry = waiting.oldest as JoinEntry<Held>;
      this.release(entry, time, "dropped");
      if (!this.hasDefault) dropped = entry.id;
    }
    while (closed.size > limits.maxWaiting) this.remove(closed.oldest as JoinEntry<Held>);
    return dropped;
  }

  private release(entry: JoinEntry<Held>, time: number, ending: Ending): void {
    const { defaultLabel, learn } = this.options;
    const { holds, outcome, id } = entry;
    if (typeof holds === "string") {
      this.remove(entry);
    } else if (defaultLabel === undefined) {
      this.counts.dropped++;
      this.close(entry, time, ending);
    } else {
      this.close(entry, time, outcome ? "repeated" : "expired");
      try {
        learn(holds, outcome ?? { y: defaultLabel, weight: 1 }, id);
        if (outcome === undefined) this.counts.defaulted = (this.counts.defaulted ?? 0) + 1;
      } catch (error) {
        // The event that moved the clock is not at fault.
        if (!(error instanceof InputError)) throw error;
        this.counts.dropped++;
      }
    }
  }

  private queueFor(holds: Held | Ending): Queue<JoinEntry<Held>> {
    return typeof holds === "string" ? this.closed : this.waiting;
  }

  private add(id: string, time: number, holds: Held | Ending, outcome?: Outcome): void {
    const queue = this.queueFor(holds);
    queue.push(new JoinEntry(id, queue.nextOrder, time, holds, outcome));
  }

  private replace({ id, order, time, holds }: JoinEntry<Held>, outcome: Outcome | undefined, disputed?: true): void {
    this.options.changed?.(id, true);
    this.queueFor(holds).replace(new JoinEntry(id, order, time, holds, outcome, disputed));
  }

  private remove({ id, holds }: JoinEntry<Held>): void {
    this.options.changed?.(id, true);
    this.queueFor(holds).delete(id);
  }

  private close(entry: JoinEntry<Held>, time: number, ending: Ending): void {
    this.remove(entry);
    this.add(entry.id, time, ending);
  }

  private tooOld(entry: JoinEntry<Held>, time: number): boolean {
    return time - entry.time > this.limits.maxAge;
  }
}
