import { EMPTY } from "../core/arrays.js";
import { COUNT } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import { exponentOf, powerOfTwo } from "../kernel/platform.js";
import { isRare } from "./names.js";

// An entry's numbers stand together.
export const KEY = 0;
/** How often it has been seen, halved whenever it is spared from eviction. */
export const SEEN = 1;
/** Its sightings since the row `SINCE`. */
export const RECENT = 2;
export const SINCE = 3;
/** The mean of its values, what is taken off each of them, and the largest magnitude that this has left. */
export const MEAN = 4;
export const CENTRE = 5;
export const SCALE = 6;
export const STRIDE = 7;

/** The next number of four binary digits. A frozen model keeps each scale, which must not be some row's very cell. */
export function roundedUp(size: number): number {
  if (size < 1e-300) return size;
  const unit = powerOfTwo(exponentOf(size) - 3);
  return Math.ceil(size / unit) * unit;
}

function frozenTable(state: State, size: number): Float64Array {
  const keys = state.list("keys") as number[];
  state.expect(
    "keys",
    keys.length === size && keys.every((key) => COUNT.holds(key) && key < 2 ** 30),
    "a hash for each name",
  );
  const table = new Float64Array(STRIDE * size);
  for (let entry = 0; entry < size; entry++) {
    table[STRIDE * entry + KEY] = keys[entry];
    table[STRIDE * entry + SCALE] = 1;
  }
  const scales = state.numbers("scales");
  for (let at = 0; at < scales.length; at += 3) {
    state.expect("scales", scales[at] in keys && scales[at + 2] > 0, "entries, each with a centre and a scale");
    table.set(scales.subarray(at + 1, at + 3), STRIDE * scales[at] + CENTRE);
  }
  return table;
}

/**
 * The features outside the full matrix, found by a 30-bit hash of their names. Entries are made as they are needed.
 * Once there are `capacity`, a new one takes the place of one that is rarely seen, so IDs do not push words out.
 */
export class Tail {
  size = 0;
  /** The name of each entry that has recurred. One that is seen once, as an ID is, costs no string. */
  readonly names: (string | null)[] = [];
  /** Whether any entry has had a centre. Until then, no zero need be looked up. */
  centred = false;
  table: Float64Array = EMPTY;
  entries: Map<number, number> | undefined = undefined;
  /** Where the search for an entry to evict goes on. */
  hand = 0;

  constructor(readonly capacity: number) {}

  /** The entry with this key, or -1. */
  find(key: number): number {
    return this.entries?.get(key) ?? -1;
  }

  key(entry: number): number {
    return this.table[STRIDE * entry + KEY] | 0;
  }

  mean(entry: number): number {
    return this.table[STRIDE * entry + MEAN];
  }

  centre(entry: number): number {
    return this.table[STRIDE * entry + CENTRE];
  }

  scale(entry: number): number {
    return this.table[STRIDE * entry + SCALE];
  }

  seen(entry: number): number {
    return this.table[STRIDE * entry + SEEN];
  }

  /** A `frozen` state has only each entry's key, and the entry, centre and scale of those that are not plain. */
  state(frozen: boolean, rows: number): Snapshot["state"] {
    const { names, hand } = this;
    if (!frozen) return { names, entries: this.table.subarray(0, STRIDE * this.size), hand };
    const scaled = [...names.keys()].filter((entry) => this.centre(entry) !== 0 || this.scale(entry) !== 1);
    const scales = Float64Array.from(
      scaled.flatMap((entry) => [entry, this.centre(entry), roundedUp(this.scale(entry))]),
    );
    // An entry that is frozen already has no count.
    const common = names.map((name, entry) => (this.seen(entry) > 0 && isRare(this.seen(entry), rows) ? null : name));
    return { names: common, keys: names.map((_, entry) => this.key(entry)), scales };
  }

  restore(state: State): void {
    const names = state.list("names") as (string | null)[];
    const fits = names.length <= this.capacity && names.every((name) => name === null || typeof name === "string");
    state.expect("names", fits, "at most maxTail names or nulls");
    this.size = names.length;
    this.table = state.has("keys") ? frozenTable(state, this.size) : state.numbers("entries", STRIDE * this.size);
    this.hand = state.has("keys") ? 0 : state.number("hand", COUNT) % this.capacity;
    if (this.size === 0) return;
    this.entries = new Map();
    for (const [entry, name] of names.entries()) {
      this.names.push(name);
      this.centred ||= this.centre(entry) !== 0;
      this.entries.set(this.key(entry), entry);
    }
  }
}
