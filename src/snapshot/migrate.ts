import { InputError, quote } from "../core/errors.js";

/** A decoded state: numbers, strings, lists, records and Float64Arrays, with nested snapshots as `{ kind, state }`. */
export type Fields = Record<string, unknown>;

/** Turns one kind's state into the next version's. The snapshots nested in it have been turned already. */
export type Migration = (state: Fields, kind: string) => Fields;

function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

let running = 0;

/** Whether the caller was called by a migration. */
export function isMigrating(): boolean {
  return running > 0;
}

/** A field's value, unless a large file has left it unread. Such a field is migrated when it is read. */
function held(record: Fields, field: string): unknown {
  return Object.getOwnPropertyDescriptor(record, field)?.value;
}

function apply(migration: Migration, kind: string, state: Fields): Fields {
  running++;
  try {
    return migration(state, kind);
  } catch (cause) {
    // A migration may trust the shape that its version wrote. Another shape is the file's fault.
    if (!(cause instanceof TypeError)) throw cause;
    throw new InputError(`The state of ${quote(kind)} does not fit its version.`, { cause, code: "damaged-model" });
  } finally {
    running--;
  }
}

/** Migrates every snapshot in `data` in place, innermost first, also those inside kinds that have no migration. */
export function migrate(data: unknown, migrations: ReadonlyMap<string, Migration>): void {
  if (Array.isArray(data)) for (const item of data) migrate(item, migrations);
  if (!isRecord(data)) return;
  for (const field of Object.keys(data)) migrate(held(data, field), migrations);
  const [kind, state] = [data.kind, held(data, "state")];
  if (typeof kind !== "string" || !isRecord(state)) return;
  const migration = migrations.get(kind);
  if (migration) data.state = apply(migration, kind, state);
}
