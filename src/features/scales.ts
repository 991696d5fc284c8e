import { EMPTY, withRoom } from "../core/arrays.js";
import { ROUNDING } from "../core/check.js";
import type { Change } from "./changes.js";
import { type Clip, FARTHEST, NEAR } from "./clip.js";
import type { FeatureVector } from "./vector.js";

// A slot's numbers stand together.
const CENTRE = 0;
const FACTOR = 1;
const COUNT = 2;
const MEAN = 3;
const VARIANCE = 4;
/** The count at which centre and factor next catch up with the mean and variance. */
const DUE = 5;
/** The first value, and the distance to the only other one: 0 until there is one, and -1 once there is a third. */
const FIRST = 6;
const GAP = 7;
/** How much the deviation has grown since the warm-up, as far as the weights have followed it. */
const GROWTH = 8;
/** The present window's range, and the count at which it closes. */
const LOW = 9;
const HIGH = 10;
const CLOSES = 11;
/** The least range above 0 of the windows before, or 0. */
const NARROWEST = 12;
/** The last window's highest value while each has stood above the one before, and then `NEVER`. */
const PEAK = 13;
/** Where the z = 0 that the weights began with now stands. With `GROWTH`, that is all the restating so far. */
const ORIGIN = 14;
/** The mean absolute deviation. */
const ABSOLUTE = 15;
export const STRIDE = 16;

/** Past every value, and yet finite, as saved numbers are. */
const NEVER = 1e300;
/** For this many values, each is standardized with statistics that include it. Stale ones would be far off. */
const WARM_UP = 20;
/** The statistics follow about this many values. */
const MEMORY = 10_000;
/** A window holds half as many values as came before it, from `WARM_UP` up to this many. */
const LONGEST_WINDOW = 256;
/** Chance does not make a window this many times narrower than every earlier one. */
const COLLAPSE = 16;
/** Nor does it put so many values in a row this many deviations to one side. */
const DISPLACED = 4;
const DISPLACED_RUN = 100;
/** A deviation is at least this share of the narrowest range, or of a flag's gap, so that a rare flag is not clipped. */
const FLAG_DEVIATION = 0.2;
/** Weights that followed a deviation for ever would blow up the rounding between two equal columns. */
const MOST_GROWTH = 1e6;

/** Welford's update of the statistics at `at`. Small enough to be inlined, so that `value` is not boxed. */
function average(table: Float64Array, at: number, value: number): void {
  const count = ++table[at + COUNT];
  const share = count < MEMORY ? 1 / count : 1 / MEMORY;
  const offset = value - table[at + MEAN];
  const mean = table[at + MEAN] + share * offset;
  table[at + MEAN] = mean;
  table[at + VARIANCE] += share * (offset * (value - mean) - table[at + VARIANCE]);
  table[at + ABSOLUTE] += share * (Math.abs(value - mean) - table[at + ABSOLUTE]);
}

/** Takes in `values[slot]`, where a wild value counts as a far one, and watches for a third different value. */
function include(table: Float64Array, at: number, values: Float64Array, slot: number): void {
  let value = values[slot];
  const z = (value - table[at + CENTRE]) * table[at + FACTOR];
  if (Math.abs(z) > FARTHEST && table[at + COUNT] >= WARM_UP) {
    value = table[at + CENTRE] + (Math.sign(z) * DISPLACED) / table[at + FACTOR];
  } else if (table[at + GAP] >= 0) {
    if (table[at + COUNT] === 0) table[at + FIRST] = value;
    const distance = Math.abs(value - table[at + FIRST]);
    if (distance > 0 && distance !== table[at + GAP]) table[at + GAP] = table[at + GAP] === 0 ? distance : -1;
  }
  average(table, at, value);
}

function refresh(table: Float64Array, at: number): void {
  const deviation = Math.max(
    Math.sqrt(table[at + VARIANCE]),
    FLAG_DEVIATION * Math.max(table[at + GAP], table[at + NARROWEST]),
  );
  table[at + CENTRE] = table[at + MEAN];
  table[at + FACTOR] = deviation > ROUNDING * Math.abs(table[at + MEAN]) && deviation > 1e-150 ? 1 / deviation : 0;
  table[at + DUE] = table[at + COUNT] + Math.min(table[at + COUNT], MEMORY) / 16;
}

/** Notes that the weights follow a slot from this centre and factor to its present ones. */
function follow(table: Float64Array, at: number, slot: number, centre: number, factor: number): Change {
  const shift = (table[at + CENTRE] - centre) * factor;
  const stretch = factor / table[at + FACTOR];
  table[at + GROWTH] *= stretch;
  table[at + ORIGIN] = (table[at + ORIGIN] - shift) / stretch;
  return { kind: "rescaled", slot, shift, stretch };
}

function isDisplaced(table: Float64Array, at: number): boolean {
  const distance = Math.max(table[at + LOW] - table[at + CENTRE], table[at + CENTRE] - table[at + HIGH]);
  return distance * table[at + FACTOR] > DISPLACED;
}

