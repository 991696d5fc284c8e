// What src/step/pairs.ts stands for in WebAssembly: the sums of scales.ts and sums.ts, on two numbers at a time.
import {
  CELL,
  EXCESS,
  familyOf,
  intAt,
  POSTPONED,
  POSTPONED_WIDTH,
  ROWS,
  SIZE,
  SLOT,
  VALUE,
  X,
} from "../src/step/layout";
import {
  BOTTOM,
  CENTRE,
  CLOSES,
  COUNT,
  LOW,
  MEMORY,
  NEAR,
  RANKS,
  RUN,
  SCALE,
  STALE,
  TOP,
  VARIANCE,
  WARM_UP,
} from "../src/step/scales";
import { ALARM, FIRST_OF_H, GRADIENT, NOISE_GRADIENT, RECENT_GRADIENT, RECENT_SQUARES } from "../src/step/sums";
import { address, type Memory, wholeOf } from "./platform";

/** Before so many rows, too few values are usual to try. */
const YOUTH: f64 = 128;

/** The doubles at two addresses. */
function gather(a: usize, b: usize): v128 {
  return v128.load_lane<f64>(b, v128.load_zero<f64>(a), 1);
}

// Of two neighbouring fields that were loaded together for each number, the first and the second.
function firsts(a: v128, b: v128): v128 {
  return v128.shuffle<f64>(a, b, 0, 2);
}

function seconds(a: v128, b: v128): v128 {
  return v128.shuffle<f64>(a, b, 1, 3);
}

function storeFields(a: usize, b: usize, first: v128, second: v128): void {
  v128.store(a, firsts(first, second));
  v128.store(b, seconds(first, second));
}

export function standardizePairs(m: Memory, cell: i32, scale: i32, left: i32, x: i32): i32 {
  let done = 0;
  for (let from = address(m, cell), a = address(m, scale); done < left; from += 16 * CELL, a += 16 * SCALE) {
    // A last number that has no partner stands for both.
    const step = <usize>(done + 1 < left);
    const b = a + step * 8 * SCALE;
    const next = from + step * 8 * CELL;
    const ofA = v128.load(a + 8 * CENTRE);
    const ofB = v128.load(b + 8 * CENTRE);
    const factor = seconds(ofA, ofB);
    const z = f64x2.mul(f64x2.sub(gather(from + 8 * VALUE, next + 8 * VALUE), firsts(ofA, ofB)), factor);
    const isWarm = f64x2.ge(gather(a + 8 * COUNT, b + 8 * COUNT), f64x2.splat(WARM_UP));
    const isNear = f64x2.le(f64x2.abs(z), f64x2.splat(NEAR));
    if (i64x2.bitmask(v128.and(v128.and(isWarm, isNear), f64x2.gt(factor, f64x2.splat(0)))) !== 3) return done;
    store<u64>(from + 8 * EXCESS, 0);
    store<u64>(next + 8 * EXCESS, 0);
    v128.store_lane<f64>(address(m, x + wholeOf(load<f64>(from + 8 * SLOT))), z, 0);
    v128.store_lane<f64>(address(m, x + wholeOf(load<f64>(next + 8 * SLOT))), z, 1);
    done += 2;
  }
  return left;
}

