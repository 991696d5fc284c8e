// A point is a score with the weight of the negative and of the positive rows that stand at it.
export const SCORE = 0;
export const NEGATIVE = 1;
export const POSITIVE = 2;
export const STRIDE = 3;

/** A run of up to this many points is sorted by insertion. */
const SHORT_RUN = 16;
const MOST_DIGIT_BITS = 11;

/**
 * Ranks points by a radix sort of two digits, which say where a score lies between the lowest and the highest. Points
 * that share both digits are ranked again among themselves, so scores may gather anywhere. Equal ones keep their order.
 */
class Ranking {
  /** The places of the points, in rising order of score. */
  private readonly places: Int32Array;
  private readonly result: Float64Array;
  private readonly dealt: Int32Array;
  private readonly keys: Int32Array;
  private readonly starts = new Int32Array(2 << MOST_DIGIT_BITS);

  constructor(readonly capacity: number) {
    this.places = new Int32Array(capacity);
    this.result = new Float64Array(STRIDE * capacity);
    this.dealt = new Int32Array(capacity);
    this.keys = new Int32Array(capacity);
  }

  sort(points: Float64Array): Float64Array {
    const count = points.length / STRIDE;
    this.number(count);
    this.rank(points, 0, count);
    return this.result.fill(0, 0, points.length).subarray(0, this.gather(points, count));
  }

  private number(count: number): void {
    for (let i = 0; i < count; i++) this.places[i] = i;
  }

  /** Adds up the ranked points of each score, and returns where the last one ends. */
  private gather(points: Float64Array, count: number): number {
    const { places, result } = this;
    let end = 0;
    for (let i = 0; i < count; i++) {
      const from = STRIDE * places[i];
      if (end === 0 || points[from + SCORE] !== result[end - STRIDE + SCORE]) end += STRIDE;
      result[end - STRIDE + SCORE] = points[from + SCORE];
      result[end - STRIDE + NEGATIVE] += points[from + NEGATIVE];
      result[end - STRIDE + POSITIVE] += points[from + POSITIVE];
    }
    return end;
  }

  private rank(points: Float64Array, start: number, end: number): void {
    if (end - start <= SHORT_RUN) {
      this.insert(points, start, end);
      return;
    }
    if (!this.deal(points, start, end)) return;
    const { places, keys } = this;
    for (let first = start, i = start + 1; i <= end; i++) {
      if (i < end && keys[places[i]] === keys[places[first]]) continue;
      if (i - first > 1) this.rank(points, first, i);
      first = i;
    }
  }

  /** False if the scores are all equal. */
  private deal(points: Float64Array, start: number, end: number): boolean {
    const { places, dealt, keys, starts } = this;
    let low = points[STRIDE * places[start] + SCORE];
    let high = low;
    for (let i = start; i < end; i++) {
      const score = points[STRIDE * places[i] + SCORE];
      if (score < low) low = score;
      if (score > high) high = score;
    }
    if (low === high) return false;
    const bits = Math.min(MOST_DIGIT_BITS, 32 - Math.clz32(end - start));
    const digits = 1 << bits;
    starts.fill(0, 0, 2 * digits);
    for (let i = start; i < end; i++) {
      const key = (((points[STRIDE * places[i] + SCORE] - low) / (high - low)) * (digits * digits - 1)) | 0;
      keys[places[i]] = key;
      starts[key & (digits - 1)]++;
      starts[digits + (key >> bits)]++;
    }
    for (let digit = 0, lower = start, upper = start; digit < digits; digit++) {
      lower += starts[digit];
      upper += starts[digits + digit];
      starts[digit] = lower;
      starts[digits + digit] = upper;
    }
    for (let i = end - 1; i >= start; i--) dealt[--starts[keys[places[i]] & (digits - 1)]] = places[i];
    for (let i = end - 1; i >= start; i--) places[--starts[digits + (keys[dealt[i]] >> bits)]] = dealt[i];
    return true;
  }

  private insert(points: Float64Array, start: number, end: number): void {
    const { places } = this;
    for (let i = start + 1; i < end; i++) {
      const place = places[i];
      const score = points[STRIDE * place + SCORE];
      let to = i;
      for (; to > start && points[STRIDE * places[to - 1] + SCORE] > score; to--) places[to] = places[to - 1];
      places[to] = place;
    }
  }
}

/** Room to sort in, which all metrics share. */
let ranking: Ranking | undefined;

/** The same points in rising order of score, with equal scores as one point. The next call overwrites them. */
export function sorted(points: Float64Array): Float64Array {
  const count = points.length / STRIDE;
  if (ranking === undefined || ranking.capacity < count) ranking = new Ranking(2 * count);
  return ranking.sort(points);
}

export function total(points: Float64Array, field: number): number {
  let sum = 0;
  for (let at = field; at < points.length; at += STRIDE) sum += points[at];
  return sum;
}
