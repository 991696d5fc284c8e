/**
 * The join's entries in the database. In front of it, memory holds what has changed since the last checkpoint, and the
 * newest waiting rows. While a checkpoint is being written the database may show it or not, so memory holds its changes too.
 */
import { type Ending, JoinEntry, type Outcome } from "../models/keyed/entry.js";
import type { Queues } from "../models/keyed/ledger.js";
import { LinkedQueue, type Queue } from "../models/keyed/queue.js";
import { load } from "../snapshot/load.js";
import { save } from "../snapshot/save.js";
import type { Checkpoint } from "./checkpoint.js";
import { type Database, stored, unstored } from "./database.js";
import type { Held } from "./kinds.js";
import type { NewIds } from "./new-ids.js";

type Entry = JoinEntry<Held>;
type Cells = [
  n: number,
  id: string,
  waits: number,
  time: number,
  holds: string,
  outcome: string | null,
  disputed: number,
];
type Edits = Map<string, Entry | undefined>;
type Row = [...Cells, key: string];

const COLUMNS = "n, id, waits, time, holds, outcome, disputed";
const BY_ID = `SELECT ${COLUMNS} FROM entries WHERE key = ? AND id = ?`;
const NEXT = `SELECT ${COLUMNS} FROM entries WHERE key = ? AND waits = ? AND n > ? ORDER BY n LIMIT 1`;
/** How many characters of saved rows stay in memory once written. As objects they take two or three bytes for each. */
const ROOM = 4_000_000;

/** JSON would write -0 as 0, though it reads it back. */
function outcomeText(outcome: Outcome | undefined): string | null {
  const exact = (value: unknown): string => (Object.is(value, -0) ? "-0" : JSON.stringify(value));
  return outcome ? `{"y":${exact(outcome.y)},"weight":${exact(outcome.weight)}}` : null;
}

function entryOf([n, id, waits, time, holds, outcome, disputed]: Cells): Entry {
  const held = waits ? load<Held>(holds) : (holds as Ending);
  return new JoinEntry(
    unstored(id),
    n,
    time,
    held,
    outcome === null ? undefined : JSON.parse(outcome),
    disputed ? true : undefined,
  );
}

/** One key's waiting rows, or its finished IDs. Those that only the database has come before all that are `held`. */
class StoredQueue implements Queue<Entry> {
  private readonly held: LinkedQueue<Entry> = new LinkedQueue();
  /** The stored entries that were replaced, or deleted: since the last checkpoint was sealed, and in it until it is committed. */
  private edits: Edits = new Map();
  private sealed: Edits | undefined = undefined;
  /** The oldest entry, if it had to be read, and the `order` up to which all are known to be deleted. */
  private head: Entry | undefined = undefined;
  private passed = -1;

  constructor(
    private readonly entries: Entries,
    private readonly key: string,
    private readonly waits: 0 | 1,
    /** How many entries only the database has. */
    private kept: number,
  ) {}

  get size(): number {
    return this.kept + this.held.size;
  }

  get nextOrder(): number {
    return this.entries.nextOrder;
  }

  get oldest(): Entry | undefined {
    if (this.kept === 0) return this.held.oldest;
    while (this.head === undefined) {
      const cells = this.entries.database.get<Cells>(NEXT, this.key, this.waits, this.passed) as Cells;
      const id = unstored(cells[1]);
      const edits = this.editsOf(id);
      const entry = edits ? edits.get(id) : entryOf(cells);
      // A later entry may have the ID of one that was deleted.
      if (entry?.order === cells[0]) this.head = entry;
      else this.passed = cells[0];
    }
    return this.head;
  }

  get(id: string): Entry | undefined {
    const held = this.held.get(id);
    if (held !== undefined || this.kept === 0) return held;
    if (this.head?.id === id) return this.head;
    const edits = this.editsOf(id);
    if (edits) return edits.get(id);
    const cells = this.entries.find(this.key, id);
    return cells?.[2] === this.waits ? entryOf(cells) : undefined;
  }

  push(entry: Entry): void {
    this.held.push(entry);
    this.entries.nextOrder = entry.order + 1;
    this.entries.touch(this.key);
  }

  replace(entry: Entry): void {
    this.entries.touch(this.key);
    if (this.held.get(entry.id)) this.held.replace(entry);
    if (entry.order < this.entries.firstFresh) this.edits.set(entry.id, entry);
    if (this.head?.id === entry.id) this.head = entry;
  }

  delete(id: string): void {
    this.entries.touch(this.key);
    const held = this.held.get(id);
    if (held === undefined || held.order < this.entries.firstFresh) this.edits.set(id, undefined);
    if (held) this.held.delete(id);
    else this.kept--;
    if (this.head?.id === id) [this.passed, this.head] = [this.head.order, undefined];
  }

  writeEdits(checkpoint: Checkpoint): void {
    const deleted: string[] = [];
    for (const [id, entry] of this.edits) {
      if (entry === undefined) deleted.push(stored(id));
      else {
        const sql = "UPDATE entries SET outcome = ?, disputed = ? WHERE n = ?";
        checkpoint.run(sql, outcomeText(entry.outcome), entry.disputed ? 1 : 0, entry.order);
      }
    }
    if (deleted.length === 0) return;
    const sql = "DELETE FROM entries WHERE key = ? AND id IN (SELECT value FROM json_each(?))";
    checkpoint.run(sql, this.key, JSON.stringify(deleted));
  }

