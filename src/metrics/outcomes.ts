import type { Label } from "../core/labels.js";
import { type RunningScore, updatePlainly } from "../core/scoreboard.js";
import { Scores } from "../core/scores.js";

// The cells of a confusion matrix: 2 for a positive label, plus 1 for a positive prediction.
export const TRUE_NEGATIVE = 0;
export const FALSE_POSITIVE = 1;
export const FALSE_NEGATIVE = 2;
export const TRUE_POSITIVE = 3;

const CAPACITY = 1024;

/** A block of scored rows whose classes are false and true, which each metric then takes in one loop. */
export class Outcomes {
  count = 0;
  /** Each row's cell of the confusion matrix, and how many rows each cell has. */
  readonly cells: Uint8Array = new Uint8Array(CAPACITY);
  readonly totals: Int32Array = new Int32Array(4);
  /** Of true. */
  readonly probabilities: Float64Array = new Float64Array(CAPACITY);

  get isFull(): boolean {
    return this.count === CAPACITY;
  }

  /** False for a row of other classes, which is not added. */
  add(y: Label, { classes, label, probabilities }: Scores): boolean {
    if (typeof y !== "boolean" || classes.length !== 2 || classes[0] !== false || classes[1] !== true) return false;
    const cell = 2 * Number(y) + Number(label === true);
    const at = this.count++;
    this.cells[at] = cell;
    this.totals[cell]++;
    this.probabilities[at] = probabilities[1];
    return true;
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
