/**
 * Portable. Standardizes a number, z = (x − centre)·factor, by its running mean and deviation. After a warm-up it
 * keeps its centre and factor for a while, and the weights are restated when these move, so that a moving scale adds
 * no error of its own.
 */
import { ROUNDING } from "../core/magnitudes.js";
import type { int, Memory } from "../kernel/platform.js";

// assembly/pairs.ts loads these by twos: the centre and the factor, and from `COUNT`, `VARIANCE` and `LOW` on.
export const CENTRE = 0;
export const FACTOR = 1;
export const COUNT = 2;
export const MEAN = 3;
export const VARIANCE = 4;
/** The count at which centre and factor next catch up with the mean and variance. */
export const DUE = 5;
/** How much the deviation has grown since the weight last got its prior. */
export const GROWTH = 6;
/** How many values in a row have lain far above the centre, or if negative far below. */
export const RUN = 7;
/** The present window's range, and the count at which it closes. */
export const LOW = 8;
export const HIGH = 9;
export const CLOSES = 10;
/** The least range above 0 of the windows before, or 0. */
export const NARROWEST = 11;
/** Two extremes: that of the values, and that of their negatives. */
export const TOP = 12;
export const BOTTOM = 20;
/** How many values were the greatest so far. */
export const RISES = 28;
export const SCALE = 29;

// An extreme: the greatest few values in falling order, and then how often each has come.
export const GREATEST = 0;
export const RUNNER_UP = 1;
export const RANKS = 4;
export const TIMES = 4;

// What `observe` may find.
export const NOTHING = 0;
/** The centre and the factor have moved. */
export const RESCALED = 1;
/** The latest values belie the scale, as after a change of unit or a wild value in the warm-up. */
export const BELIED = 2;
/** The value is a code. */
export const CODE = 3;

/** Past every value, and yet finite, as saved numbers are. */
export const NEVER = 1e300;
/** In deviations: where a value is clipped at the least and at the most. */
export const NEAR: number = 5;
export const FAR: number = 40;
/** Further than this many deviations, a value is no further for any purpose. */
export const HORIZON = 1e6;
/** For this many values, each is standardized with statistics that include it. Stale ones would be far off. */
export const WARM_UP: number = 20;
/** The statistics follow about this many values. */
export const MEMORY: number = 10_000;
/** The centre and the factor catch up early if the variance has grown this many times. */
export const STALE = 1.2;
/** A window holds half as many values as came before it, from `WARM_UP` up to this many. */
const LONGEST_WINDOW: number = 256;
/** Chance does not make a window this many times narrower than every earlier one. */
const COLLAPSE: number = 16;
/** Nor does it put so many values in a row far to one side. */
const DISPLACED_RUN: number = 100;
/** A code has come so often, and lies this many times further from the other values than they lie apart. */
const CODE_TIMES: number = 3;
const CODE_GAP: number = 2;

export function openScale(m: Memory, at: int): void {
  for (let field = 0; field < SCALE; field++) m[at + field] = 0;
  m[at + GROWTH] = 1;
  m[at + LOW] = NEVER;
  m[at + HIGH] = -NEVER;
  m[at + CLOSES] = WARM_UP;
  for (let extreme = at + TOP; extreme <= at + BOTTOM; extreme += BOTTOM - TOP) {
    for (let place = 0; place < RANKS; place++) m[extreme + place] = -NEVER;
  }
}

function inverseOf(deviation: number, mean: number): number {
  return deviation > ROUNDING * Math.abs(mean) && deviation > 1e-150 ? 1 / deviation : 0;
}

/** A value in deviations from the centre, before it is clipped. */
export function deviations(m: Memory, at: int, value: number): number {
  const count = m[at + COUNT];
  if (count >= WARM_UP && m[at + FACTOR] > 0) return (value - m[at + CENTRE]) * m[at + FACTOR];
  const offset = value - m[at + MEAN];
  const others = count / (count + 1);
  const deviation = Math.sqrt(others * (m[at + VARIANCE] + (offset * offset) / (count + 1)));
  return Math.min(Math.max(others * offset * inverseOf(deviation, value), -NEAR), NEAR);
}

/** Sets the centre and the factor. No usual range is more than `NEAR` deviations wide, so a rare flag is not clipped. */
export function refresh(m: Memory, at: int): void {
  const range = m[at + NARROWEST] > 0 ? m[at + NARROWEST] : m[at + HIGH] - m[at + LOW];
  m[at + CENTRE] = m[at + MEAN];
  m[at + FACTOR] = inverseOf(Math.max(Math.sqrt(m[at + VARIANCE]), range / NEAR), m[at + MEAN]);
  m[at + DUE] = m[at + COUNT] + Math.min(m[at + COUNT], MEMORY) / 16;
}

