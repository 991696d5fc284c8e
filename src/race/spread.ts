import { centralRange, type Distribution } from "../core/distribution.js";
import { Reservoir } from "./reservoir.js";
import type { Band, QuantileShare } from "./results.js";

const LEVEL = 0.9;
const QUANTILES = [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];
/** Enough to tell a share to within about a point. */
const SAMPLED_ROWS = 5000;
const DRAWN_ROWS = 400;
/** A share of fewer rows is noise that would look like a finding. */
const FEWEST_ROWS = 25;
const PARTS = 5;
/** The band at a row is the median over the rows of like prediction: this share of all, on each side. */
const NEIGHBOURS = 0.04;

interface Outcome {
  readonly prediction: number;
  readonly actual: number;
  readonly low: number;
  readonly high: number;
  readonly quantiles: readonly number[];
}

function median(values: readonly number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

function shareOf(rows: readonly Outcome[], holds: (row: Outcome) => boolean): number {
  return rows.filter(holds).length / rows.length;
}

/** `rows` are in the order of their predictions. */
function bandOf(rows: readonly Outcome[]): Band {
  const { length } = rows;
  const isCovered = ({ actual, low, high }: Outcome): boolean => low <= actual && actual <= high;
  const usualBounds = (some: readonly Outcome[]): { low: number; high: number } => {
    return { low: median(some.map(({ low }) => low)), high: median(some.map(({ high }) => high)) };
  };
  const drawn = Math.min(DRAWN_ROWS, length);
  const points = Array.from({ length: drawn }, (_, i) => {
    const at = Math.floor(((i + 0.5) * length) / drawn);
    // As many on each side, or the band would flatten towards its ends.
    const reach = Math.min(Math.ceil(NEIGHBOURS * length), at, length - 1 - at);
    const { prediction, actual } = rows[at];
    return { prediction, actual, ...usualBounds(rows.slice(at - reach, at + reach + 1)) };
  });
  const count = Math.min(PARTS, Math.floor(length / FEWEST_ROWS));
  const parts = Array.from({ length: count }, (_, i) => {
    const some = rows.slice(Math.floor((i * length) / count), Math.floor(((i + 1) * length) / count));
    const [from, to] = [some[0].prediction, some[some.length - 1].prediction];
    return { from, to, ...usualBounds(some), coverage: shareOf(some, isCovered) };
  });
  return { level: LEVEL, rows: length, points, parts };
}

/** How the targets of a uniform sample of rows lay within their predicted distributions. */
export class SpreadSample {
  private readonly sample = new Reservoir<Outcome | undefined>(SAMPLED_ROWS);

  /** Call it before the row is learned. `predict` is called only for a row that is sampled. */
  offer(actual: number, predict: () => Distribution | undefined): void {
    this.sample.offer(() => {
      const distribution = predict();
      if (distribution === undefined) return undefined;
      const [low, high] = centralRange(distribution, LEVEL);
      if (!Number.isFinite(high - low)) return undefined;
      const quantiles = QUANTILES.map((p) => distribution.quantile(p));
      return { prediction: distribution.mean, actual, low, high, quantiles };
    });
  }

  /** Nothing for a model that gives no distribution, or is too young to bound one. */
  read(): { band?: Band; quantiles?: QuantileShare[] } {
    const rows = this.sample.read().filter((row) => row !== undefined);
    if (rows.length < FEWEST_ROWS) return {};
    const quantiles = QUANTILES.map((p, i) => ({
      p,
      below: shareOf(rows, (row) => row.actual < row.quantiles[i]),
      atOrBelow: shareOf(rows, (row) => row.actual <= row.quantiles[i]),
    }));
    return { band: bandOf(rows.sort((a, b) => a.prediction - b.prediction)), quantiles };
  }
}
