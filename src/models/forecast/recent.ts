import type { Data, State } from "../../core/state.js";
import { after, type Step, stepsBetween } from "./calendar.js";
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

  /** The time and value of up to `count` of the latest steps, with NaN in the gaps. They begin at a row. */
  steps(step: Step, count: number): [time: number, value: number][] {
    const { times, values } = this;
    const steps: [number, number][] = [];
    for (let i = times.length - 1; i >= 0; i--) {
      const apart = steps.length === 0 ? 1 : stepsBetween(step, times[i], steps[steps.length - 1][0]);
      if (steps.length + apart > count) break;
      for (let gap = apart - 1; gap > 0; gap--) steps.push([after(step, times[i], gap), Number.NaN]);
      if (apart > 0) steps.push([times[i], values[i]]);
    }
    return steps.reverse();
  }

  /** A value for each step, carried through the gaps. */
  filled(step: Step): number[] {
    const filled: number[] = [];
    for (const [, value] of this.steps(step, 2 * Recent.ROWS)) {
      const next = Number.isNaN(value) ? filled.at(-1) : value;
      if (next !== undefined) filled.push(next);
    }
    return filled;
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