export function observePairs(m: Memory, cell: i32, scale: i32, left: i32, isWaiting: bool): i32 {
  if (m[ROWS] < YOUTH) return 0;
  const one = f64x2.splat(1);
  const waits = i64x2.splat(-(<i64>isWaiting));
  let done = 0;
  for (let from = address(m, cell), a = address(m, scale); done < left; from += 16 * CELL, a += 16 * SCALE) {
    const step = <usize>(done + 1 < left);
    const b = a + step * 8 * SCALE;
    const value = gather(from + 8 * VALUE, from + step * 8 * CELL + 8 * VALUE);
    let ofA = v128.load(a + 8 * CENTRE);
    let ofB = v128.load(b + 8 * CENTRE);
    const factor = seconds(ofA, ofB);
    let isUsual = f64x2.le(f64x2.abs(f64x2.mul(f64x2.sub(value, firsts(ofA, ofB)), factor)), f64x2.splat(NEAR));
    isUsual = v128.and(isUsual, f64x2.gt(factor, f64x2.splat(0)));
    isUsual = v128.and(isUsual, f64x2.le(value, gather(a + 8 * (TOP + RANKS - 1), b + 8 * (TOP + RANKS - 1))));
    const bottom = gather(a + 8 * (BOTTOM + RANKS - 1), b + 8 * (BOTTOM + RANKS - 1));
    isUsual = v128.and(isUsual, f64x2.le(f64x2.neg(value), bottom));

    ofA = v128.load(a + 8 * COUNT);
    ofB = v128.load(b + 8 * COUNT);
    const count = f64x2.add(firsts(ofA, ofB), one);
    const offset = f64x2.sub(value, seconds(ofA, ofB));
    const share = f64x2.div(one, f64x2.pmin(count, f64x2.splat(MEMORY)));
    const mean = f64x2.add(seconds(ofA, ofB), f64x2.mul(share, offset));
    isUsual = v128.and(isUsual, f64x2.gt(count, f64x2.splat(WARM_UP)));
    isUsual = v128.and(isUsual, f64x2.lt(count, gather(a + 8 * CLOSES, b + 8 * CLOSES)));

    ofA = v128.load(a + 8 * VARIANCE);
    ofB = v128.load(b + 8 * VARIANCE);
    const change = f64x2.sub(f64x2.mul(offset, f64x2.sub(value, mean)), firsts(ofA, ofB));
    const variance = f64x2.add(firsts(ofA, ofB), f64x2.mul(share, change));
    const due = f64x2.pmax(seconds(ofA, ofB), v128.and(f64x2.add(count, one), waits));
    isUsual = v128.and(isUsual, f64x2.lt(count, due));
    isUsual = v128.and(isUsual, f64x2.lt(f64x2.mul(f64x2.mul(variance, factor), factor), f64x2.splat(STALE)));
    if (i64x2.bitmask(isUsual) !== 3) return done;

    storeFields(a + 8 * COUNT, b + 8 * COUNT, count, mean);
    storeFields(a + 8 * VARIANCE, b + 8 * VARIANCE, variance, due);
    ofA = v128.load(a + 8 * LOW);
    ofB = v128.load(b + 8 * LOW);
    storeFields(a + 8 * LOW, b + 8 * LOW, f64x2.pmin(firsts(ofA, ofB), value), f64x2.pmax(seconds(ofA, ofB), value));
    store<u64>(a + 8 * RUN, 0);
    store<u64>(b + 8 * RUN, 0);
    done += 2;
  }
  return left;
}

function addTo(at: usize, pair: v128): void {
  v128.store(at, f64x2.add(v128.load(at), pair));
}

export function addPairs(m: Memory, gradient: f64, square: f64, curvature: f64, surprise: f64, fading: f64): bool {
  const width = <usize>intAt(m, POSTPONED_WIDTH) * 8;
  const start = address(m, intAt(m, POSTPONED));
  const x = address(m, intAt(m, X));
  const end = <usize>intAt(m, SIZE) * 8;
  let alarms = i64x2.splat(0);
  for (let j: usize = 0, h = start + FIRST_OF_H * width; j < end; j += 16, h += 2 * width) {
    const value = v128.load(x + j);
    const step = f64x2.mul(f64x2.splat(gradient), value);
    const scaled = f64x2.mul(f64x2.splat(curvature), value);
    addTo(start + j + GRADIENT * width, step);
    if (familyOf(m).isQuantity()) addTo(start + j + NOISE_GRADIENT * width, f64x2.mul(f64x2.splat(surprise), scaled));

    // Only a row that sets a feature fades its sums.
    const kept = v128.bitselect(f64x2.splat(fading), f64x2.splat(1), f64x2.ne(value, f64x2.splat(0)));
    const sum = start + j + RECENT_GRADIENT * width;
    const squares = start + j + RECENT_SQUARES * width;
    const recent = f64x2.add(f64x2.mul(kept, v128.load(sum)), step);
    const added = f64x2.mul(f64x2.mul(f64x2.splat(square), value), value);
    const spread = f64x2.add(f64x2.mul(f64x2.mul(kept, kept), v128.load(squares)), added);
    v128.store(sum, recent);
    v128.store(squares, spread);
    alarms = v128.or(alarms, f64x2.gt(f64x2.mul(recent, recent), f64x2.mul(f64x2.splat(ALARM), spread)));

    // Two rows of H. The first gains one entry past the diagonal, which nothing reads.
    const first = firsts(scaled, scaled);
    const second = seconds(scaled, scaled);
    let i: usize = 0;
    do {
      const other = v128.load(x + i);
      addTo(h + i, f64x2.mul(first, other));
      addTo(h + width + i, f64x2.mul(second, other));
      i += 16;
    } while (i <= j);
  }
  return v128.any_true(alarms);
}
