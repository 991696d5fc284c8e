/** How the tail learns. A bundle with only frozen models leaves this out. */
import { withRoom } from "../core/arrays.js";
import type { Change } from "./changes.js";
import { CENTRE, KEY, MEAN, RECENT, SCALE, SEEN, SINCE, STRIDE, type Tail } from "./tail.js";

/** The rows over which a feature must prove common. */
const WINDOW = 512;
/** The values from which a centre is taken. */
const CENTRE_SAMPLE = 16;
const LONGEST_NAME = 80;

/** Makes an entry for a feature first seen in row `now`. */
export function addEntry(tail: Tail, key: number, value: number, now: number): number {
  tail.entries ??= new Map();
  const entry = tail.size < tail.capacity ? tail.size++ : evict(tail, tail.entries);
  tail.table = withRoom(tail.table, STRIDE * tail.size);
  const { table } = tail;
  const at = STRIDE * entry;
  table[at + KEY] = key;
  table[at + SEEN] = 1;
  table[at + RECENT] = 1;
  table[at + SINCE] = now;
  table[at + MEAN] = value;
  table[at + CENTRE] = 0;
  table[at + SCALE] = Math.abs(value);
  tail.entries.set(key, entry);
  tail.names[entry] = null;
  return entry;
}

/** Gives a new entry the past that its feature has had elsewhere. */
export function givePast(
  tail: Tail,
  entry: number,
  { seen, centre, scale }: { seen: number; centre: number; scale: number },
): void {
  tail.table[STRIDE * entry + SEEN] = seen;
  tail.table.set([centre, scale], STRIDE * entry + CENTRE);
  tail.centred ||= centre !== 0;
}

/** Counts a sighting in row `now`. Returns the share of recent rows that held it if that is common, else 0. */
export function sight(tail: Tail, entry: number, value: number, now: number): number {
  const { table } = tail;
  const at = STRIDE * entry;
  table[at + MEAN] += (value - table[at + MEAN]) / ++table[at + SEEN];
  table[at + SCALE] = Math.max(table[at + SCALE], Math.abs(value - table[at + CENTRE]));
  if (now - table[at + SINCE] > WINDOW) {
    table[at + SINCE] = now;
    table[at + RECENT] = 0;
  }
  // Early on, two sightings are enough. Later it takes eight in a window, which thousands of IDs do not reach by chance.
  const common = ++table[at + RECENT] >= Math.min(8, 2 + Math.floor(now / 64));
  return common ? table[at + RECENT] / (Math.min(now, WINDOW) + 2) : 0;
}

/** Centres a number whose values lie far from zero, where it would otherwise pass for a second intercept. */
export function centreIfFar(tail: Tail, entry: number, changes: Change[]): void {
  const { table } = tail;
  const at = STRIDE * entry;
  if (table[at + CENTRE] !== 0 || table[at + SEEN] < CENTRE_SAMPLE) return;
  const spread = table[at + SCALE] - Math.abs(table[at + MEAN]);
  if (!(spread > 0 && spread < Math.abs(table[at + MEAN]))) return;
  const shift = table[at + MEAN] / table[at + SCALE];
  changes.push({ kind: "recentred", entry, shift, stretch: spread / table[at + SCALE] });
  table[at + CENTRE] = table[at + MEAN];
  table[at + SCALE] = spread;
  tail.centred = true;
}

export function nameEntry(tail: Tail, entry: number, name: string): void {
  // Joined afresh, or the engine would keep alive the whole text that a word was cut from.
  tail.names[entry] = name.slice(0, LONGEST_NAME).split("").join("");
}

/** Marks an entry whose feature has moved to the full matrix as the first to go. */
export function releaseEntry(tail: Tail, entry: number): void {
  tail.table[STRIDE * entry + SEEN] = 0;
  tail.names[entry] = null;
}

/** The clock algorithm: the hand goes round, halving counts, until it finds an entry seen at most once. */
function evict(tail: Tail, entries: Map<number, number>): number {
  const { table } = tail;
  for (;;) {
    const entry = tail.hand;
    tail.hand = (entry + 1) % tail.capacity;
    if (table[STRIDE * entry + SEEN] <= 1) {
      entries.delete(tail.key(entry));
      return entry;
    }
    table[STRIDE * entry + SEEN] /= 2;
  }
}
