import { SIZE } from "../../core/check.js";
import { list, numbers, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { Outliers } from "../../learner/outliers.js";

/** So many rewards apart from the median show how large rewards are, though three of them be odd. */
const ENOUGH = 8;

/** What the rewards are like, with the odd ones left out. */
export interface Summary {
  readonly mean: number;
  readonly variance: number;
  /** The square root of the fourth central moment, which itself could overflow. */
  readonly tails: number;
  /** The largest distance from the mean. */
  readonly reach: number;
}

type Tally = readonly (readonly [value: number, count: number])[];

function totalOf(tally: Tally): number {
  return tally.reduce((sum, [, count]) => sum + count, 0);
}

function medianOf(tally: Tally): number {
  let left = totalOf(tally) / 2;
  for (const [value, count] of tally.toSorted((a, b) => a[0] - b[0])) {
    left -= count;
    if (left <= 0) return value;
  }
  return 0;
}

/**
 * A tally of the rewards, until their size is known. One sale does not tell whether 20 or 20,000 is usual, and a
 * thousand zeros tell nothing of it. The size is the median distance from the median, of the rewards that have one.
 */
export class FirstRewards implements Stored {
  /** The different rewards, in the order in which they first came, and how often each has. */
  values: Float64Array = new Float64Array(0);
  private readonly counts: number[] = [];

  add(reward: number): void {
    if (!this.values.includes(reward)) this.values = Float64Array.of(...this.values, reward);
    const place = this.values.indexOf(reward);
    this.counts[place] = (this.counts[place] ?? 0) + 1;
  }

  /** Whether the rewards have more than two values, and enough have come to show their size. */
  get areEnough(): boolean {
    return this.values.length > 2 && totalOf(this.distances(medianOf(this.tally))) >= ENOUGH;
  }

  /** The share of the rewards that pass a test. */
  share(passes: (reward: number) => boolean): number {
    return totalOf(this.tally.filter(([value]) => passes(value))) / totalOf(this.tally);
  }

  summary(): Summary {
    const median = medianOf(this.tally);
    const size = medianOf(this.distances(median));
    const isUsual = (value: number): boolean => new Outliers().believe(value - median, size, Number.MAX_VALUE) === 1;
    const usual = this.tally.filter(([value]) => isUsual(value));
    const total = totalOf(usual);
    const meanOf = (term: (value: number) => number): number =>
      usual.reduce((sum, [value, count]) => sum + (count / total) * term(value), 0);
    const mean = median + meanOf((value) => value - median);
    const reach = Math.max(...usual.map(([value]) => Math.abs(value - mean)));
    const tails = reach && reach ** 2 * Math.sqrt(meanOf((value) => ((value - mean) / reach) ** 4));
    return { mean, variance: meanOf((value) => (value - mean) ** 2), tails, reach };
  }

  fields(): object {
    return { values: numbers("any"), counts: list((count): count is number => SIZE.holds(count as number), "counts") };
  }

  restored(state: State): void {
    state.expect("counts", this.counts.length === this.values.length, "one for each value");
  }

  private get tally(): Tally {
    return this.counts.map((count, i) => [this.values[i], count]);
  }

  private distances(median: number): Tally {
    return this.tally.filter(([value]) => value !== median).map(([value, count]) => [Math.abs(value - median), count]);
  }
}
