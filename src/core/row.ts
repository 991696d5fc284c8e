import { WIDE_RECORD } from "./accessors.js";
import { EMPTY, withRoom } from "./arrays.js";
import { MAX_MAGNITUDE, refuse } from "./check.js";
import { InputError, quote } from "./errors.js";
import type { Flatten, Flattens, RawRow, Value } from "./input.js";
import { Layout, positionalLayout } from "./layout.js";
import { isQuantity, withoutBigInt } from "./numerals.js";
import { isSet } from "./sets.js";

export type { Features, Flatten, Flattens, RawRow, Value } from "./input.js";

const hasOwn = Object.prototype.hasOwnProperty;

/**
 * A validated row on its way through a model. It is reused and stages rewrite it, so keep no reference to one.
 * Position i holds the feature `names[i]`: a number in `values[i]`, or else NaN there and perhaps a text.
 */
export class Row {
  /** @internal */
  layout: Layout = Layout.of([]);
  /** May be longer than `names`. */
  values: Float64Array = EMPTY;
  /** How many positions hold a text. */
  textCount = 0;
  private texts: (string | undefined)[] = [];
  /** The layout that the last input had, which stages may have replaced since. */
  private expected: Layout = this.layout;

  /** The first object that the input being read holds, and where. */
  private object: object | undefined = undefined;
  private objectAt = 0;

  get names(): readonly string[] {
    return this.layout.names;
  }

  /** @internal Empties the row of texts and gives it a layout. The caller then sets every position. */
  reset(layout: Layout): void {
    this.layout = layout;
    if (this.values.length < layout.names.length) this.values = withRoom(this.values, layout.names.length);
    if (this.textCount > 0) {
      // `fill` is a call into the runtime.
      for (let i = 0; i < this.texts.length; i++) this.texts[i] = undefined;
      this.textCount = 0;
    }
  }

  textAt(position: number): string | undefined {
    return this.textCount > 0 ? this.texts[position] : undefined;
  }

  valueAt(position: number): number | string | undefined {
    return Number.isNaN(this.values[position]) ? this.textAt(position) : this.values[position];
  }

  /** Validates and stores one value. */
  setAt(position: number, value: unknown): void {
    if (this.textAt(position) !== undefined) {
      this.texts[position] = undefined;
      this.textCount--;
    }
    if (typeof value === "bigint") {
      this.setAt(position, withoutBigInt(value));
    } else if (typeof value === "string") {
      while (this.texts.length < position) this.texts.push(undefined);
      this.texts[position] = value;
      this.textCount++;
      this.values[position] = Number.NaN;
    } else if (value === null || value === undefined) {
      this.values[position] = Number.NaN;
    } else if (typeof value === "boolean" || (typeof value === "number" && !(Math.abs(value) > MAX_MAGNITUDE))) {
      this.values[position] = Number(value);
    } else {
      const expected = typeof value === "number" ? "between -1e100 and 1e100" : "a number, a boolean or a string";
      const field = this.names[position];
      refuse(`The feature ${quote(field)}`, value, expected, { field });
    }
  }

  /** Replaces the row's contents with the user's. */
  read(x: RawRow): void {
    this.readFor(undefined, x);
  }

  /** @internal Reads a row that may hold Dates, objects and arrays, if its model can flatten those. */
  readFor(model: Flattens | undefined, x: object): void {
    if (typeof x !== "object" || x === null) refuse("A row", x, "a record, a Map or an array");
    this.object = undefined;
    if (Array.isArray(x) || (ArrayBuffer.isView(x) && "length" in x)) this.readArray(x as ArrayLike<Value>);
    else if (x instanceof Map) this.readMap(x);
    else this.readRecord(x as Record<string, Value>);
    if (this.object !== undefined) this.readFlattened(model?.flatten, x);
  }

  /** @internal Stores a value of the input that is not an ordinary number. */
  takeAt(position: number, value: unknown): void {
    if (typeof value !== "object" || value === null) {
      this.setAt(position, value);
    } else if (this.object === undefined) {
      this.object = value;
      this.objectAt = position;
    }
  }

  copy(other: Row): void {
    this.reset(other.layout);
    for (let i = 0; i < other.names.length; i++) this.values[i] = other.values[i];
    for (let i = 0; this.textCount < other.textCount; i++)
      if (other.texts[i] !== undefined) this.setAt(i, other.texts[i]);
  }

  /** For a stage that knows only numbers: reads numerals as numbers, and refuses any other text. */
  requireNumbers(): void {
    for (let i = 0; this.textCount > 0 && i < this.texts.length; i++) {
      if (isQuantity(this.texts[i] ?? "")) this.setAt(i, Number(this.texts[i]));
    }
    if (this.textCount === 0) return;
    const position = this.texts.findIndex((text) => text !== undefined);
    const text = this.texts[position] as string;
    throw new InputError(
      `The feature ${quote(this.names[position])} is ${isSet(text) ? "a set" : `the text ${quote(text)}`}, where a number ` +
        "belongs. Convert it to a number, put a OneHotEncoder first in the pipeline, or use an adaptive model.",
      { code: "not-a-number", place: { field: this.names[position] } },
    );
  }