/** Takes in a value. A wild one counts as a far one (Dixon, 1960), so that it hardly moves the statistics. */
export function observe(m: Memory, at: int, value: number): int {
  const factor = m[at + FACTOR];
  const z = (value - m[at + CENTRE]) * factor;
  const count = m[at + COUNT] + 1;
  let counted = value;
  if (Math.abs(z) > NEAR && count > WARM_UP) {
    const side: number = z > 0 ? 1 : -1;
    m[at + RUN] = side * m[at + RUN] > 0 ? m[at + RUN] + side : side;
    if (side * m[at + RUN] >= DISPLACED_RUN) return BELIED;
    if (Math.abs(z) > FAR) counted = m[at + CENTRE] + (side * NEAR) / factor;
  } else {
    m[at + RUN] = 0;
  }
  include(m, at, counted);
  if (value < m[at + LOW]) m[at + LOW] = value;
  if (value > m[at + HIGH]) m[at + HIGH] = value;
  if ((value > m[at + TOP + RANKS - 1] || -value > m[at + BOTTOM + RANKS - 1]) && rank(m, at, value)) return CODE;
  if (count >= m[at + CLOSES] && closeWindow(m, at)) return BELIED;
  if (count > WARM_UP && count < m[at + DUE] && factor > 0 && m[at + VARIANCE] * factor * factor < STALE) {
    return NOTHING;
  }
  return renew(m, at);
}

/** `refresh`, and whether the weights must follow. */
export function renew(m: Memory, at: int): int {
  const hadScale = m[at + COUNT] > WARM_UP && m[at + FACTOR] > 0;
  refresh(m, at);
  return hadScale && m[at + FACTOR] > 0 ? RESCALED : NOTHING;
}

/** Welford's update. */
function include(m: Memory, at: int, value: number): void {
  const count = m[at + COUNT] + 1;
  const share = count < MEMORY ? 1 / count : 1 / MEMORY;
  const offset = value - m[at + MEAN];
  const mean = m[at + MEAN] + share * offset;
  m[at + VARIANCE] += share * (offset * (value - mean) - m[at + VARIANCE]);
  m[at + COUNT] = count;
  m[at + MEAN] = mean;
}

/** Counts `times` sightings of a value in an extreme, and returns its place there, which may be past the last. */
export function join(m: Memory, extreme: int, value: number, times: number): int {
  let place = 0;
  while (place < RANKS && value < m[extreme + place]) place++;
  if (place === RANKS) return place;
  if (value > m[extreme + place]) {
    for (let i = extreme + RANKS - 1; i > extreme + place; i--) {
      m[i] = m[i - 1];
      m[i + TIMES] = m[i + TIMES - 1];
    }
    m[extreme + place] = value;
    m[extreme + TIMES + place] = 0;
  }
  m[extreme + TIMES + place] += times;
  return place;
}

function rank(m: Memory, at: int, value: number): boolean {
  if (value > m[at + TOP + GREATEST]) m[at + RISES] += 1;
  const high = join(m, at + TOP, value, 1);
  const low = join(m, at + BOTTOM, -value, 1);
  return bulkAfter(m, at, TOP, high) > 0 || bulkAfter(m, at, BOTTOM, low) > 0;
}

/**
 * A code is a fact of its own and no quantity: a value that repeats, far from the bulk, as -999 does. Its neighbours,
 * such as -998, may lie far out with it. If the value at this place of one side is a code, returns the place at which
 * the bulk begins, and else 0.
 */
export function bulkAfter(m: Memory, at: int, side: int, place: int): int {
  const extreme = at + side;
  const other = at + TOP + BOTTOM - side;
  if (place >= RANKS || m[extreme + TIMES + place] < CODE_TIMES || m[at + COUNT] < WARM_UP) return 0;
  for (let bulk = place + 1; bulk < RANKS; bulk++) {
    // The other extreme may be wild too, so it counts only where there is nothing else.
    const inner = m[extreme + bulk] + m[other + RUNNER_UP];
    const spread = inner > 0 ? inner : m[extreme + bulk] + m[other + GREATEST];
    const nearest = m[extreme + bulk - 1];
    if (spread > 0 && m[extreme] - nearest <= spread && nearest - m[extreme + bulk] > CODE_GAP * spread) return bulk;
  }
  return 0;
}

/** Opens the next window, and tells whether this one's range has collapsed. */
function closeWindow(m: Memory, at: int): boolean {
  const range = m[at + HIGH] - m[at + LOW];
  const narrowest = m[at + NARROWEST];
  const varies = range > ROUNDING * Math.abs(m[at + HIGH]);
  if (varies && (narrowest === 0 || range < narrowest)) m[at + NARROWEST] = range;
  m[at + LOW] = NEVER;
  m[at + HIGH] = -NEVER;
  m[at + CLOSES] = m[at + COUNT] + Math.min(Math.max(Math.floor(m[at + COUNT] / 2), WARM_UP), LONGEST_WINDOW);
  return varies && COLLAPSE * range < narrowest;
}
