import { MAX_MAGNITUDE } from "../core/check.js";
import { CATEGORY_UNIT } from "../features/cells.js";
import { MAX_BINS } from "../kernel/tree-kernel.js";

/** The bin of a missing value, and of a category too rare to have its own. */
export const MISSING = 0;
/** Quantiles are taken from at most this many values. */
const SAMPLE = 4096;
/** A category seen less often than this says nothing about its next row. */
const FEWEST = 2;

/** How one field's cells become bytes: ranges of about equal counts for numbers, or a bin for each common category. */
export class Bins {
  constructor(
    readonly isCategorical: boolean,
    /** Ascending. Bin i + 1 is the category `edges[i]`, or the numbers above `edges[i - 1]` up to `edges[i]`. */
    readonly edges: Float64Array,
    /** A number above this is taken as missing. */
    readonly horizon: number = MAX_MAGNITUDE,
  ) {}

  /**
   * The bins of the first `size` cells, of the kind that most of them are. `phase`, from 0 to 1, shifts the ranges, so
   * that forests which are averaged resolve more than any one of them. The cells are a ring that starts at `oldest`.
   */
  static of(cells: Float64Array, size: number, phase: number, oldest = 0): Bins {
    let present = 0;
    let categories = 0;
    for (let row = 0; row < size; row++) {
      if (!Number.isNaN(cells[row])) present++;
      if (cells[row] >= CATEGORY_UNIT) categories++;
    }
    const isCategorical = 2 * categories > present;
    const sample = new Float64Array(Math.min(isCategorical ? present : present - categories, SAMPLE));
    // Selection sampling (Knuth's algorithm S), by the golden ratio's multiples, which follow no period of the rows.
    let left = isCategorical ? present : present - categories;
    for (let row = 0, taken = 0, draw = phase; taken < sample.length; row++) {
      if (!(isCategorical ? !Number.isNaN(cells[row]) : cells[row] < CATEGORY_UNIT)) continue;
      draw += draw < 0.381966011250105 ? 0.618033988749895 : -0.381966011250105;
      if (draw * left-- <= sample.length - taken) sample[taken++] = cells[row];
    }
    const runs = runsOf(sample.sort());
    if (isCategorical) return new Bins(true, commonest(runs));
    return new Bins(false, ranges(runs, sample.length, phase), horizonOf(cells, size, oldest));
  }

  /** How many bins there are, with the one for missing values. */
  get count(): number {
    return this.edges.length + (this.isCategorical ? 1 : 2);
  }

  /** The bin of `cells[at]`. A fraction passed by itself might be boxed. */
  binAt(cells: Float64Array, at: number): number {
    const cell = cells[at];
    const { edges } = this;
    let below = 0;
    // Halving by arithmetic, since a branch here would be mispredicted half the time.
    for (let span = edges.length; span > 0; span >>= 1) {
      const half = (span + 1) >> 1;
      below += half & -Number(edges[below + half - 1] < cell);
    }
    if (this.isCategorical) return below < edges.length && edges[below] === cell ? below + 1 : MISSING;
    return cell <= this.horizon ? below + 1 : MISSING;
  }
}

/**
 * Just past the last value of a field that only rises, such as a time or a row number. Later values would all fall in the
 * last bin, and take whatever was peculiar to its few rows for the rule from then on.
 */
function horizonOf(cells: Float64Array, size: number, oldest: number): number {
  let [lowest, highest] = [MAX_MAGNITUDE, -MAX_MAGNITUDE];
  for (let i = 0; i < size; i++) {
    const cell = cells[(oldest + i) % size];
    if (cell < highest) return MAX_MAGNITUDE;
    if (cell < CATEGORY_UNIT) [lowest, highest] = [Math.min(lowest, cell), cell];
  }
  // A frozen model keeps this, so it must not be the last row's very cell.
  return highest > lowest ? Math.min(highest + (highest - lowest) / (2 * size), MAX_MAGNITUDE) : MAX_MAGNITUDE;
}

/** The different values of a sorted sample, and how often each occurs. */
interface Runs {
  readonly values: number[];
  readonly counts: number[];
}

function runsOf(sorted: Float64Array): Runs {
  const runs: Runs = { values: [], counts: [] };
  for (let start = 0, end = 1; start < sorted.length; end++) {
    if (end < sorted.length && sorted[end] === sorted[start]) continue;
    runs.values.push(sorted[start]);
    runs.counts.push(end - start);
    start = end;
  }
  return runs;
}

function commonest({ values, counts }: Runs): Float64Array {
  const common = [...counts.keys()].filter((run) => counts[run] >= FEWEST).sort((a, b) => counts[b] - counts[a]);
  return Float64Array.from(common.slice(0, MAX_BINS - 1), (run) => values[run]).sort();
}

/** Edges midway between values. A value counts for at most one bin's worth, so a column of mostly 0 keeps its detail. */
function ranges({ values, counts }: Runs, total: number, phase: number): Float64Array {
  const most = MAX_BINS - 2;
  let worth = values.length > most + 1 ? total / most : 1;
  for (let round = 0; round < 8 && worth > 1; round++) {
    let capped = 0;
    for (const count of counts) capped += Math.min(count, worth);
    worth = capped / most;
  }
  const edges: number[] = [];
  for (let run = 1, filled = phase * worth; run < values.length && edges.length < most; run++) {
    filled += Math.min(counts[run - 1], worth);
    if (filled < worth) continue;
    filled -= worth;
    edges.push((values[run - 1] + values[run]) / 2);
  }
  return Float64Array.from(edges);
}
