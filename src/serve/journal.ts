import { withThousands } from "../core/words.js";
import { type Database, isDatabaseError } from "./database.js";
import { failure, type Reply } from "./replies.js";
import type { ServiceState } from "./state.js";

/** A body of `POST /events`, parsed and as it came. */
export interface Posted {
  readonly value: unknown;
  readonly text: string;
}

interface Waiter extends Posted {
  readonly events: number;
  reply(reply: Reply): void;
}

/** The most that may wait for a commit. */
export const QUEUE_EVENTS = 65_536;
export const QUEUE_BYTES = 32 * 2 ** 20;
/** About the most events of one commit, and the entries that expire in one. Other routes are served in between. */
const GROUP = 2000;
/**
 * A checkpoint is due after so many changes, unless saving the models would then take over a fifth of the time. It is
 * made regardless at the greater limits, which bound the memory and the work of a restart.
 */
const USUAL_CHANGES = 4000;
const MOST_CHANGES = 50_000;
const MOST_BYTES = 32 * 2 ** 20;
const TICK_MS = 1000;

const BUSY = failure(
  503,
  "queue-full",
  `Over ${withThousands(QUEUE_EVENTS)} events, or 32 MiB, are waiting. Send this again.`,
);
const CLOSED = failure(503, "closing", "The service is stopping. Send this again when it is back.");

/** Leads a state from the last checkpoint through the journal, and writes nothing. Says how many lines that took. */
export function replay(database: Database, state: ServiceState): number {
  let lines = 0;
  for (const [time, requests] of database.scan<[number, string | null]>("journal", "time, requests")) {
    lines++;
    if (requests === null) state.advance(time, GROUP);
    else for (const value of JSON.parse(requests)) state.take(value, undefined, time);
  }
  return lines;
}

/**
 * Makes a `ServiceState` durable. Requests go to the journal first, many in one commit, and only then are they taken and
 * answered. So a failed write has changed nothing, and after a crash the journal leads from the last checkpoint to the
 * very state that was lost.
 */
export class Journal {
  /** Why writes are being refused. */
  fault: string | undefined = undefined;
  private queue: Waiter[] = [];
  private queuedEvents = 0;
  private queuedBytes = 0;
  /** What has happened since the last checkpoint. */
  private changes = 0;
  private bytes = 0;
  /** When the last checkpoint ended and the last request came, and how long the models took to save. */
  private savedAt = 0;
  private busyAt = 0;
  private savingMs = 0;
  /** Whether the write-ahead log may hold copies of deleted rows. */
  private isLogUsed = false;
  /** False once memory may differ from what the journal leads to, which only a restart cures. */
  private isSound = true;
  private timer: NodeJS.Timeout | undefined = undefined;
  private isClosed = false;

  constructor(
    private readonly database: Database,
    readonly state: ServiceState,
    private readonly log: (message: string) => void,
  ) {
    this.changes = replay(database, state);
  }

  /** Catches up with the time that passed while no server ran, and from then on follows the clock. */
  start(): void {
    this.checkpoint();
    while (this.expire());
    this.timer = setInterval(() => this.tick(), TICK_MS).unref();
  }

  /** Calls `reply` once the request is on disk and has been taken. */
  submit({ value, text }: Posted, reply: (reply: Reply) => void): void {
    const events = Array.isArray(value) ? Math.max(value.length, 1) : 1;
    if (this.isClosed || this.queuedEvents + events > QUEUE_EVENTS || this.queuedBytes + text.length > QUEUE_BYTES) {
      reply(this.isClosed ? CLOSED : BUSY);
      return;
    }
    this.queuedEvents += events;
    this.queuedBytes += text.length;
    if (this.queue.push({ value, text, events, reply }) === 1) setImmediate(() => this.commit());
  }

