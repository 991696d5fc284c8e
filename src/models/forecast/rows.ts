import { type Field, type Fields, list, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { after, type Step, stepsBetween } from "./calendar.js";
import { type Entries, NO_ENTRIES } from "./covariates.js";
import { within } from "./ranges.js";

export const isEntry = (entry: unknown): entry is Entries[number] =>
  Array.isArray(entry) && typeof entry[0] === "string" && (typeof entry[1] === "string" || Number.isFinite(entry[1]));
const areEntries = (row: unknown): row is Entries => Array.isArray(row) && row.every(isEntry);

/** Doubles, of which some may be NaN if `mayLack`. */
const doubles = (mayLack: boolean): Field<number[]> => ({
  write: (values) => Float64Array.from(values),
  read(state, name) {
    const values = state.raw(name);
    const holds = (value: number): boolean => Number.isFinite(value) || (mayLack && Number.isNaN(value));
    state.expect(name, values instanceof Float64Array && values.every(holds), "an array of finite numbers");
    return [...(values as Float64Array)];
  },
});

/** A glitch lies outside the range of the other values by this many times its width. */
const GLITCH = 4;

/** The latest rows as they came. A missing value is NaN. */
export class Rows implements Stored {
  /** Two years of days and a little more, or a month of hours. */
  static readonly KEPT = 768;
  static readonly EARLY = 8;
  times: number[] = [];
  values: number[] = [];
  entries: Entries[] = [];

  fields(): Fields<Rows> {
    return { times: doubles(false), values: doubles(true), entries: list(areEntries, "lists of names and values") };
  }

  restored(state: State): void {
    const { length } = this.times;
    const fit = this.values.length === length && this.entries.length === length && length <= Rows.KEPT;
    state.expect("times", fit, `at most ${Rows.KEPT}, each with a value and entries`);
    this.entries = this.entries.map((row) => (row.length === 0 ? NO_ENTRIES : row));
  }

  get length(): number {
    return this.times.length;
  }

  push(time: number, value: number, entries: Entries): void {
    this.times.push(time);
    this.values.push(value);
    this.entries.push(entries);
    if (this.length <= Rows.KEPT) return;
    this.times.shift();
    this.values.shift();
    this.entries.shift();
  }

  /**
   * The row of a glitch among the first values, or -1. Those come before any error is known to judge them by, so they are
   * judged afterwards, by the range of the others. A `season` of a few steps has then shown its peaks twice.
   */
  earlyGlitch(season: number = Rows.EARLY): number {
    const first = this.values.slice(0, 2 * Rows.EARLY);
    if (first.length < within(2 * season + 2, Rows.EARLY, 2 * Rows.EARLY)) return -1;
    return first.slice(0, Math.min(Rows.EARLY, first.length - 2)).findIndex((value, row) => {
      const others = first.filter((other, i) => i !== row && !Number.isNaN(other));
      const [low, high] = [Math.min(...others), Math.max(...others)];
      return high > low && Math.max(low - value, value - high) > GLITCH * (high - low);
    });
  }

  /** The time and value of up to `count` of the latest steps, with NaN in the gaps. They begin at a row. */
  steps(step: Step, count: number, values: readonly number[] = this.values): [time: number, value: number][] {
    const { times } = this;
    const steps: [number, number][] = [];
    for (let i = times.length - 1; i >= 0; i--) {
      const apart = steps.length === 0 ? 1 : stepsBetween(step, times[i], steps[steps.length - 1][0]);
      if (steps.length + apart > count) break;
      for (let gap = apart - 1; gap > 0; gap--) steps.push([after(step, times[i], gap), Number.NaN]);
      if (apart > 0) steps.push([times[i], values[i]]);
    }
    return steps.reverse();
  }

  /** A value for each of up to `count` steps, carried through the gaps. */
  filled(step: Step, count: number): number[] {
    const filled: number[] = [];
    for (const [, value] of this.steps(step, count)) {
      const next = Number.isNaN(value) ? filled.at(-1) : value;
      if (next !== undefined) filled.push(next);
    }
    return filled;
  }
}
