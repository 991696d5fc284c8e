import { type Column, type Entries, newColumns } from "./columns.js";
import { History } from "./history.js";
import type { Part } from "./memory.js";

export const MOST_INDICATORS = 24;
const LAGS = 3;

/** The columns known only so far, as signals: each one's last three values and its recent average. */
export class Indicators implements Part {
  readonly columns: Column[] = [];
  private readonly values: History[] = [];
  private readonly averages: History[] = [];

  constructor(private readonly horizon: number) {}

  learned(): readonly string[] {
    return ["columns", "values", "averages"];
  }

  get signals(): number {
    return (LAGS + 1) * this.columns.length;
  }

  add(column: Column): void {
    this.columns.push(column);
    this.values.push(new History(this.horizon + LAGS));
    this.averages.push(new History(this.horizon + LAGS));
  }

  /** Takes in the row of the step `now`, `steps` after the last. A mean deviation is stored as `unit`. */
  learn(now: number, steps: number, entries: Entries, unit: number): void {
    if (entries.length + this.columns.length === 0) return;
    for (const column of newColumns(this.columns, entries, MOST_INDICATORS)) this.add(column);
    const row = new Map(entries);
    for (const [i, column] of this.columns.entries()) {
      column.update(row);
      for (let step = now - Math.min(steps, LAGS) + 1; step <= now; step++) {
        this.values[i].set(step, unit * column.inScales(column.value - column.mean));
      }
      this.averages[i].set(now, unit * column.inScales(column.usual - column.mean));
    }
  }

  /** Writes the signals as they were at the step `origin`, from position `at` on. */
  signal(origin: number, into: Float64Array, at: number): void {
    for (let i = 0, next = at; i < this.columns.length; i++) {
      for (let lag = 0; lag < LAGS; lag++) into[next++] = this.values[i].at(origin - lag);
      into[next++] = this.averages[i].at(origin);
    }
  }
}
