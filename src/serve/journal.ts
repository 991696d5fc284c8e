import { withThousands } from "../core/words.js";
import { Checkpoint } from "./checkpoint.js";
import { CheckpointThread } from "./checkpoint-thread.js";
import { isDatabaseError } from "./connection.js";
import type { Database } from "./database.js";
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
const USUAL_CHANGES = 2000;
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
  for (const [time, requests] of database.journal.scan<[number, string | null]>(
    "journal",
    "time, requests",
    database.line,
  )) {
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
  /** The journal's last line. */
  private line: number;
  /** The checkpoint that has been made and not yet committed, and the thread's work on it. */
  private sealed: Checkpoint | undefined = undefined;
  private flight: Promise<void> | undefined = undefined;
  /** Started once there is traffic enough to need it. */
  private thread: CheckpointThread | undefined = undefined;
  /** What has happened since the last checkpoint was made. */
  private changes = 0;
  private bytes = 0;
  /** When the last checkpoint was made and the last request came, and how long the models took to save. */
  private savedAt = 0;
  private busyAt = 0;
  private savingMs = 0;
  /** Whether the write-ahead logs may hold copies of deleted rows. */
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
    this.line = Math.max(database.line, database.journal.get<[number]>("SELECT max(n) FROM journal")?.[0] ?? 0);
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

  /** Brings the tables up to date on this thread, and empties the journal. False if that could not be written. */
  checkpoint(): boolean {
    if (this.flight !== undefined) return false;
    const write = (): void => {
      this.database.apply((this.sealed ?? this.seal()).statements);
      this.settle();
    };
    // One that could not be written comes first.
    if ((this.sealed !== undefined && !this.writing(write)) || !this.writing(write)) return false;
    if (this.fault !== undefined) this.log("The folder takes writes again.");
    this.fault = undefined;
    return true;
  }

  /** Answers what is queued, and leaves the journal empty if the disk allows. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.timer);
    while (this.queue.length > 0) this.commit();
    await this.flight;
    await this.thread?.close();
    if (this.checkpoint()) this.emptyLogs();
  }

  private seal(): Checkpoint {
    const { state } = this;
    const [checkpoint, start] = [new Checkpoint(this.line), performance.now()];
    state.writeModels(checkpoint);
    this.savingMs = performance.now() - start;
    state.writeRows(checkpoint, Date.now());
    state.seal();
    [this.sealed, this.changes, this.bytes, this.savedAt] = [checkpoint, 0, 0, performance.now()];
    return checkpoint;
  }

  private settle(): void {
    const { line } = this.sealed as Checkpoint;
    this.sealed = undefined;
    this.state.settle();
    this.database.journal.run("DELETE FROM journal WHERE n <= ?", line);
  }

  /** Has the thread write a checkpoint, if it is ready. After a fault, only one on this thread shows that all is well. */
  private startCheckpoint(): void {
    const { thread } = this;
    if (this.flight !== undefined || this.isClosed) return;
    if (!thread?.isReady || this.fault !== undefined) this.checkpoint();
    else {
      this.writing(() => {
        this.flight = this.fly(thread.write(this.seal()));
      });
    }
  }

  private async fly(written: ReturnType<CheckpointThread["write"]>): Promise<void> {
    try {
      const refusal = await written;
      if (refusal) this.cannotWrite(refusal);
      else this.writing(() => this.settle());
    } catch (error) {
      this.breakDown(error);
    }
    this.flight = undefined;
    if (this.fault === undefined) this.changed(0, 0);
    this.commit();
  }

  /** Memory is bounded only if events wait for a checkpoint once the next one has as much to write. */
  private get mustWait(): boolean {
    return this.flight !== undefined && (this.changes >= USUAL_CHANGES || this.bytes >= MOST_BYTES);
  }

  private commit(): void {
    const { queue, state } = this;
    if (this.mustWait && !this.isClosed) return;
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
    if (!this.state.processor.isDue(Date.now()) || this.mustWait) return false;
    const count = this.record(null, (time) => this.state.advance(time, GROUP));
    if (count !== undefined) this.changed(count + 1, 0);
    return count === GROUP;
  }

  /** Writes a line of the journal, and then does what it says. */
  private record<Result>(requests: string | null, act: (time: number) => Result): Result | undefined {
    const { database } = this;
    const time = Date.now();
    const write = (): void =>
      database.journal.run("INSERT INTO journal VALUES (?, ?, ?)", this.line + 1, time, requests);
    if (this.fault !== undefined || !this.writing(write)) return undefined;
    this.line++;
    try {
      // One transaction for all its reads spares each a lock.
      return database.transaction(() => act(time));
    } catch (error) {
      this.breakDown(error);
      return undefined;
    }
  }

  private changed(count: number, bytes: number): void {
    this.changes += count;
    this.bytes += bytes;
    const isCheap = performance.now() - this.savedAt >= 4 * this.savingMs;
    if (this.changes < (isCheap ? USUAL_CHANGES : MOST_CHANGES) && this.bytes < MOST_BYTES) return;
    if (!this.isClosed) this.thread ??= new CheckpointThread(this.database.path);
    this.startCheckpoint();
  }

  private tick(): void {
    if (this.isClosed || !this.isSound) return;
    const now = performance.now();
    const hasMore = this.expire();
    const isStale = this.changes > 0 || this.fault !== undefined || this.state.archive.isOverdue(Date.now());
    if (isStale && now - this.savedAt >= Math.max(TICK_MS / 2, 20 * this.savingMs)) this.startCheckpoint();
    else if (!isStale && !this.flight && this.isLogUsed && now - this.busyAt > TICK_MS) this.emptyLogs();
    if (hasMore) setImmediate(() => this.tick());
  }

  private emptyLogs(): void {
    for (const file of [this.database, this.database.journal]) {
      this.writing(() => file.emptyLog());
    }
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
      this.cannotWrite(error as Error);
      return false;
    }
  }

  private cannotWrite(error: { message: string }): void {
    const advice = isDatabaseError(error) ? " If the disk is full, free some space." : "";
    this.fail(`The folder cannot be written, so events are refused: ${error.message}.${advice}`);
  }

  private breakDown(error: unknown): void {
    this.isSound = false;
    this.fail(`The service has failed, and must be restarted: ${error}`);
  }

  private fail(message: string): void {
    if (this.fault === undefined) this.log(message);
    this.fault = message;
  }
}
