import type { Statement, Value } from "./connection.js";
import { SET_META } from "./database.js";

/** How many rows one statement inserts. Each call into SQLite costs as much as several rows. */
const ROWS_AT_ONCE = 50;

/** What brings the tables up to one line of the journal, as plain data that another thread can write. */
export class Checkpoint {
  readonly statements: Statement[] = [];

  constructor(readonly line: number) {
    this.setMeta("line", String(line));
  }

  run(sql: string, ...values: Value[]): void {
    this.statements.push([sql, values]);
  }

  setMeta(name: string, value: string): void {
    this.run(SET_META, name, value);
  }

  /** `into` is a table and its columns, in the order of each row's values. */
  insert(into: string, rows: readonly Value[][]): void {
    if (rows.length === 0) return;
    const one = `(${rows[0].map(() => "?")})`;
    // Without a conflict clause SQLite would copy each page that a statement touches, to be able to undo it alone.
    const many = `INSERT OR ROLLBACK INTO ${into} VALUES ${new Array(ROWS_AT_ONCE).fill(one)}`;
    let at = 0;
    for (; at + ROWS_AT_ONCE <= rows.length; at += ROWS_AT_ONCE) {
      this.statements.push([many, ([] as Value[]).concat(...rows.slice(at, at + ROWS_AT_ONCE))]);
    }
    for (; at < rows.length; at++) this.statements.push([`INSERT INTO ${into} VALUES ${one}`, rows[at]]);
  }
}
