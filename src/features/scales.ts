import { EMPTY, withRoom } from "../core/arrays.js";
import { ROUNDING } from "../core/check.js";
import type { Change } from "./changes.js";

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
/** The range of the values that check the warm-up. */
const LOW = 8;
const HIGH = 9;
/** How much the deviation has grown since the warm-up, as far as the weights have followed it. */
const GROWTH = 10;
export const STRIDE = 11;

/** For this many values, each is standardized with statistics that include it. Stale ones would be far off. */
const WARM_UP = 20;
/** If the next as many lie within this share of a deviation, the warm-up held a wild value, and starts anew. */
const HUDDLE = 0.25;
/** A value further out than this many deviations counts as if it stood there. Amounts of money do reach dozens. */
const CLIP = 40;
/** A flag's deviation counts as at least this share of its gap, so that a rare one is not blown up. */
const FLAG_DEVIATION = 0.2;
/** Weights that followed a deviation for ever would blow up the rounding between two equal columns. */
const MOST_GROWTH = 1e6;
/** The statistics follow about this many values. */
const MEMORY = 10_000;

const trial: Float64Array = /* @__PURE__ */ new Float64Array(STRIDE);

/** Takes `values[slot]` into the statistics at `at`. */
function include(table: Float64Array, at: number, values: Float64Array, slot: number): void {
  let value = values[slot];
  if (table[at + COUNT] === 0) table[at + FIRST] = value;
  if (table[at + GAP] >= 0) {
    const distance = Math.abs(value - table[at + FIRST]);
    if (distance > 0 && distance !== table[at + GAP]) table[at + GAP] = table[at + GAP] === 0 ? distance : -1;
  } else if (table[at + COUNT] >= WARM_UP) {
    const z = (value - table[at + CENTRE]) * table[at + FACTOR];
    if (Math.abs(z) > CLIP) value = table[at + CENTRE] + (Math.sign(z) * CLIP) / table[at + FACTOR];
  }
  const share = 1 / Math.min(++table[at + COUNT], MEMORY);
  const offset = value - table[at + MEAN];
  table[at + MEAN] += share * offset;
  table[at + VARIANCE] += share * (offset * (value - table[at + MEAN]) - table[at + VARIANCE]);
}

/** Follows the values after the warm-up, and tells at the last of them whether they belie it. */
function beliesWarmUp(table: Float64Array, at: number, values: Float64Array, slot: number): boolean {
  const first = table[at + COUNT] <= WARM_UP + 1;
  if (first || values[slot] < table[at + LOW]) table[at + LOW] = values[slot];
  if (first || values[slot] > table[at + HIGH]) table[at + HIGH] = values[slot];
  const range = (table[at + HIGH] - table[at + LOW]) * table[at + FACTOR];
  return table[at + COUNT] === 2 * WARM_UP && range > 0 && range < HUDDLE;
}

function refresh(table: Float64Array, at: number): void {
  const deviation = Math.max(Math.sqrt(table[at + VARIANCE]), FLAG_DEVIATION * table[at + GAP]);
  table[at + CENTRE] = table[at + MEAN];
  table[at + FACTOR] = deviation > ROUNDING * Math.abs(table[at + MEAN]) && deviation > 1e-150 ? 1 / deviation : 0;
  table[at + DUE] = table[at + COUNT] + Math.min(table[at + COUNT], MEMORY) / 16;
}

/**
 * Standardizes the dense features. After a warm-up each keeps its centre and factor for a while, and the weights
 * are adjusted when these move, so that a moving scale adds no error of its own. Slot 0 is the intercept's.
 */
export class Scales {
  table: Float64Array = EMPTY;

  addNumber(slot: number): void {
    this.table = withRoom(this.table, STRIDE * (slot + 1));
  }

  /** Takes in a new number's first value. */
  begin(slot: number, value: number): void {
    this.table.set([value, 0, 1, value, 0, 0, value, 0, 0, 0, 1], STRIDE * slot);
  }

  /** Adds a feature of zeros and ones that has been 1 in about `share` of the rows. */
  addFlag(slot: number, share: number): void {
    this.addNumber(slot);
    this.table.set([0, 0, WARM_UP, share, share * (1 - share), 0, 0, 1, 0, 0, 1], STRIDE * slot);
    refresh(this.table, STRIDE * slot);
  }

  centre(slot: number): number {
    return this.table[STRIDE * slot + CENTRE];
  }

  factor(slot: number): number {
    return this.table[STRIDE * slot + FACTOR];
  }

  /** The usual size of a standardized value: 1, or less for a rare flag. */
  spread(slot: number): number {
    return Math.sqrt(Math.max(0, this.table[STRIDE * slot + VARIANCE])) * this.factor(slot);
  }

  /** Writes the standardized `values` to `z`. A missing one gives 0. */
  standardize(values: Float64Array, z: Float64Array, size: number): void {
    const { table } = this;
    z[0] = 1;
    for (let slot = 1, at = STRIDE; slot < size; slot++, at += STRIDE) {
      let scaled = (values[slot] - table[at + CENTRE]) * table[at + FACTOR];
      if (table[at + COUNT] < WARM_UP || (table[at + FACTOR] === 0 && values[slot] !== table[at + FIRST])) {
        for (let field = 0; field < STRIDE; field++) trial[field] = table[at + field];
        include(trial, 0, values, slot);
        refresh(trial, 0);
        scaled = (values[slot] - trial[CENTRE]) * trial[FACTOR];
      }
      z[slot] = Math.abs(scaled) <= CLIP ? scaled : scaled > 0 ? CLIP : scaled < 0 ? -CLIP : 0;
    }
  }

  learn(values: Float64Array, z: Float64Array, size: number, changes: Change[]): void {
    const { table } = this;
    for (let slot = 1, at = STRIDE; slot < size; slot++, at += STRIDE) {
      if (Number.isNaN(values[slot])) continue;
      include(table, at, values, slot);
      if (table[at + COUNT] <= 2 * WARM_UP && beliesWarmUp(table, at, values, slot)) {
        this.begin(slot, values[slot]);
        continue;
      }
      const factor = table[at + FACTOR];
      const warm = table[at + COUNT] > WARM_UP && factor > 0;
      if (warm && table[at + COUNT] < table[at + DUE] && table[at + VARIANCE] * factor * factor < 1.2) continue;
      const centre = table[at + CENTRE];
      refresh(table, at);
      const shift = (table[at + CENTRE] - centre) * factor;
      const stretch = factor / table[at + FACTOR];
      if (!(warm && table[at + GROWTH] * stretch <= MOST_GROWTH)) continue;
      table[at + GROWTH] *= stretch;
      changes.push({ kind: "rescaled", slot, shift, stretch, leap: Math.abs(z[slot]) === CLIP });
    }
  }
}
