/**
 * Reads a saved file in two passes, neither of which holds it whole. The first takes the checksum. The second leaves
 * the bulk in the file, to be read when `restore` asks for it: the snapshots in long lists, and long arrays of doubles.
 */

import { hashText } from "../core/hash.js";
import type { Restorable } from "../core/state.js";
import { type Cursor, SHORT } from "./cursor.js";
import { decode, fromPieces } from "./encoding.js";
import { checkChecksum, checkFormat, checkVersion, damaged, notJson } from "./format.js";
import type { SavedFile, Upgrade } from "./load.js";
import { isMigrating } from "./migrate.js";

/** Each level of large values costs a scan, so a file of nothing but brackets is refused early. */
const DEEPEST = 200;

/** Goes on with `hash` over the next value as `save` writes it, however the file spaces and spells it. */
function hashValue(cursor: Cursor, hash: number, depth: number): number {
  if (depth > DEEPEST) throw damaged("it is nested too deeply.");
  if (!cursor.atLarge()) return hashText(JSON.stringify(cursor.parse()), hash);
  const isList = cursor.peek() === "[";
  let sum = hashText(isList ? "[" : "{", hash);
  let separator = "";
  for (const field of isList ? cursor.items() : cursor.fields()) {
    sum = hashValue(cursor, hashText(isList ? separator : `${separator}${JSON.stringify(field)}:`, sum), depth + 1);
    separator = ",";
  }
  return hashText(isList ? "]" : "}", sum);
}

/**
 * A field that stays in the file. Its value is read each time that it is asked for and is not kept, unless a
 * migration asks: that may change the value in place.
 */
function lazyField(name: string, read: (owner: never) => unknown): PropertyDescriptor {
  return {
    enumerable: true,
    configurable: true,
    get(this: object): unknown {
      const value = read(this as never);
      if (isMigrating()) Reflect.set(this, name, value);
      return value;
    },
    set(this: object, value: unknown): void {
      Object.defineProperty(this, name, { value, writable: true });
    },
  };
}

/** A snapshot whose state stays in the file, and is migrated as it is read. */
class Deferred {
  /** `State` reads only an object's own fields. One getter for all of them keeps each small. */
  static readonly #STATE: PropertyDescriptor = lazyField("state", (owner: Deferred) =>
    owner.#reader.stateAt(owner.kind, owner.#position),
  );
  readonly #reader: Reader;
  readonly #position: number;

  constructor(
    readonly kind: string,
    reader: Reader,
    position: number,
  ) {
    this.#reader = reader;
    this.#position = position;
    Object.defineProperty(this, "state", Deferred.#STATE);
  }
}

class Reader {
  constructor(
    private readonly cursor: Cursor,
    private readonly ownKinds: ReadonlySet<unknown>,
    private readonly upgrade: Upgrade,
  ) {}

  stateAt(kind: string, position: number): unknown {
    const snapshot = { kind, state: this.valueAt(position, true) };
    this.upgrade(snapshot);
    return snapshot.state;
  }

  /** The decoded value at a position. It may leave parts in the file if it is `lazy`. */
  valueAt(position: number, lazy: boolean): unknown {
    this.cursor.position = position;
    return this.value(lazy);
  }

  private value(lazy: boolean): unknown {
    const { cursor } = this;
    if (!cursor.atLarge()) return decode(cursor.parse());
    if (cursor.peek() === "[") return Array.from(cursor.items(), () => (lazy && this.deferred()) || this.value(lazy));
    return this.firstField() === "$f64" ? this.doubles() : this.record(lazy);
  }

  private firstField(): string | undefined {
    const { cursor } = this;
    const { position } = cursor;
    const [field] = cursor.fields();
    cursor.position = position;
    return field;
  }

  private doubles(): unknown {
    const { cursor } = this;
    const start = cursor.skip();
    const end = cursor.position;
    cursor.position = start;
    cursor.fields().next();
    function* pieces(): Generator<unknown> {
      for (const _ of cursor.items()) yield cursor.parse();
    }
    const numbers = fromPieces(cursor.peek() === "[" ? pieces() : [cursor.parse()], end - start);
    cursor.position = end;
    return numbers;
  }

  private record(lazy: boolean): unknown {
    const { cursor } = this;
    const record: Record<string, unknown> = {};
    for (const field of cursor.fields()) {
      // These can be read after the file is closed: a keyed model keeps its blank, and a user's class may keep anything.
      const defers = lazy && field !== "blank" && !this.ownKinds.has(record.kind);
      let content: PropertyDescriptor;
      if (defers && cursor.peek() === "{" && cursor.atLarge() && this.firstField() === "$f64") {
        const position = cursor.skip();
        content = lazyField(field, () => this.valueAt(position, false));
      } else content = { value: this.value(defers), writable: true };
      Object.defineProperty(record, field, { ...content, enumerable: true, configurable: true });
    }
    return record;
  }

  /** Moves past the next value if it is the snapshot of a built-in kind. */
  private deferred(): Deferred | undefined {
    const { cursor } = this;
    if (cursor.peek() !== "{") return undefined;
    const { position } = cursor;
    const fields = cursor.fields();
    const kind = fields.next().value === "kind" && cursor.peek() === '"' ? (cursor.parse() as string) : undefined;
    if (kind !== undefined && !this.ownKinds.has(kind) && fields.next().value === "state") {
      const state = cursor.skip();
      if (fields.next().done) return new Deferred(kind, this, state);
    }
    cursor.position = position;
    return undefined;
  }
}

/** Checks the outside of a file, which has to stay open until its content is restored. */
export function readLarge(cursor: Cursor, classes: readonly Restorable[]): SavedFile {
  const { size } = cursor;
  checkFormat(cursor.text(0, Math.min(size, SHORT)) + cursor.text(Math.max(0, size - SHORT), size));
  const starts = new Map<string, number>();
  for (const field of cursor.fields()) starts.set(field, cursor.skip());
  if (cursor.peek() !== "") throw notJson();
  const short = (field: string): unknown => {
    cursor.position = starts.get(field) ?? size;
    return cursor.position === size || cursor.atLarge() ? undefined : cursor.parse();
  };
  const version = checkVersion(short("version"));
  const content = (upgrade: Upgrade): unknown => {
    const checksum = short("checksum");
    const start = starts.get("content") ?? size;
    cursor.position = start;
    checkChecksum(checksum, hashValue(cursor, hashText(""), 0));
    // Version 1 is read whole, as its release read it: its migrations expect nested states of version 2.
    return new Reader(cursor, new Set(classes.map(({ kind }) => kind)), upgrade).valueAt(start, version > 1);
  };
  return { version, content };
}
