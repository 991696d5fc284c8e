/** The folder of a service: the SQLite files of its tables and its journal, and the lock that keeps a second server out. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { InputError, printable } from "../core/errors.js";
import { Connection, isDatabaseError, READING, WRITING } from "./connection.js";

const FILE = "service.db";
/** A file has one writer at a time, so requests can be written during a checkpoint only to another. */
const JOURNAL_FILE = "journal.db";
export const VERSION = 1;

export const SET_META = "REPLACE INTO meta VALUES (?, ?)";

const JOURNAL = "CREATE TABLE IF NOT EXISTS journal (n INTEGER PRIMARY KEY, time INTEGER NOT NULL, requests TEXT)";

/** These stand as of the last checkpoint, whose line of the journal `meta` has. docs/serve.md describes them for users' queries. */
const SCHEMA = `
  CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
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

/** Printable ASCII, without the quote and the backslash. */
const PLAIN = /^[ !#-[\]-~]*$/;

/** A key or an ID as a column holds it: as between the quotes of JSON, since NUL and lone surrogates would not come back. */
export function stored(name: string): string {
  return PLAIN.test(name) ? name : JSON.stringify(name).slice(1, -1);
}

export function unstored(text: string): string {
  return JSON.parse(`"${text}"`);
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

/** Only its owner may read a file that this makes. */
function ownFile(path: string): string {
  if (!existsSync(path)) writeFileSync(path, "", { mode: 0o600 });
  return path;
}

/** Runs `prepare` on a new connection, which is closed if that fails. */
function opened<Kind extends Connection>(path: string, make: () => Kind, prepare: (connection: Kind) => void): Kind {
  let connection: Kind | undefined;
  try {
    connection = make();
    prepare(connection);
    return connection;
  } catch (error) {
    connection?.close();
    if (!isDatabaseError(error)) throw error;
    const message = `${printable(path)} cannot be opened: ${error.message}.`;
    throw new InputError(message, { code: "cannot-read", cause: error });
  }
}

/** The tables. */
export class Database extends Connection {
  /** The requests since the last checkpoint. Only they are written before an answer. */
  journal!: Connection;
  private holder: Libsql.Database | undefined = undefined;

  /** Opens a folder for its one server, and makes it if need be. Only its owner may read it. */
  static open(folder: string): Database {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const path = join(folder, FILE);
    const holder = lock(folder);
    try {
      return opened(
        path,
        () => new Database(ownFile(path)),
        (database) => {
          const isNew = database.version(folder) === 0;
          database.exec(WRITING);
          database.openJournal(ownFile(join(folder, JOURNAL_FILE)), `${WRITING} ${JOURNAL}`);
          if (isNew) database.create();
          database.checkJournal(folder);
          database.holder = holder;
        },
      );
    } catch (error) {
      holder.close();
      throw error;
    }
  }

  /** Opens a folder to read it as it is now, whether or not a server is running on it. */
  static read(folder: string): Database {
    if (!holdsService(folder)) {
      throw new InputError(`${printable(folder)} is not the folder of a service.`, { code: "not-a-service" });
    }
    const [path, journal] = [join(folder, FILE), join(folder, JOURNAL_FILE)];
    // A transaction sees a file as it was at its first read. The journal comes first, as it loses only lines that the tables have.
    const begin = `${READING}; BEGIN; SELECT count(*) FROM sqlite_schema`;
    return opened(
      path,
      () => new Database(path),
      (database) => {
        // A backup of the tables has no journal.
        if (existsSync(journal)) database.openJournal(journal, begin);
        else database.openJournal(":memory:", JOURNAL);
        database.exec(begin);
        database.version(folder);
      },
    );
  }

  /** The last line of the journal that the tables hold. */
  get line(): number {
    return Number(this.meta("line") ?? 0);
  }

  /** Whether the journal has lines that the tables lack. */
  get isBehind(): boolean {
    return this.journal.get("SELECT n FROM journal WHERE n > ? LIMIT 1", this.line) !== undefined;
  }

  meta(name: string): string | undefined {
    return this.get<[string]>("SELECT value FROM meta WHERE name = ?", name)?.[0];
  }

  setMeta(name: string, value: string): void {
    this.run(SET_META, name, value);
  }

  override close(): void {
    super.close();
    this.journal?.close();
    this.holder?.close();
  }

  private openJournal(path: string, sql: string): void {
    this.journal = opened(
      path,
      () => new Connection(path),
      (journal) => journal.exec(sql),
    );
  }

  /** A journal whose tables were deleted is no part of the new service. */
  private create(): void {
    this.journal.exec("DELETE FROM journal");
    this.transaction(() => this.exec(SCHEMA));
  }

  private checkJournal(folder: string): void {
    const first = this.journal.get<[number]>("SELECT n FROM journal ORDER BY n LIMIT 1")?.[0] ?? 0;
    if (first <= this.line + 1) return;
    const message = `In ${printable(folder)}, ${JOURNAL_FILE} belongs to a later ${FILE}. To restore a backup, put it in an empty folder.`;
    throw new InputError(message, { code: "cannot-read" });
  }

  private version(folder: string): number {
    const [version] = this.get("PRAGMA user_version") as [number];
    if (version <= VERSION) return version;
    const message = `${printable(folder)} has the newer version ${version}, and this release reads ${VERSION}. Upgrade online-newton.`;
    throw new InputError(message, { code: "newer-folder" });
  }
}