  freshRows(): Row[] {
    const fresh = this.held.items().filter(({ order }) => order >= this.entries.firstFresh);
    return fresh.map(({ order, id, time, holds, outcome, disputed }) => {
      const text = typeof holds === "string" ? holds : save(holds);
      return [order, stored(id), this.waits, time, text, outcomeText(outcome), disputed ? 1 : 0, this.key];
    });
  }

  seal(): void {
    [this.sealed, this.edits] = [this.edits, new Map()];
  }

  /** The checkpoint has been committed. A finished ID is seldom asked for again, so none stays in memory. */
  settle(): void {
    this.sealed = undefined;
    if (!this.waits) this.release(this.entries.firstFresh - 1);
  }

  /** Leaves the entries up to this `order` to the database, which must have them. */
  release(order: number): void {
    for (let entry = this.held.oldest; entry && entry.order <= order; entry = this.held.oldest) {
      this.held.delete(entry.id);
      this.kept++;
    }
  }

  private editsOf(id: string): Edits | undefined {
    return this.edits.has(id) ? this.edits : this.sealed?.has(id) ? this.sealed : undefined;
  }
}

/** The queues of all keys. */
export class Entries {
  /** Entries are numbered across all queues, so the table grows at its end. */
  nextOrder: number;
  /** The entries from this `order` on are in no checkpoint. */
  firstFresh: number;
  private readonly room: number = ROOM;
  /** The newest waiting rows that were written, oldest first, whether or not they still wait. */
  private readonly written: [queue: StoredQueue, order: number, size: number][] = [];
  private writtenSize = 0;
  /** What `write` has added, until it is committed. */
  private added: Row[] = [];
  /** By the key as it is stored. */
  private readonly queues: Map<string, [waiting: StoredQueue, closed: StoredQueue]> = new Map();
  private readonly touched: Set<string> = new Set();
  private sealed: StoredQueue[] = [];
  /** An ID is looked for in both of its key's queues, which takes one query. */
  private last: { key: string; id: string; cells: Cells | undefined } | undefined = undefined;

  constructor(
    readonly database: Database,
    private readonly newIds: NewIds,
  ) {
    this.nextOrder = (database.get("SELECT coalesce(max(n) + 1, 0) FROM entries") as [number])[0];
    this.firstFresh = this.nextOrder;
    for (const [key, waiting, closed] of database.scan<[string, number, number]>("ledgers", "key, waiting, closed")) {
      this.open(key, waiting, closed);
    }
  }

  keys(): string[] {
    return [...this.queues.keys()].map(unstored);
  }

  queuesFor(key: string): Queues<Held> {
    const [waiting, closed] = this.queues.get(stored(key)) ?? this.open(stored(key), 0, 0);
    return { waiting, closed };
  }

  touch(key: string): void {
    this.touched.add(key);
  }

  find(key: string, id: string): Cells | undefined {
    if (this.newIds.unseen.has(id)) return undefined;
    if (this.last?.id !== id || this.last.key !== key) {
      this.last = { key, id, cells: this.database.get<Cells>(BY_ID, key, stored(id)) };
    }
    return this.last.cells;
  }

  /** Puts the changes in a checkpoint. Until `seal`, memory is as it was. */
  write(checkpoint: Checkpoint): void {
    const rows = [...this.touched].flatMap((key) => {
      const queues = this.queues.get(key) as StoredQueue[];
      for (const queue of queues) queue.writeEdits(checkpoint);
      const sql = "INSERT INTO ledgers VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET (waiting, closed) = (?2, ?3)";
      checkpoint.run(sql, key, queues[0].size, queues[1].size);
      return queues.flatMap((queue) => queue.freshRows());
    });
    this.added = rows.sort((a, b) => a[0] - b[0]);
    checkpoint.insert(`entries (${COLUMNS}, key)`, this.added);
  }

  /** What changes from now on belongs to the next checkpoint. */
  seal(): void {
    this.sealed = [...this.touched].flatMap((key) => this.queues.get(key) as StoredQueue[]);
    for (const queue of this.sealed) queue.seal();
    this.touched.clear();
    this.firstFresh = this.nextOrder;
  }

  settle(): void {
    for (const queue of this.sealed.splice(0)) queue.settle();
    this.last = undefined;
    for (const [order, id, waits, , holds, , , key] of this.added.splice(0)) {
      if (!waits) continue;
      this.written.push([(this.queues.get(key) as StoredQueue[])[0], order, id.length + holds.length]);
      this.writtenSize += id.length + holds.length;
    }
    let count = 0;
    while (this.writtenSize > this.room) {
      const [queue, order, size] = this.written[count++];
      queue.release(order);
      this.writtenSize -= size;
    }
    this.written.splice(0, count);
  }

  private open(key: string, waiting: number, closed: number): [StoredQueue, StoredQueue] {
    const queues: [StoredQueue, StoredQueue] = [
      new StoredQueue(this, key, 1, waiting),
      new StoredQueue(this, key, 0, closed),
    ];
    this.queues.set(key, queues);
    return queues;
  }
}