  /** The features that are not missing. */
  entries(): [string, number | string][] {
    const entries: [string, number | string][] = [];
    for (const [position, name] of this.names.entries()) {
      const value = this.valueAt(position);
      if (value !== undefined) entries.push([name, value]);
    }
    return entries;
  }

  private readFlattened(flatten: Flatten | undefined, x: object): void {
    const { object } = this;
    this.object = undefined;
    if (flatten === undefined) {
      this.setAt(this.objectAt, object);
      return;
    }
    const { names, values } = flatten(x);
    this.reset(Layout.of(names));
    const { positions } = this.layout;
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      if (typeof value === "number" && Math.abs(value) <= MAX_MAGNITUDE) this.values[positions[i]] = value;
      else this.setAt(positions[i], value);
    }
  }

  private readArray(x: ArrayLike<Value>): void {
    this.reset(positionalLayout(x.length));
    const { values } = this;
    for (let i = 0; i < x.length; i++) {
      const value = x[i];
      if (typeof value === "number" && Math.abs(value) <= MAX_MAGNITUDE) values[i] = value;
      else this.takeAt(i, value);
    }
  }

  private readRecord(x: Record<string, Value>): void {
    if (this.readExpectedRecord(x)) return;
    // A Promise, a Set or a Date has no keys, and would pass for an empty row.
    const tag = Object.prototype.toString.call(x).slice(8, -1);
    if (tag !== "Object") {
      const advice = tag === "Row" ? " Pass the Arrow table." : "";
      throw new InputError(`A row must be a record, a Map or an array, not this ${tag}.${advice}`, {
        code: "invalid-value",
      });
    }
    const keys = Object.keys(x);
    this.object = undefined;
    this.expect(keys);
    const { values } = this;
    const { positions } = this.layout;
    for (let i = 0; i < keys.length; i++) {
      const value = x[keys[i]];
      if (typeof value === "number" && Math.abs(value) <= MAX_MAGNITUDE) values[positions[i]] = value;
      else this.takeAt(positions[i], value);
    }
  }

  /** `for…in` reads keys and values straight from the object's shape, with no look-up and no array of keys. */
  private readExpectedRecord(x: Record<string, Value>): boolean {
    const { keys, positions } = this.expected;
    if (keys.length === 0 || keys.length >= WIDE_RECORD) return false;
    this.reset(this.expected);
    const { values } = this;
    const accessors = this.expected.accessors();
    if (accessors !== undefined) return accessors.readExactly(x, values, this);
    let count = 0;
    for (const key in x) {
      if (count === keys.length || key !== keys[count] || !hasOwn.call(x, key)) return false;
      const value = x[key];
      if (typeof value === "number" && Math.abs(value) <= MAX_MAGNITUDE) values[positions[count]] = value;
      else this.takeAt(positions[count], value);
      count++;
    }
    return count === keys.length;
  }

  private readMap(x: ReadonlyMap<unknown, Value>): void {
    if (this.readExpectedMap(x)) return;
    const keys = [...x.keys()];
    for (const key of keys) if (typeof key !== "string") refuse("A feature's name", key, "a string");
    this.expect(keys as string[]);
    this.readExpectedMap(x);
  }

  private readExpectedMap(x: ReadonlyMap<unknown, Value>): boolean {
    const { keys, positions } = this.expected;
    if (x.size !== keys.length) return false;
    let count = 0;
    for (const key of x.keys()) if (key !== keys[count++]) return false;
    this.reset(this.expected);
    const { values } = this;
    count = 0;
    for (const value of x.values()) {
      if (typeof value === "number" && Math.abs(value) <= MAX_MAGNITUDE) values[positions[count]] = value;
      else this.takeAt(positions[count], value);
      count++;
    }
    return true;
  }

  private expect(keys: readonly string[]): void {
    this.expected = Layout.of(keys);
    this.reset(this.expected);
  }
}

export function isSameRow(row: Row, other: Row): boolean {
  if (row.layout !== other.layout || row.textCount !== other.textCount) return false;
  const { values } = row;
  for (let i = 0; i < row.names.length; i++) {
    if (values[i] === other.values[i]) continue;
    if (!Number.isNaN(values[i]) || !Number.isNaN(other.values[i]) || row.textAt(i) !== other.textAt(i)) return false;
  }
  return true;
}

// A stack, because a user's transformer may call another model while its own row is in use.
const pool: Row[] = [];
let borrowed = 0;

/** An empty row for the length of one call. Pair it with `returnRow` in a `finally`. */
export function borrowRow(): Row {
  if (borrowed === pool.length) pool.push(new Row());
  return pool[borrowed++];
}

export function returnRow(): void {
  borrowed--;
}

/** Reads `x` and hands it to `use`. Calls that run on every row borrow directly, to spare the closure. */
export function withRow<Result>(x: object, use: (row: Row) => Result, model?: Flattens): Result {
  const row = borrowRow();
  try {
    row.readFor(model, x);
    return use(row);
  } finally {
    returnRow();
  }
}
