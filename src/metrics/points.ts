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
  /** The range of the scores that are being dealt. */
  private low = Number.NaN;
  private high = Number.NaN;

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

  /** False if the scores are all equal. Each loop has a method: V8 kept dropping its code for one that held them all. */
  private deal(points: Float64Array, start: number, end: number): boolean {
    this.measure(points, start, end);
    if (this.low === this.high) return false;
    const bits = Math.min(MOST_DIGIT_BITS, 32 - Math.clz32(end - start));
    const digits = 1 << bits;
    this.starts.fill(0, 0, 2 * digits);
    this.count(points, start, end, bits);
    this.accumulate(0, digits, start);
    this.accumulate(digits, 2 * digits, start);
    this.scatter(start, end, bits, false);
    this.scatter(start, end, bits, true);
    return true;
  }

  private measure(points: Float64Array, start: number, end: number): void {
    const { places } = this;
    this.low = Number.POSITIVE_INFINITY;
    this.high = Number.NEGATIVE_INFINITY;
    for (let i = start; i < end; i++) {
      const score = points[STRIDE * places[i] + SCORE];
      if (score < this.low) this.low = score;
      if (score > this.high) this.high = score;
    }
  }

  /** Gives each point its key, and counts the keys' lower digits and, after those, their upper ones. */
  private count(points: Float64Array, start: number, end: number, bits: number): void {
    const { places, keys, starts, low, high } = this;
    const digits = 1 << bits;
    for (let i = start; i < end; i++) {
      const key = (((points[STRIDE * places[i] + SCORE] - low) / (high - low)) * (digits * digits - 1)) | 0;
      keys[places[i]] = key;
      starts[key & (digits - 1)]++;
      starts[digits + (key >> bits)]++;
    }
  }

  /** Turns each digit's count into where its points end. */
  private accumulate(first: number, last: number, start: number): void {
    const { starts } = this;
    starts[first] += start;
    for (let digit = first + 1; digit < last; digit++) starts[digit] += starts[digit - 1];
  }

  /** Orders the places by their lower digit into `dealt`, or from there by their upper digit back. */
  private scatter(start: number, end: number, bits: number, isUpper: boolean): void {
    const { keys, starts, places, dealt } = this;
    const from = isUpper ? dealt : places;
    const to = isUpper ? places : dealt;
    const shift = isUpper ? bits : 0;
    const base = isUpper ? 1 << bits : 0;
    const mask = (1 << bits) - 1;
    for (let i = end - 1; i >= start; i--) to[--starts[base + ((keys[from[i]] >> shift) & mask)]] = from[i];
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
