/** One connection to one of a service's SQLite files. */
import Libsql from "libsql";

export type Value = string | number | null;
export type Statement = readonly [sql: string, values: readonly Value[]];

const PATIENT = "PRAGMA busy_timeout = 5000";

export const WRITING: string = `
  ${PATIENT};
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA secure_delete = ON;
  PRAGMA cache_size = -10000;
  PRAGMA wal_autocheckpoint = 4000;`;

export const READING: string = `${PATIENT}; PRAGMA query_only = ON`;

export function isDatabaseError(error: unknown): error is Error & { code: string } {
  return String((error as { code?: unknown } | undefined)?.code).startsWith("SQLITE_");
}

export class Connection {
  private readonly statements: Map<string, Libsql.Statement<[readonly Value[]]>> = new Map();
  private readonly connection: Libsql.Database;

  constructor(readonly path: string) {
    this.connection = new Libsql(path);
  }

  exec(sql: string): void {
    this.connection.exec(sql);
  }

  run(sql: string, ...values: Value[]): void {
    this.statement(sql).run(values);
  }

  /** Runs the statements in one transaction. */
  apply(statements: readonly Statement[]): void {
    this.transaction(() => {
      for (const [sql, values] of statements) this.statement(sql).run(values);
    });
  }

  /** The first row of a query, as a list. */
  get<Row extends Value[]>(sql: string, ...values: Value[]): Row | undefined {
    return this.statement(sql).get(values) as Row | undefined;
  }

  /** The rows of a table `after` a number, one at a time. It holds no cursor, so the table may be read and written meanwhile. */
  *scan<Row extends Value[]>(table: string, columns: string, after = -1): Generator<Row> {
    const sql = `SELECT rowid, ${columns} FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT 1`;
    for (let row = this.get(sql, after); row; row = this.get(sql, row[0])) yield row.slice(1) as Row;
  }

  transaction<Result>(work: () => Result): Result {
    this.exec("BEGIN");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // After a failed write SQLite has rolled back by itself.
      if (this.connection.inTransaction) this.exec("ROLLBACK");
      throw error;
    }
  }

  /** Empties the write-ahead log, unless a user's query needs it. To wait for that would hold up every request. */
  emptyLog(): void {
    this.copyLog("TRUNCATE", 0);
  }

  /** Copies the write-ahead log to the file, if its readers let go within so many milliseconds. */
  copyLog(mode: "FULL" | "TRUNCATE", patience: number): void {
    this.exec(`PRAGMA busy_timeout = ${patience}`);
    try {
      this.exec(`PRAGMA wal_checkpoint(${mode})`);
    } finally {
      this.exec(PATIENT);
    }
  }

  close(): void {
    // The file stays open until its statements are collected, and must not stay locked.
    if (this.connection.inTransaction) this.exec("ROLLBACK");
    this.statements.clear();
    this.connection.close();
  }

  private statement(sql: string): Libsql.Statement<[readonly Value[]]> {
    let statement = this.statements.get(sql);
    if (statement === undefined) {
      statement = this.connection.prepare<[readonly Value[]]>(sql);
      this.statements.set(sql, statement.reader ? statement.raw() : statement);
    }
    return statement;
  }
}
