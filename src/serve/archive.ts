import type { Event } from "../processor/event.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Value } from "./connection.js";
import { type Database, stored } from "./database.js";
import type { NewIds } from "./new-ids.js";

/** An event's JSON, its answer's, and when it was taken. */
export type Exchange = readonly [event: string, answer: string, time: number];

/** A row of the table `decisions`. */
export type DecisionRow = [time: number, key: string, id: string, line: string];

/** An ID may come once with features, once with a label, and once with both. */
function formOf({ features, label }: Event): string {
  return features === undefined ? "label" : label === undefined ? "row" : "both";
}

const FIRST = "SELECT event, answer, time FROM events WHERE id = ? AND key = ? AND form = ? ORDER BY n DESC";
const TABLES = ["events", "decisions"];
/** A checkpoint deletes at least this many old rows, and twice as many as it adds. */
const FEWEST_DELETED = 5000;

/**
 * The events that were taken with their answers, and a bandit's choices with their rewards, for as long as they are
 * kept. Those since the last checkpoint are held in memory.
 */
export class Archive {
  /** Those that the next checkpoint will write. */
  decisions: DecisionRow[] = [];
  private events: Value[][] = [];
  private recent: Map<string, Exchange> = new Map();
  /** Those of the checkpoint that is being written. */
  private sealed: Map<string, Exchange> | undefined = undefined;

  constructor(
    private readonly database: Database,
    private readonly newIds: NewIds,
    private readonly retention: number,
  ) {}

  /**
   * The event of this key, ID and form that was taken within the retention, if there was one. It goes by the time, and
   * not by whether a checkpoint has deleted it yet, so that a replay decides alike.
   */
  first(event: Event, time: number): Exchange | undefined {
    if (event.id === undefined) return undefined;
    const [key, id, form] = [stored(event.key), stored(String(event.id)), formOf(event)];
    const name = `${form}\n${key}\n${id}`;
    const recent = this.recent.get(name) ?? this.sealed?.get(name);
    const { unseen, unlabelled } = this.newIds;
    const isNew = (form === "label" ? unlabelled : unseen).has(String(event.id));
    const found = recent ?? (isNew ? undefined : this.database.get<[string, string, number]>(FIRST, id, key, form));
    return found && time - found[2] < this.retention ? found : undefined;
  }

  addEvent(event: Event, exchange: Exchange): void {
    const [key, id, form] = [
      stored(event.key),
      event.id === undefined ? null : stored(String(event.id)),
      formOf(event),
    ];
    this.events.push([key, id, form, ...exchange]);
    if (id !== null) this.recent.set(`${form}\n${key}\n${id}`, exchange);
  }

  addDecision(key: string, id: string, line: object, time: number): void {
    this.decisions.push([time, stored(key), stored(id), JSON.stringify(line)]);
  }

  /** Whether `write` has something to delete. */
  isOverdue(time: number): boolean {
    return TABLES.some((table) => this.startsOverdue(table, time));
  }

  /** Puts the new rows in a checkpoint, which also deletes old ones. */
  write(checkpoint: Checkpoint, time: number): void {
    const { events, decisions } = this;
    checkpoint.insert("events (key, id, form, event, answer, time)", events);
    checkpoint.insert("decisions (time, key, id, line)", decisions);
    const most = Math.max(FEWEST_DELETED, 2 * events.length, 2 * decisions.length);
    for (const table of TABLES.filter((name) => this.startsOverdue(name, time))) {
      const sql = `DELETE FROM ${table} WHERE n < (SELECT min(n) FROM ${table}) + ? AND abs(time - ?) >= ?`;
      checkpoint.run(sql, most, time, this.retention);
    }
  }

  /** What comes from now on belongs to the next checkpoint. */
  seal(): void {
    this.events = [];
    this.decisions = [];
    [this.sealed, this.recent] = [this.recent, new Map()];
  }

  /** The checkpoint has been committed. */
  settle(): void {
    this.sealed = undefined;
  }

  /** A row far in the future, from a clock that was wrong, counts too, or it would keep all behind it. */
  private startsOverdue(table: string, time: number): boolean {
    const first = this.database.get<[number]>(`SELECT time FROM ${table} ORDER BY n LIMIT 1`);
    return first !== undefined && Math.abs(time - first[0]) >= this.retention;
  }
}
