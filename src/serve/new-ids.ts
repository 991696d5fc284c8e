import { type Database, stored } from "./database.js";

const PLACES = "SELECT json_group_array(sought.key) FROM json_each(?) AS sought WHERE";
const NO_EVENT = "NOT EXISTS (SELECT 1 FROM events WHERE events.id = sought.value";
const UNSEEN = `${PLACES} ${NO_EVENT}) AND NOT EXISTS (SELECT 1 FROM entries WHERE entries.id = sought.value)`;
const UNLABELLED = `${PLACES} ${NO_EVENT} AND form = 'label')`;

/**
 * What the tables lack of one commit's IDs, under any key. Nearly all events are new, and a query for them all costs far
 * less than one for each. An ID that is in neither set must be looked up.
 */
export class NewIds {
  /** The IDs of rows that neither `events` nor `entries` has. */
  readonly unseen: Set<string> = new Set();
  /** The IDs of labels for which `events` has no earlier label. */
  readonly unlabelled: Set<string> = new Set();

  constructor(private readonly database: Database) {}

  /** Fills the sets while `take` runs, which must not write. The requests' bodies may be malformed. */
  during<Result>(bodies: readonly unknown[], take: () => Result): Result {
    const [rows, labels]: string[][] = [[], []];
    for (const event of bodies.flat()) {
      const { id, features } = (event ?? {}) as { id?: unknown; features?: unknown };
      if (typeof id === "string" || typeof id === "number") (features ? rows : labels).push(String(id));
    }
    try {
      this.sift(UNSEEN, rows, this.unseen);
      this.sift(UNLABELLED, labels, this.unlabelled);
      return take();
    } finally {
      this.unseen.clear();
      this.unlabelled.clear();
    }
  }

  private sift(sql: string, ids: readonly string[], into: Set<string>): void {
    if (ids.length === 0) return;
    const [places] = this.database.get(sql, JSON.stringify(ids.map(stored))) as [string];
    for (const place of JSON.parse(places) as number[]) into.add(ids[place]);
  }
}
