/** The folder of a service: one SQLite database, and the lock that keeps a second server out. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { InputError, printable } from "../core/errors.js";

export type Value = string | number | null;

const FILE = "service.db";
export const VERSION = 1;
/** How many rows one statement inserts. Each call into SQLite costs as much as several rows. */
const ROWS_AT_ONCE = 50;

/**
 * Only `journal` is written before an answer. All other tables stand as of the last checkpoint, which empties it.
 * docs/serve.md describes them for users' queries.
 */
const SCHEMA = `
  CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE journal (n INTEGER PRIMARY KEY, time INTEGER NOT NULL, requests TEXT);
  CREATE TABLE models (key TEXT PRIMARY KEY, model TEXT NOT NULL);
  CREATE TABLE ledgers (key TEXT PRIMARY KEY, waiting INTEGER NOT NULL, closed INTEGER NOT NULL);
  CREATE TABLE entries (
    n INTEGER PRIMARY KEY, key TEXT NOT NULL, id TEXT NOT NULL, waits INTEGER NOT NULL, time INTEGER NOT NULL,
    holds TEXT NOT NULL, outcome TEXT, disputed INTEGER NOT NULL
  );
  CREATE UNIQUE INDEX entries_by_id ON entries (id, key);
  CREATE INDEX entries_in_order ON entries (key, waits);
  CREATE TABLE events (
    n INTEGER PRIMARY KEY, time INTEGER NOT NULL, key TEXT NOT NULL, id TEXT, form TEXT NOT NULL,
    event TEXT NOT NULL, answer TEXT NOT NULL
  );
  CREATE INDEX events_by_id ON events (id, form, key) WHERE id IS NOT NULL;
  CREATE TABLE decisions (n INTEGER PRIMARY KEY, time INTEGER NOT NULL, key TEXT NOT NULL, id TEXT NOT NULL, line TEXT NOT NULL);
  PRAGMA user_version = ${VERSION};`;

const PRAGMAS = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA secure_delete = ON;
  PRAGMA cache_size = -20000;
  PRAGMA wal_autocheckpoint = 8000;`;

/** Printable ASCII, without the quote and the backslash. */
const PLAIN = /^[ !#-[\]-~]*$/;

/** A key or an ID as a column holds it: as between the quotes of JSON, since NUL and lone surrogates would not come back. */
export function stored(name: string): string {
  return PLAIN.test(name) ? name : JSON.stringify(name).slice(1, -1);
}

export function unstored(text: string): string {
  return JSON.parse(`"${text}"`);
}

export function isDatabaseError(error: unknown): error is Error & { code: string } {
  return String((error as { code?: unknown } | undefined)?.code).startsWith("SQLITE_");
}

export function holdsService(folder: string): boolean {
  return existsSync(join(folder, FILE));
}

/** The system frees the lock of a process that dies. It is on a file of its own, so that users can query the database. */
function lock(folder: string): Libsql.Database {
  const holder = new Libsql(join(folder, "lock"));
  try {
    holder.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return holder;
  } catch (error) {
    holder.close();
    if (!isDatabaseError(error) || error.code !== "SQLITE_BUSY") throw error;
    const message = `Another server is running on ${printable(folder)}. Stop it first, or choose another folder.`;
    throw new InputError(message, { code: "folder-in-use" });
  }
}

export class Database {
  private readonly statements: Map<string, Libsql.Statement<[Value[]]>> = new Map();

  private constructor(
    private readonly connection: Libsql.Database,
    private readonly holder?: Libsql.Database,
  ) {}

  /** Opens a folder for its one server, and makes it if need be. Only its owner may read it. */
  static open(folder: string): Database {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const holder = lock(folder);
    return Database.connect(folder, holder, (database) => {
      const isNew = database.version(folder) === 0;
      database.exec(PRAGMAS);
      if (isNew) database.transaction(() => database.exec(SCHEMA));
    });
  }

  /** Opens a folder to read it, whether or not a server is running on it. */
  static read(folder: string): Database {
    if (!holdsService(folder)) {
      throw new InputError(`${printable(folder)} is not the folder of a service.`, { code: "not-a-service" });
    }
    return Database.connect(folder, undefined, (database) => {
      database.exec("PRAGMA busy_timeout = 5000; PRAGMA query_only = ON");
      database.version(folder);
    });
  }

  private static connect(
    folder: string,
    holder: Libsql.Database | undefined,
    prepare: (database: Database) => void,
  ): Database {
    let database: Database | undefined;
    try {
      if (!holdsService(folder)) writeFileSync(join(folder, FILE), "", { mode: 0o600 });
      database = new Database(new Libsql(join(folder, FILE)), holder);
      prepare(database);
      return database;
    } catch (error) {
      (database ?? holder)?.close();
      if (!isDatabaseError(error)) throw error;
      const message = `${printable(join(folder, FILE))} cannot be opened: ${error.message}.`;
      throw new InputError(message, { code: "cannot-read", cause: error });
    }
  }

  exec(sql: string): void {
    this.connection.exec(sql);
  }

  run(sql: string, ...values: Value[]): void {
    this.statement(sql).run(values);
  }

  /** The first row of a query, as a list. */
  get<Row extends Value[]>(sql: string, ...values: Value[]): Row | undefined {
    return this.statement(sql).get(values) as Row | undefined;
  }

  /** Every row of a table, one at a time. It holds no cursor, so the table may be read and written meanwhile. */
  *scan<Row extends Value[]>(table: string, columns: string): Generator<Row> {
    const sql = `SELECT rowid, ${columns} FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT 1`;
    for (let row = this.get(sql, -1); row; row = this.get(sql, row[0])) yield row.slice(1) as Row;
  }

  /** `into` is a table and its columns, in the order of each row's values. */
  insert(into: string, rows: readonly Value[][]): void {
    if (rows.length === 0) return;
    const one = `(${rows[0].map(() => "?")})`;
    // Without a conflict clause SQLite would copy each page that a statement touches, to be able to undo it alone.
    const many = `INSERT OR ROLLBACK INTO ${into} VALUES ${new Array(ROWS_AT_ONCE).fill(one)}`;
    let at = 0;
    for (; at + ROWS_AT_ONCE <= rows.length; at += ROWS_AT_ONCE) {
      this.run(many, ...([] as Value[]).concat(...rows.slice(at, at + ROWS_AT_ONCE)));
    }
    for (; at < rows.length; at++) this.run(`INSERT INTO ${into} VALUES ${one}`, ...rows[at]);
  }

  meta(name: string): string | undefined {
    return this.get<[string]>("SELECT value FROM meta WHERE name = ?", name)?.[0];
  }

  setMeta(name: string, value: string): void {
    this.run("REPLACE INTO meta VALUES (?, ?)", name, value);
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

  close(): void {
    this.statements.clear();
    this.connection.close();
    this.holder?.close();
  }

  private version(folder: string): number {
    const [version] = this.get("PRAGMA user_version") as [number];
    if (version <= VERSION) return version;
    const message = `${printable(folder)} has the newer version ${version}, and this release reads ${VERSION}. Upgrade online-newton.`;
    throw new InputError(message, { code: "newer-folder" });
  }

  private statement(sql: string): Libsql.Statement<[Value[]]> {
    let statement = this.statements.get(sql);
    if (statement === undefined) {
      statement = this.connection.prepare<[Value[]]>(sql);
      this.statements.set(sql, statement.reader ? statement.raw() : statement);
    }
    return statement;
  }
}
