/** Flattens nested records that are like the last one, without naming their fields again. */
import type { Flatten } from "../core/input.js";
import { flattenRecord } from "./records.js";

/** A plain record's keys in their order, and for each the shape of the record that it holds, if it holds one. */
interface Shape {
  readonly keys: readonly string[];
  readonly inner: readonly (Shape | undefined)[];
}

const hasOwn = Object.prototype.hasOwnProperty;

/** A record's shape is worked out once its names have come so many times in a row. */
const LASTING = 4;

/** The names that the long way last gave, how often it has, and the shape of the records that have them. */
let names: readonly string[] = [];
let repeats = 0;
let shape: Shape | undefined;

/** A record that prints in a way of its own may stand for a number or a date. */
function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  return value.toString === Object.prototype.toString && Object.getPrototypeOf(value) === Object.prototype;
}

function shapeOf(value: unknown): Shape | undefined {
  return isPlain(value) ? { keys: Object.keys(value), inner: Object.values(value).map(shapeOf) } : undefined;
}

/** Puts a record's scalars in `values` from `at` on, and tells where they end, or -1 if it has another shape. */
function gather(record: unknown, { keys, inner }: Shape, values: unknown[], at: number): number {
  if (!isPlain(record)) return -1;
  let count = 0;
  for (const key in record) {
    if (key !== keys[count] || !hasOwn.call(record, key)) return -1;
    const value = record[key];
    const held = inner[count++];
    if (held !== undefined) at = gather(value, held, values, at);
    else if (typeof value !== "object" || value === null) values[at++] = value;
    else return -1;
    if (at < 0) return -1;
  }
  return count === keys.length ? at : -1;
}

/** What `flattenRecord` gives. */
export function flattenAlike(x: object): ReturnType<Flatten> {
  if (shape !== undefined) {
    const known = { names, values: new Array<unknown>(names.length) };
    if (gather(x, shape, known.values, 0) >= 0) return known;
  }
  const flat = flattenRecord(x);
  if (flat.names.length !== names.length || flat.names.some((name, i) => name !== names[i])) {
    [names, repeats, shape] = [flat.names, 0, undefined];
  } else if (++repeats === LASTING) {
    const found = shapeOf(x);
    // A Date, a list or a Map in it has names that no shape tells.
    if (found !== undefined && gather(x, found, [], 0) >= 0) shape = found;
  }
  return flat;
}
