import { COUNT } from "../core/check.js";
import { type Fields, names, number, numbers, part, type Stored } from "../core/fields.js";
import { type Label, sameLabel } from "../core/labels.js";
import { logLoss } from "../metrics/classification.js";
import { Buckets } from "./buckets.js";
import type { Verdict } from "./event.js";

export type Measure = "LogLoss" | "RMSE" | "Reward";

/** How good the answers for some rows turned out to be. */
export interface Score {
  readonly rows: number;
  /** The model's log loss or RMSE, or a bandit's mean reward. */
  readonly value?: number;
  /** The loss of always predicting the shares of the classes, or the mean, of the rows before. */
  readonly constant?: number;
  readonly accuracy?: number;
  /** The share of the intervals that held their target. */
  readonly coverage?: number;
}

/** The columns of the sums. A try is a predicted class or an interval, and a hit is one that was right. */
const [ROWS, VALUE, CONSTANT, TRIES, HITS] = [0, 1, 2, 3, 4];
const COLUMNS = 5;
/** Past this many, which takes thousands of keys with classes of their own, a new class counts as never seen. */
const MOST_CLASSES = 10_000;
/** A curve of fewer rows a point shows only noise. */
const SMOOTH_ROWS = 200;
/** Keeps the sums finite when a model diverges. */
const LARGEST_LOSS = 1e250;

/** Scores what was said of each row before its label came, over all rows and over the latest thousand. */
export class Quality implements Stored {
  /** The rows that were scored. */
  rows = 0;
  overall = new Buckets("widen", 10, 100, COLUMNS);
  recent = new Buckets("slide", 50, 20, COLUMNS);
  /** What the constant has seen: how many labels, their mean, and how many of each class. */
  labels = 0;
  mean = 0;
  classes: string[] = [];
  shares: Float64Array = new Float64Array(0);

  constructor(readonly measure: Measure) {}

  add({ prediction, probabilities, interval }: Verdict, y: Label): void {
    if (probabilities) this.addClass(probabilities, prediction as Label, y);
    else if (this.measure === "Reward") this.record(y as number, 0, undefined);
    else this.addNumber(prediction as number, interval, y as number);
  }

  scores(): { overall: Score; recent: Score } {
    return { overall: this.scoreOf(this.overall.totals()), recent: this.scoreOf(this.recent.totals()) };
  }

  /** At even steps, the score of the rows just before: those of the step, or the last 200 where that is more. */
  curve(): (Score & { readonly until: number })[] {
    const stretches = this.overall.upTo(this.rows - 1);
    const pooled = Math.ceil(SMOOTH_ROWS / this.overall.width);
    return stretches.map(([start, ...own], i) => {
      const window = stretches.slice(Math.max(0, i + 1 - pooled), i + 1);
      const sums = own.map((_, column) => window.reduce((sum, stretch) => sum + stretch[column + 1], 0));
      return { until: start + own[ROWS], ...this.scoreOf(sums) };
    });
  }

  fields(): Fields<Quality> {
    return {
      rows: number(COUNT),
      overall: part(),
      recent: part(),
      labels: number(COUNT),
      mean: number(),
      classes: names(),
      shares: numbers(() => this.classes.length),
    };
  }

  private addNumber(prediction: number, interval: Verdict["interval"], y: number): void {
    const error = (guess: number): number => Math.min((guess - y) ** 2 || 0, LARGEST_LOSS);
    // Before the first label neither has anything to go by, and the one miss could outweigh thousands of rows.
    if (this.labels > 0)
      this.record(error(prediction), error(this.mean), interval && interval[0] <= y && y <= interval[1]);
    this.mean += (y - this.mean) / ++this.labels;
  }

  private addClass(probabilities: ReadonlyMap<Label, number>, prediction: Label, y: Label): void {
    const known = probabilities.has(y) ? y : [...probabilities.keys()].find((label) => sameLabel(label, y));
    const index = this.indexOf(String(known ?? y));
    // The first row of a class is not scored, as nothing could have predicted it.
    if (known !== undefined) {
      // Krichevsky and Trofimov's estimate, which gives each class half a row to start with.
      const share =
        ((this.shares[index] ?? 0) + 0.5) / (this.labels + Math.max(probabilities.size, this.classes.length) / 2);
      this.record(logLoss(known, probabilities), -Math.log(share), known === prediction);
    }
    if (index >= 0) this.shares[index]++;
    this.labels++;
  }

  private indexOf(name: string): number {
    const index = this.classes.indexOf(name);
    if (index >= 0 || this.classes.length === MOST_CLASSES) return index;
    this.shares = Float64Array.of(...this.shares, 0);
    return this.classes.push(name) - 1;
  }

  private record(value: number, constant: number, isHit: boolean | undefined): void {
    for (const buckets of [this.overall, this.recent]) {
      buckets.add(this.rows, ROWS, 1);
      buckets.add(this.rows, VALUE, value);
      buckets.add(this.rows, CONSTANT, constant);
      if (isHit !== undefined) buckets.add(this.rows, TRIES, 1);
      if (isHit) buckets.add(this.rows, HITS, 1);
    }
    this.rows++;
  }

  private scoreOf(sums: readonly number[]): Score {
    const { measure } = this;
    const rows = sums[ROWS];
    if (rows === 0) return { rows };
    const mean = (column: number): number =>
      measure === "RMSE" ? Math.sqrt(sums[column] / rows) : sums[column] / rows;
    if (measure === "Reward") return { rows, value: mean(VALUE) };
    const share = sums[TRIES] > 0 ? sums[HITS] / sums[TRIES] : undefined;
    return {
      rows,
      value: mean(VALUE),
      constant: mean(CONSTANT),
      [measure === "RMSE" ? "coverage" : "accuracy"]: share,
    };
  }
}