/** Opens the next window, and tells whether this one's values belie the scale. */
function closeWindow(table: Float64Array, at: number): boolean {
  const range = table[at + HIGH] - table[at + LOW];
  const narrowest = table[at + NARROWEST];
  const varies = range > ROUNDING * Math.abs(table[at + HIGH]);
  const belies = varies && (COLLAPSE * range < narrowest || isDisplaced(table, at));
  if (varies && (narrowest === 0 || range < narrowest)) table[at + NARROWEST] = range;
  table[at + PEAK] = table[at + LOW] > table[at + PEAK] ? table[at + HIGH] : NEVER;
  table[at + LOW] = NEVER;
  table[at + HIGH] = -NEVER;
  table[at + CLOSES] = table[at + COUNT] + Math.min(Math.max(table[at + COUNT] >> 1, WARM_UP), LONGEST_WINDOW);
  return belies;
}

/**
 * Standardizes the dense features, z = (x − centre)·factor, by their running mean and deviation. After a warm-up each
 * keeps its centre and factor for a while, and the weights are restated when these move, so that a moving scale adds
 * no error of its own. Slot 0 is the intercept's.
 *
 * A wild value hardly moves the statistics. When a whole window of values lies far to one side, or their range has
 * collapsed, as after a change of unit or a wild value in the warm-up, the slot starts anew.
 *
 * @see Dixon (1960), Simplified Estimation from Censored Normal Samples, for winsorizing
 */
export class Scales {
  table: Float64Array = EMPTY;

  addNumber(slot: number): void {
    this.table = withRoom(this.table, STRIDE * (slot + 1));
  }

  /** Takes in a new number's first value. */
  begin(slot: number, value: number): void {
    this.table.set([value, 0, 1, value, 0, 0, value, 0, 1, value, value, WARM_UP, 0, -NEVER, 0, 0], STRIDE * slot);
  }

  /** Adds a feature of zeros and ones that has been 1 in about `share` of the rows. */
  addFlag(slot: number, share: number): void {
    this.addNumber(slot);
    this.table.set([0, 0, WARM_UP, share, share * (1 - share), 0, 0, 1, 1, 0, 1, NEVER, 0, NEVER], STRIDE * slot);
    refresh(this.table, STRIDE * slot);
  }

  centre(slot: number): number {
    return this.table[STRIDE * slot + CENTRE];
  }

  factor(slot: number): number {
    return this.table[STRIDE * slot + FACTOR];
  }

  count(slot: number): number {
    return this.table[STRIDE * slot + COUNT];
  }

  /** The usual size of a standardized value: 1, or less for a rare flag. */
  spread(slot: number): number {
    return Math.sqrt(Math.max(0, this.table[STRIDE * slot + VARIANCE])) * this.factor(slot);
  }

  /** The share of a number's variance that its usual values have: 1, unless most of it comes from a few wild ones. */
  bulk(slot: number): number {
    const [gap, absolute, variance] = [GAP, ABSOLUTE, VARIANCE].map((field) => this.table[STRIDE * slot + field]);
    return gap < 0 && variance > 0 ? Math.min(1, (2 * absolute * absolute) / variance) : 1;
  }

  /** How the weights have been restated since the slot began: its z is now origin + z ÷ growth of the z then. */
  restating(slot: number): [origin: number, growth: number] {
    return [this.table[STRIDE * slot + ORIGIN], this.table[STRIDE * slot + GROWTH]];
  }

  /** Whether the values are whole numbers that have only risen, by 1 or more a row, as row numbers do. */
  isCounter(slot: number): boolean {
    const [first, count, high, peak] = [FIRST, COUNT, HIGH, PEAK].map((field) => this.table[STRIDE * slot + field]);
    const rises = Math.abs(peak) < NEVER && count >= 2 * WARM_UP;
    return rises && Number.isInteger(first) && Number.isInteger(peak) && Math.max(peak, high) - first >= count - 1;
  }

  /** Fills `z` from `values`, clipped, and lists the far ones. A missing value gives 0. */
  standardize(features: FeatureVector, clip: Clip): void {
    const { table } = this;
    const { values, z, size } = features;
    z[0] = 1;
    for (let slot = 1, at = STRIDE; slot < size; slot++, at += STRIDE) {
      const factor = table[at + FACTOR];
      const standard = (values[slot] - table[at + CENTRE]) * factor;
      z[slot] = standard;
      if (!(Math.abs(standard) <= NEAR) || factor === 0 || table[at + COUNT] < WARM_UP) {
        this.standardizeUnusual(features, slot, clip);
      }
    }
  }

