import type { Data, State } from "../../core/state.js";
import { type Step, stepsBetween } from "./calendar.js";
import type { Entries } from "./columns.js";

const isEntry = (entry: unknown): boolean =>
  Array.isArray(entry) && typeof entry[0] === "string" && (typeof entry[1] === "string" || Number.isFinite(entry[1]));

/** The latest rows as they came. A missing value is NaN. */
export class Recent {
  /** Three weeks of hours. */
  static readonly ROWS = 512;
  times: number[] = [];
  values: number[] = [];
  entries: Entries[] = [];

  push(time: number, value: number, entries: Entries): void {
    this.times.push(time);
    this.values.push(value);
    this.entries.push(entries);
    if (this.times.length <= Recent.ROWS) return;
    this.times.shift();
    this.values.shift();
    this.entries.shift();
  }

  /** A value for each step, carried through the gaps, from after the last gap that is too long for that. */
  onGrid(step: Step): number[] {
    let filled: number[] = [];
    for (const [i, value] of this.values.entries()) {
      const steps = i === 0 ? 1 : stepsBetween(step, this.times[i - 1], this.times[i]);
      if (steps > Recent.ROWS / 4) filled = [];
      const last = filled.at(-1);
      for (let gap = 1; gap < steps && last !== undefined; gap++) filled.push(last);
      const next = Number.isNaN(value) ? last : value;
      if (steps > 0 && next !== undefined) filled.push(next);
    }
    return filled.slice(-2 * Recent.ROWS);
  }

  state(): Record<string, Data> {
    const { times, values, entries } = this;
    const present = Float64Array.from(values, (value) => Number(!Number.isNaN(value)));
    const finite = Float64Array.from(values, (value) => (Number.isNaN(value) ? 0 : value));
    return { times: Float64Array.from(times), values: finite, present, entries };
  }

  static restore(state: State): Recent {
    const recent = new Recent();
    recent.times = [...state.numbers("times")];
    const { length } = recent.times;
    const present = state.numbers("present", length);
    recent.values = Array.from(state.numbers("values", length), (value, i) => (present[i] ? value : Number.NaN));
    const entries = state.list("entries");
    const fit = entries.length === length && entries.every((row) => Array.isArray(row) && row.every(isEntry));
    state.expect("entries", fit && length <= Recent.ROWS, "a list of names and values for each time");
    recent.entries = entries.slice() as Entries[];
    return recent;
  }
}
