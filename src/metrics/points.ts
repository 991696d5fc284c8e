// A point is a score with the weight of the negative and of the positive rows that stand at it.
export const SCORE = 0;
export const NEGATIVE = 1;
export const POSITIVE = 2;
export const STRIDE = 3;

/** A run of up to this many scores is left to insertion. */
const SHORT_RUN = 24;

/**
 * Sorts scores, and their places with them, by dealing them into buckets of equal width, and each crowded bucket again,
 * which is quick wherever on the scale they gather. Equal scores keep their order.
 */
class Ranking {
  readonly scores: Float64Array;
  readonly places: Int32Array;
  private readonly dealtScores: Float64Array;
  private readonly dealtPlaces: Int32Array;
  private readonly buckets: Int32Array;
  private readonly starts: Int32Array;
  /** The start and end of each run that is yet to be dealt. */
  private readonly crowded: number[] = [];

  constructor(readonly capacity: number) {
    this.scores = new Float64Array(capacity);
    this.places = new Int32Array(capacity);
    this.dealtScores = new Float64Array(capacity);
    this.dealtPlaces = new Int32Array(capacity);
    this.buckets = new Int32Array(capacity);
    this.starts = new Int32Array(capacity + 1);
  }

  rank(points: Float64Array, count: number): void {
    const { scores, places, crowded } = this;
    for (let i = 0; i < count; i++) {
      scores[i] = points[STRIDE * i + SCORE];
      places[i] = i;
    }
    crowded.push(0, count);
    while (crowded.length > 0) {
      const end = crowded.pop() as number;
      this.deal(crowded.pop() as number, end);
    }
    this.insert(count);
  }

  private deal(start: number, end: number): void {
    const { scores, places, dealtScores, dealtPlaces, buckets, starts } = this;
    let low = Number.POSITIVE_INFINITY;
    let high = Number.NEGATIVE_INFINITY;
    for (let i = start; i < end; i++) {
      if (scores[i] < low) low = scores[i];
      if (scores[i] > high) high = scores[i];
    }
    if (!(low < high)) return;
    const count = end - start;
    starts.fill(0, 0, count + 1);
    for (let i = start; i < end; i++) {
      const bucket = (((scores[i] - low) / (high - low)) * (count - 1)) | 0;
      buckets[i] = bucket;
      starts[bucket + 1]++;
      dealtScores[i] = scores[i];
      dealtPlaces[i] = places[i];
    }
    for (let bucket = 0, at = start; bucket < count; bucket++) {
      const size = starts[bucket + 1];
      if (size > SHORT_RUN) this.crowded.push(at, at + size);
      starts[bucket] = at;
      at += size;
    }
    for (let i = start; i < end; i++) {
      const to = starts[buckets[i]]++;
      scores[to] = dealtScores[i];
      places[to] = dealtPlaces[i];
    }
  }

  private insert(count: number): void {
    const { scores, places } = this;
    for (let i = 1; i < count; i++) {
      const score = scores[i];
      const place = places[i];
      let to = i;
      for (; to > 0 && scores[to - 1] > score; to--) {
        scores[to] = scores[to - 1];
        places[to] = places[to - 1];
      }
      scores[to] = score;
      places[to] = place;
    }
  }
}

/** Room to sort in. It carries nothing from one call to the next. */
let ranking: Ranking | undefined;

/** The same points in rising order of score, with equal scores as one point. */
export function sorted(points: Float64Array): Float64Array {
  const count = points.length / STRIDE;
  if (ranking === undefined || ranking.capacity < count) ranking = new Ranking(2 ** Math.ceil(Math.log2(count + 1)));
  ranking.rank(points, count);
  const { scores, places } = ranking;
  const result = new Float64Array(points.length);
  let to = -STRIDE;
  for (let i = 0; i < count; i++) {
    const from = STRIDE * places[i];
    if (i === 0 || scores[i] !== scores[i - 1]) to += STRIDE;
    result[to + SCORE] = scores[i];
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
