import { COUNT, FINITE, POSITIVE } from "../../core/check.js";
import type { Data, State } from "../../core/state.js";
import { type Step, seasonsOf, stepsBetween } from "./calendar.js";
import type { Entries } from "./columns.js";
import { inferSeasons } from "./infer-seasons.js";
import { inferStep, isOutgrown } from "./infer-step.js";
import type { ForecasterOptions } from "./options.js";
import { Recent } from "./recent.js";
import { Series } from "./series.js";

/** The step is inferred anew at each of this many first rows, and later checked once in as many. */
const YOUNG = 32;
/** How many of the latest times a check looks at. */
const SURVEYED = 96;
/** The share of a time's distance from the grid by which the grid follows it, so that jitter averages out. */
const PULL = 0.25;

/**
 * Puts a series' rows on a grid of steps. When the rows show another step or other seasons than were assumed, the
 * series starts again from the recent rows, so the first rows are never lost to a wrong guess.
 */
export class Timeline {
  step: Step;
  seasons: readonly number[];
  series: Series;
  recent: Recent = new Recent();
  /** The time of the latest step, and how many steps have passed since the last value. */
  latest = 0;
  idle = 0;
  /** Where the grid has the latest step. */
  private grid = 0;
  private count = 0;

  constructor(
    private readonly options: ForecasterOptions,
    private readonly isClock: boolean,
    private readonly given: Step | undefined,
  ) {
    this.step = inferStep([], isClock, given);
    this.seasons = options.seasons ?? [];
    this.series = this.newSeries();
  }

  /** Learns a row, whose value may be NaN. Returns how many steps on it is: 0 if it is passed over. */
  learn(time: number, value: number, entries: Entries): number {
    const { recent } = this;
    recent.push(time, value, entries);
    if (!this.revise(++this.count)) return this.place(time, value, entries, this.count === 1);
    this.series = this.newSeries();
    let steps = 0;
    for (const [i, past] of recent.times.entries()) {
      steps = this.place(past, recent.values[i], recent.entries[i], i === 0);
    }
    return steps;
  }

  state(): Record<string, Data> {
    const { step, seasons, latest, idle, grid, count } = this;
    const [recent, series] = [this.recent.state(), this.series.state()];
    return { step: { ...step }, seasons: Float64Array.from(seasons), latest, idle, grid, count, recent, series };
  }

  restore(state: State): void {
    const step = state.part("step");
    const [months, day, closed] = ["months", "day", "closed"].map((field) => step.number(field, COUNT));
    step.expect("closed", closed < 127, "below 127");
    this.step = { size: step.number("size", POSITIVE), months, day, closed };
    this.seasons = [...state.numbers("seasons")];
    const fit = this.seasons.length <= 3 && this.seasons.every((period) => period >= 2 && period <= 20_000);
    state.expect("seasons", fit, "up to three lengths from 2 to 20000");
    this.latest = state.number("latest", FINITE);
    this.grid = state.number("grid", FINITE);
    this.idle = state.number("idle", COUNT);
    this.count = state.number("count", COUNT);
    this.recent = Recent.restore(state.part("recent"));
    this.series = this.newSeries();
    this.series.restore(state.part("series"));
  }

  private newSeries(): Series {
    return new Series(this.options.horizon, this.seasons, this.options.knownAhead ?? []);
  }

  private place(time: number, value: number, entries: Entries, isFirst: boolean): number {
    const { step } = this;
    const steps = isFirst ? 1 : stepsBetween(step, this.grid, time);
    if (steps < 1) return 0;
    const expected = this.grid + steps * step.size;
    this.grid = isFirst || steps > 1 || step.closed > 0 ? time : expected + PULL * (time - expected);
    this.latest = time;
    // Step numbers must stay exact, however far a time leaps.
    this.idle = Math.min(this.idle + steps, 2 ** 40);
    if (Number.isNaN(value)) return steps;
    // A few values before a gap that is longer than they are would only spoil the first seasons.
    const { length } = this.series;
    if (length > 0 && length < (this.seasons[0] ?? 0) && this.idle > Math.max(length, this.seasons[0])) {
      this.series = this.newSeries();
    }
    this.series.learn(this.series.length === 0 ? 1 : this.idle, value, entries);
    this.idle = 0;
    return steps;
  }

  /** Looks again at the step and the seasons, if that is due. True if the grid or the seasons have changed. */
  private revise(count: number): boolean {
    if (count > YOUNG && count % YOUNG !== 0) return false;
    const old = this.step;
    const times = this.recent.times.slice(-SURVEYED);
    const found = inferStep(times, this.isClock, this.given);
    if (count <= YOUNG || found.size === old.size || isOutgrown(old, times)) this.step = found;
    const moved = this.step.size !== old.size || this.step.closed !== old.closed;
    const seasons = this.options.seasons ?? this.findSeasons(count, moved);
    const changed = moved || seasons.join() !== this.seasons.join();
    this.seasons = seasons;
    return changed;
  }

  private findSeasons(count: number, moved: boolean): readonly number[] {
    const ofClock = this.isClock ? seasonsOf(this.step) : [];
    if (ofClock.length > 0) return ofClock;
    const known = moved ? [] : this.seasons;
    // Starting again forgets all but the recent rows, which is a loss once there are others.
    const due = count > Recent.ROWS ? count % Recent.ROWS === 0 && known.length === 0 : count >= 12 && count % 4 === 0;
    return due ? inferSeasons(this.recent.filled(this.step)) : known;
  }
}