  /** Brings the other tables up to date, and empties the journal. False if that could not be written. */
  checkpoint(): boolean {
    const { database, state } = this;
    const isWritten = this.writing(() =>
      database.transaction(() => {
        const start = performance.now();
        state.writeModels();
        this.savingMs = performance.now() - start;
        state.writeRows(Date.now());
        database.exec("DELETE FROM journal");
      }),
    );
    if (!isWritten) return false;
    state.settle();
    [this.changes, this.bytes, this.savedAt] = [0, 0, performance.now()];
    if (this.fault !== undefined) this.log("The folder takes writes again.");
    this.fault = undefined;
    return true;
  }

  /** Answers what is queued, and leaves the journal empty if the disk allows. */
  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
    while (this.queue.length > 0) this.commit();
    if (this.checkpoint()) this.emptyLog();
  }

  private commit(): void {
    const { queue, state } = this;
    let [count, events] = [0, 0];
    while (count < queue.length && events < GROUP) events += queue[count++].events;
    if (count === 0) return;
    const group = queue.splice(0, count);
    if (queue.length > 0) setImmediate(() => this.commit());
    const requests = `[${group.map(({ text }) => text).join()}]`;
    this.queuedEvents -= events;
    this.queuedBytes -= requests.length - count - 1;
    this.busyAt = performance.now();
    const bodies = group.map(({ value }) => value);
    const replies = this.record(requests, (time) =>
      state.newIds.during(bodies, () => group.map(({ value, text }) => state.take(value, text, time))),
    );
    for (const [i, { value, reply }] of group.entries()) {
      reply(replies?.[i] ?? state.peek(value) ?? failure(503, "cannot-write", this.fault as string));
    }
    if (replies) this.changed(events, requests.length);
  }

  /** Lets some rows and IDs expire. True if more may be due. */
  private expire(): boolean {
    if (!this.state.processor.isDue(Date.now())) return false;
    const count = this.record(null, (time) => this.state.advance(time, GROUP));
    if (count !== undefined) this.changed(count + 1, 0);
    return count === GROUP;
  }

  /** Writes a line of the journal, and then does what it says. */
  private record<Result>(requests: string | null, act: (time: number) => Result): Result | undefined {
    const { database } = this;
    const time = Date.now();
    const write = (): void => database.run("INSERT INTO journal (time, requests) VALUES (?, ?)", time, requests);
    if (this.fault !== undefined || !this.writing(write)) return undefined;
    try {
      // One transaction for all its reads spares each a lock.
      return database.transaction(() => act(time));
    } catch (error) {
      this.isSound = false;
      this.fail(`The service has failed, and must be restarted: ${error}`);
      return undefined;
    }
  }

  private changed(count: number, bytes: number): void {
    this.changes += count;
    this.bytes += bytes;
    const isCheap = performance.now() - this.savedAt >= 4 * this.savingMs;
    const isDue = this.changes >= (isCheap ? USUAL_CHANGES : MOST_CHANGES) || this.bytes >= MOST_BYTES;
    if (isDue) this.checkpoint();
  }

  private tick(): void {
    if (this.isClosed || !this.isSound) return;
    const now = performance.now();
    const hasMore = this.expire();
    const isStale = this.changes > 0 || this.fault !== undefined || this.state.archive.isOverdue(Date.now());
    if (isStale && now - this.savedAt >= Math.max(TICK_MS / 2, 20 * this.savingMs)) this.checkpoint();
    else if (!isStale && this.isLogUsed && now - this.busyAt > TICK_MS) this.emptyLog();
    if (hasMore) setImmediate(() => this.tick());
  }

  private emptyLog(): void {
    this.writing(() => this.database.exec("PRAGMA wal_checkpoint(TRUNCATE)"));
    this.isLogUsed = false;
  }

  /** Whether `write` succeeded. If not, writes are refused until a checkpoint succeeds, which each tick tries. */
  private writing(write: () => void): boolean {
    if (!this.isSound) return false;
    this.isLogUsed = true;
    try {
      write();
      return true;
    } catch (error) {
      const advice = isDatabaseError(error) ? " If the disk is full, free some space." : "";
      this.fail(`The folder cannot be written, so events are refused: ${(error as Error).message}.${advice}`);
      return false;
    }
  }

  private fail(message: string): void {
    if (this.fault === undefined) this.log(message);
    this.fault = message;
  }
}
