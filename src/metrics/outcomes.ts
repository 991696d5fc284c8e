import type { Label } from "../core/labels.js";
import { type RunningScore, updatePlainly } from "../core/scoreboard.js";
import { Scores } from "../core/scores.js";
import { clamp } from "../kernel/elementary.js";

// The cells of a confusion matrix: 2 for a positive label, plus 1 for a positive prediction.
export const TRUE_NEGATIVE = 0;
export const FALSE_POSITIVE = 1;
export const FALSE_NEGATIVE = 2;
export const TRUE_POSITIVE = 3;

/** The most rows that it holds. */
export const OUTCOMES = 2048;

/** A probability as the log loss takes it. */
export function clip(probability: number): number {
  return clamp(probability, 1e-15, 1 - 1e-15);
}

/** A block of scored rows whose classes are false and true, which each metric then takes in one loop. */
export class Outcomes {
  count = 0;
  /** Each row's cell of the confusion matrix, and how many rows each cell has. */
  readonly cells: Uint8Array = new Uint8Array(OUTCOMES);
  readonly totals: Int32Array = new Int32Array(4);
  /** Of true. */
  readonly probabilities: Float64Array = new Float64Array(OUTCOMES);
  /** Each row's log loss. */
  readonly losses: Float64Array = new Float64Array(OUTCOMES);

  get isFull(): boolean {
    return this.count === OUTCOMES;
  }

  /** False for a row of other classes, which is not added. */
  add(y: Label, { classes, label, probabilities }: Scores): boolean {
    if (typeof y !== "boolean" || classes.length !== 2 || classes[0] !== false || classes[1] !== true) return false;
    this.put(Number(y), Number(label === true), probabilities[1]);
    return true;
  }

  /** Adds rows by their probabilities of true, and their targets of 0 and 1, which start at `first`. */
  addAll(probabilities: Float64Array, targets: Float64Array, first: number, count: number): void {
    for (let i = 0; i < count; i++) {
      this.put(targets[first + i] | 0, +(probabilities[i] > 1 - probabilities[i]), probabilities[i]);
    }
  }

  private put(y: number, label: number, probability: number): void {
    const at = this.count++;
    this.cells[at] = 2 * y + label;
    this.totals[2 * y + label]++;
    this.probabilities[at] = probability;
    // The sum picks a class without a branch, which would be mispredicted.
    this.losses[at] = -Math.log(1 - y + (2 * y - 1) * clip(probability));
  }

  /** Gives a metric the rows one by one. */
  replay(metric: RunningScore): void {
    const scores = new Scores();
    for (let i = 0; i < this.count; i++) {
      scores.setBinary(this.probabilities[i]);
      scores.label = this.cells[i] % 2 === 1;
      updatePlainly(metric, this.cells[i] >= FALSE_NEGATIVE, scores);
    }
  }

  clear(): void {
    this.count = 0;
    this.totals.fill(0);
  }
}
