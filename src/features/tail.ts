import { EMPTY, withRoom } from "../core/arrays.js";
import { COUNT } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import { exponentOf, powerOfTwo } from "../kernel/platform.js";
import type { Change } from "./changes.js";

// An entry's numbers stand together.
const KEY = 0;
/** How often it has been seen, halved whenever it is spared from eviction. */
const SEEN = 1;
/** Its sightings since the row `SINCE`. */
const RECENT = 2;
const SINCE = 3;
/** The mean of its values, what is taken off each of them, and the largest magnitude that this has left. */
const MEAN = 4;
const CENTRE = 5;
const SCALE = 6;
const STRIDE = 7;

/** The rows over which a feature must prove common. */
const WINDOW = 512;
/** The values from which a centre is taken. */
const CENTRE_SAMPLE = 16;
const LONGEST_NAME = 80;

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
  private table: Float64Array = EMPTY;
  private entries: Map<number, number> | undefined = undefined;
  private hand = 0;

  constructor(private readonly capacity: number) {}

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

  /** Makes an entry for a feature first seen in row `now`. */
  add(key: number, value: number, now: number): number {
    this.entries ??= new Map();
    const entry = this.size < this.capacity ? this.size++ : this.evict(this.entries);
    this.table = withRoom(this.table, STRIDE * this.size);
    const { table } = this;
    const at = STRIDE * entry;
    table[at + KEY] = key;
    table[at + SEEN] = 1;
    table[at + RECENT] = 1;
    table[at + SINCE] = now;
    table[at + MEAN] = value;
    table[at + CENTRE] = 0;
    table[at + SCALE] = Math.abs(value);
    this.entries.set(key, entry);
    this.names[entry] = null;
    return entry;
  }

  /** Gives a new entry the past that its feature has had elsewhere. */
  assign(entry: number, { seen, centre, scale }: { seen: number; centre: number; scale: number }): void {
    this.table[STRIDE * entry + SEEN] = seen;
    this.table.set([centre, scale], STRIDE * entry + CENTRE);
    this.centred ||= centre !== 0;
  }

  /** Counts a sighting in row `now`. Returns the share of recent rows that held it if that is common, else 0. */
  sight(entry: number, value: number, now: number): number {
    const { table } = this;
    const at = STRIDE * entry;
    table[at + MEAN] += (value - table[at + MEAN]) / ++table[at + SEEN];
    table[at + SCALE] = Math.max(table[at + SCALE], Math.abs(value - table[at + CENTRE]));
    if (now - table[at + SINCE] > WINDOW) {
      table[at + SINCE] = now;
      table[at + RECENT] = 0;
    }
    // Early on, two sightings are telling. Later it takes eight in a window, which thousands of IDs do not reach by chance.
    const common = ++table[at + RECENT] >= Math.min(8, 2 + Math.floor(now / 64));
    return common ? table[at + RECENT] / (Math.min(now, WINDOW) + 2) : 0;
  }

  /**
   * Centres a number whose values lie far from zero, where it would otherwise pass for a second intercept.
   */
  centreIfFar(entry: number, changes: Change[]): void {
    const { table } = this;
    const at = STRIDE * entry;
    if (table[at + CENTRE] !== 0 || table[at + SEEN] < CENTRE_SAMPLE) return;
    const spread = table[at + SCALE] - Math.abs(table[at + MEAN]);
    if (!(spread > 0 && spread < Math.abs(table[at + MEAN]))) return;
    const shift = table[at + MEAN] / table[at + SCALE];
    changes.push({ kind: "recentred", entry, shift, stretch: spread / table[at + SCALE] });
    table[at + CENTRE] = table[at + MEAN];
    table[at + SCALE] = spread;
    this.centred = true;
  }

  name(entry: number, name: string): void {
    // Joined afresh, or the engine would keep alive the whole text that a word was cut from.
    this.names[entry] = name.slice(0, LONGEST_NAME).split("").join("");
  }

  /** Marks an entry whose feature has moved to the full matrix as the first to go. */
  release(entry: number): void {
    this.table[STRIDE * entry + SEEN] = 0;
    this.names[entry] = null;
  }

  /** A `frozen` state has only each entry's key, and the entry, centre and scale of those that are not plain. */
  state(frozen: boolean): Snapshot["state"] {
    const { names, hand } = this;
    if (!frozen) return { names, entries: this.table.subarray(0, STRIDE * this.size), hand };
    const scaled = [...names.keys()].filter((entry) => this.centre(entry) !== 0 || this.scale(entry) !== 1);
    const scales = Float64Array.from(
      scaled.flatMap((entry) => [entry, this.centre(entry), roundedUp(this.scale(entry))]),
    );
    return { names, keys: names.map((_, entry) => this.key(entry)), scales };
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

  /** The clock algorithm: the hand goes round, halving counts, until it finds an entry seen at most once. */
  private evict(entries: Map<number, number>): number {
    const { table } = this;
    for (;;) {
      const entry = this.hand;
      this.hand = (entry + 1) % this.capacity;
      if (table[STRIDE * entry + SEEN] <= 1) {
        entries.delete(this.key(entry));
        return entry;
      }
      table[STRIDE * entry + SEEN] /= 2;
    }
  }
}