  learn({ values, size, farCount, farSlots, farValues }: FeatureVector, changes: Change[]): void {
    const { table } = this;
    for (let i = 0; i < farCount; i++) if (Math.abs(farValues[i]) > DISPLACED) this.watchRun(STRIDE * farSlots[i]);
    for (let slot = 1, at = STRIDE; slot < size; slot++, at += STRIDE) {
      const value = values[slot];
      if (Number.isNaN(value)) continue;
      if (farCount === 0 && table[at + GAP] < 0) average(table, at, value);
      else include(table, at, values, slot);
      if (value < table[at + LOW]) table[at + LOW] = value;
      if (value > table[at + HIGH]) table[at + HIGH] = value;
      const count = table[at + COUNT];
      const factor = table[at + FACTOR];
      const current =
        count > WARM_UP && count < table[at + DUE] && factor > 0 && table[at + VARIANCE] * factor * factor < 1.2;
      if (!current || count >= table[at + CLOSES]) this.catchUp(values, slot, current, changes);
    }
  }

  /** Whether a slot has gone on from another's statistics, and not started anew since. */
  continues(slot: number, other: Scales, from: number): boolean {
    return this.table[STRIDE * slot + FIRST] === other.table[STRIDE * from + FIRST];
  }

  /** Gives a slot the statistics of other slots' values together. Each of them began with `shared` values. */
  pool(slot: number, sources: readonly (readonly [Scales, slot: number])[], shared: number): void {
    const { table } = this;
    const at = STRIDE * slot;
    const parts = sources.map(([scales, from]) => scales.table.subarray(STRIDE * from, STRIDE * (from + 1)));
    const [first] = parts;
    const sum = (of: (part: Float64Array) => number): number => parts.reduce((all, part) => all + of(part), 0);
    const mean = (of: (part: Float64Array) => number): number =>
      sum((part) => part[COUNT] * of(part)) / sum((part) => part[COUNT]);
    const centre = first[MEAN] + mean((part) => part[MEAN] - first[MEAN]);
    const variance = mean((part) => part[VARIANCE] + (part[MEAN] - centre) ** 2);
    const count = first[COUNT] + sum((part) => (part === first ? 0 : Math.max(0, part[COUNT] - shared)));
    table.set(first, at);
    table.set([count, centre, variance], at + COUNT);
    table[at + ABSOLUTE] = mean((part) => Math.hypot(part[ABSOLUTE], part[MEAN] - centre));
    table[at + CLOSES] += count - first[COUNT];
    table[at + NARROWEST] = parts.reduce((least, part) => Math.min(least, part[NARROWEST] || least), first[NARROWEST]);
    if (4 * variance > 1.01 * first[GAP] ** 2 || parts.some((part) => part[GAP] < 0)) table[at + GAP] = -1;
    refresh(table, at);
    if (shared === 0) [table[at + ORIGIN], table[at + GROWTH]] = [0, 1];
    else if (first[FACTOR] > 0 && table[at + FACTOR] > 0) follow(table, at, slot, first[CENTRE], first[FACTOR]);
  }

  /** A far value may begin a run, which then gets a window of its own. */
  private watchRun(at: number): void {
    const { table } = this;
    if (table[at + CLOSES] === NEVER || (table[at + LOW] < NEVER && isDisplaced(table, at))) return;
    table[at + LOW] = NEVER;
    table[at + HIGH] = -NEVER;
    table[at + CLOSES] = table[at + COUNT] + DISPLACED_RUN;
  }

  private standardizeUnusual(features: FeatureVector, slot: number, clip: Clip): void {
    const { table } = this;
    const { values, z } = features;
    const at = STRIDE * slot;
    if (Number.isNaN(values[slot])) {
      z[slot] = 0;
      return;
    }
    if (table[at + COUNT] < WARM_UP || (table[at + FACTOR] === 0 && values[slot] !== table[at + FIRST])) {
      const { trial } = features;
      for (let field = 0; field < STRIDE; field++) trial[field] = table[at + field];
      include(trial, 0, values, slot);
      refresh(trial, 0);
      z[slot] = (values[slot] - trial[CENTRE]) * trial[FACTOR];
    }
    if (Math.abs(z[slot]) <= (table[at + GAP] > 0 ? 1 / FLAG_DEVIATION : NEAR)) return;
    features.noteFar(slot);
    z[slot] = Math.min(Math.max(z[slot], -clip.limit), clip.limit);
  }

  private catchUp(values: Float64Array, slot: number, current: boolean, changes: Change[]): void {
    const { table } = this;
    const at = STRIDE * slot;
    const centre = table[at + CENTRE];
    const factor = table[at + FACTOR];
    const z = (values[slot] - centre) * factor;
    if (table[at + COUNT] >= table[at + CLOSES] && closeWindow(table, at)) {
      this.begin(slot, values[slot]);
      changes.push({ kind: "retired", slot, shift: Math.min(Math.max(z, -FARTHEST), FARTHEST) });
      return;
    }
    if (current) return;
    refresh(table, at);
    if (table[at + COUNT] <= WARM_UP || factor === 0) return;
    if (!(table[at + GROWTH] * (factor / table[at + FACTOR]) <= MOST_GROWTH)) return;
    changes.push(follow(table, at, slot, centre, factor));
  }
}
