// A point is a score with the weight of the negative and of the positive rows that stand at it.
export const SCORE = 0;
export const NEGATIVE = 1;
export const POSITIVE = 2;
export const STRIDE = 3;

const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;

/** Each score as two words, the lower first, whose order as one unsigned integer is that of the scores. */
function keysOf(points: Float64Array, count: number): Int32Array {
  const keys = new Int32Array(2 * count);
  const view = new DataView(new ArrayBuffer(8));
  for (let i = 0; i < count; i++) {
    // Adding 0 turns -0 into 0.
    view.setFloat64(0, points[STRIDE * i + SCORE] + 0, true);
    const sign = view.getInt32(4, true) >> 31;
    keys[2 * i] = view.getInt32(0, true) ^ sign;
    keys[2 * i + 1] = view.getInt32(4, true) ^ (sign | 0x80000000);
  }
  return keys;
}

/** The places of the points in rising order of score, by a radix sort. Equal scores keep their order. */
function ranking(points: Float64Array): Int32Array {
  const count = points.length / STRIDE;
  const keys = keysOf(points, count);
  const starts = new Int32Array(DIGITS + 1);
  let order = new Int32Array(count);
  let next = new Int32Array(count);
  for (let i = 0; i < count; i++) order[i] = i;
  for (let word = 0; word < 2; word++) {
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      starts.fill(0);
      for (let i = 0; i < count; i++) starts[((keys[2 * i + word] >>> shift) & (DIGITS - 1)) + 1]++;
      for (let digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
      for (let i = 0; i < count; i++) next[starts[(keys[2 * order[i] + word] >>> shift) & (DIGITS - 1)]++] = order[i];
      [order, next] = [next, order];
    }
  }
  return order;
}

/** The same points in rising order of score, with equal scores as one point. */
export function sorted(points: Float64Array): Float64Array {
  const order = ranking(points);
  const result = new Float64Array(points.length);
  let to = -STRIDE;
  for (let i = 0; i < order.length; i++) {
    const from = STRIDE * order[i];
    if (i === 0 || points[from + SCORE] !== result[to + SCORE]) to += STRIDE;
    result[to + SCORE] = points[from + SCORE];
    result[to + NEGATIVE] += points[from + NEGATIVE];
    result[to + POSITIVE] += points[from + POSITIVE];
  }
  return result.subarray(0, to + STRIDE);
}

export function total(points: Float64Array, field: number): number {
  let sum = 0;
  for (let at = field; at < points.length; at += STRIDE) sum += points[at];
  return sum;
}
