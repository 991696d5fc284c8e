import { COUNT, POSITIVE } from "../../core/check.js";
import { type Field, type Fields, list, names, number, optional, part, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { DAY, isSameGrid, MONTH, type Step, seasonsOf, stepsBetween, WEEK } from "./calendar.js";
import type { Entries } from "./covariates.js";
import { inferSeasons } from "./infer-seasons.js";
import { inferStep, isOutgrown } from "./infer-step.js";
import { type ForecasterOptions, SEASON } from "./options.js";
import { calendarEntries, findRecurrences, isChance } from "./recurrences.js";
import { Rows } from "./rows.js";
import { SeriesModel } from "./series-model.js";

/** The step is inferred anew at each of this many first rows, and later checked once in as many. */
const YOUNG = 32;
/** A check looks at this many of the latest times, or at the last four weeks if those have more. */
const SURVEYED = 96;
/** The share of a time's distance from the grid by which the grid follows it, so that jitter averages out. */
const PULL = 0.25;
/** What a season found in the values is charged, in Akaike's criterion. Years seldom have one. */
const DOUBT = 5;
const YEARLY_DOUBT = 25;
/** A series with fewer rows than this takes the step of those beside it. */
const FEW = 4;

/** A model is far larger than a few rows, so of all the series with at most this many, only the latest keeps one. */
const SMALL = 64;
let latestSmall: Timeline | undefined;

function savedStep(): Field<Step> {
  const rising = (state: State, name: string, least: number, limit: number): number[] => {
    const values = [...state.numbers(name)];
    const fit = values.every(
      (value, i) => Number.isInteger(value) && value >= (values[i - 1] + 1 || least) && value < limit,
    );
    state.expect(name, fit, `rising whole numbers from ${least} to below ${limit}`);
    return values;
  };
  return {
    write: ({ open, days, weekdays, ...rest }) => {
      return {
        ...rest,
        open: Float64Array.from(open),
        days: Float64Array.from(days),
        weekdays: Float64Array.from(weekdays),
      };
    },
    read(owner, name) {
      const state = owner.part(name);
      const [size, months, roll] = [
        state.number("size", POSITIVE),
        state.number("months", COUNT),
        state.number("roll"),
      ];
      const weekdays = rising(state, "weekdays", 0, 7);
      state.expect(
        "roll",
        roll === 0 || (Math.abs(roll) === 1 && weekdays.length > 0),
        "0, or else 1 or -1 with weekdays",
      );
      return {
        size,
        open: rising(state, "open", 0, WEEK / size),
        months,
        days: rising(state, "days", 1, 32),
        roll,
        weekdays,
      };
    },
  };
}

/**
 * Puts a series' rows on a grid of steps, and keeps the latest of them. When they show another step, season or
 * recurrence than was assumed, the model is learned again from them, so the first rows are never lost to a wrong guess.
 * While it still has every row, those are all that is saved, and the model is learned from them when it is needed.
 */
export class Timeline implements Stored {
  step: Step;
  seasons: number[];
  recurrences: string[] = [];
  rows: Rows = new Rows();
  count = 0;
  /** The time of the latest step, and where the grid has it. */
  latest = 0;
  grid = 0;
  learned: SeriesModel | undefined = undefined;
  /** The step of the series beside this one, if there are any. */
  usualStep: Step | undefined = undefined;

  constructor(
    private readonly options: ForecasterOptions,
    private readonly isClock: boolean,
    private readonly given: Step | undefined,
  ) {
    this.step = inferStep([], isClock, given);
    this.seasons = [...(options.seasons ?? [])];
  }

  fields(): Fields<Timeline> {
    const isSeason = (period: unknown): period is number => typeof period === "number" && SEASON.holds(period);
    const model = optional(part(() => this.newModel()));
    return {
      ...{ step: savedStep(), seasons: list(isSeason, "lengths from 2 to 20000"), recurrences: names(), rows: part() },
      ...{ count: number(COUNT), latest: number(), grid: number() },
      learned: { ...model, write: (learned) => (this.isWhole ? undefined : model.write(learned)) },
    };
  }

  restored(state: State): void {
    state.expect("seasons", this.seasons.length <= 3, "at most three");
    state.expect("count", this.count >= this.rows.length && this.rows.length > 0, "at least the number of rows");
    state.expect("learned", this.isWhole || this.learned !== undefined, "there once rows have been let go");
  }

  /** Whether it still has every row. */
  get isWhole(): boolean {
    return this.count === this.rows.length;
  }

  get model(): SeriesModel {
    return this.learned ?? this.replay();
  }

  /** Lets the model go, if the rows can give it again. */
  rest(): void {
    if (this.isWhole) this.learned = undefined;
  }

  /** A row's columns at a time, with those that the calendar adds. */
  withCalendar(time: number, entries: Entries): Entries {
    const { recurrences, step } = this;
    return recurrences.length === 0 ? entries : [...entries, ...calendarEntries(recurrences, step, time)];
  }

  /** The rows' values as they would have been with the user's columns known ahead as usual. */
  withoutEffects(): number[] {
    const { effects } = this.model;
    return this.rows.values.map((value, row) => effects.without(value, this.rows.entries[row]));
  }

  /** Learns a row, whose value may be NaN. Returns how many steps on it is, or -1 if it is passed over. */
  learn(time: number, value: number, entries: Entries): number {
    // The model must take in a row before that is let go.
    if (this.rows.length === Rows.KEPT) this.learned = this.model;
    const glitch = this.count < 2 * Rows.EARLY ? this.earlyGlitch : undefined;
    this.rows.push(time, value, entries);
    const hasMoved = this.revise(++this.count) || (glitch !== undefined && glitch !== this.earlyGlitch);
    const steps = hasMoved ? this.restart() : this.place(this.rows.length - 1);
    const recurrences = this.findRecurrences();
    const isNew = recurrences.join() !== this.recurrences.join();
    this.recurrences = recurrences;
    // A recurrence is only one more column, which a model that is older than the rows learns from now on.
    if (isNew) this.rest();
    return steps;
  }

  private get earlyGlitch(): number {
    return this.rows.earlyGlitch(this.seasons[0]);
  }

  private restart(): number {
    this.learned = this.isWhole ? undefined : this.newModel();
    return this.placeAll();
  }

  private newModel(): SeriesModel {
    const seasons = this.seasons.slice(0, 3);
    // A filter that took out the months would leave nothing of a month's peak to learn.
    const hasPeaks = this.step.months > 0 && this.recurrences.length > 0;
    return new SeriesModel(this.options, seasons, hasPeaks ? 1 : (seasons.filter(Number.isInteger).at(-1) ?? 1));
  }

  /** Learns a model from the rows. `visit` is told of each row, and how many steps on it is. */
  replay(visit?: (row: number, steps: number) => void): SeriesModel {
    if (latestSmall !== undefined && latestSmall.count <= SMALL) latestSmall.rest();
    latestSmall = this.count <= SMALL ? this : undefined;
    const model = this.newModel();
    this.learned = model;
    this.placeAll(visit);
    return model;
  }

  private placeAll(visit?: (row: number, steps: number) => void): number {
    let steps = 0;
    for (let row = 0; row < this.rows.length; row++) {
      steps = this.place(row);
      visit?.(row, steps);
    }
    return steps;
  }

  private place(row: number): number {
    const { step, rows } = this;
    const time = rows.times[row];
    // A time that is no later than the last is of the hour that the clock repeats.
    const steps = row === 0 ? 1 : time <= this.latest ? 0 : stepsBetween(step, this.grid, time);
    if (steps < 1 && time > this.latest) return -1;
    if (steps > 0) {
      const expected = this.grid + steps * step.size;
      const isEven = row > 0 && steps === 1 && step.open.length + step.months === 0;
      this.grid = isEven ? expected + PULL * (time - expected) : time;
      this.latest = time;
    }
    if (this.learned === undefined) return steps;
    const entries = this.withCalendar(time, rows.entries[row]);
    const isGlitch = row < Rows.EARLY && this.isWhole && row === this.earlyGlitch;
    // A week that may or may not hold a peak would teach the wrong effect. It is learned once the dates are known better.
    this.learned.learn(steps, isGlitch || entries.some(isChance) ? Number.NaN : rows.values[row], entries);
    return steps;
  }

  /** Looks again at the step and the seasons, if that is due. True if the grid or the seasons have changed. */
  private revise(count: number): boolean {
    if (count > YOUNG && count % YOUNG !== 0) return false;
    const old = this.step;
    this.step = this.findStep(count);
    const moved = !isSameGrid(old, this.step);
    const seasons = [...(this.options.seasons ?? this.findSeasons(count, moved))];
    const changed = moved || seasons.join() !== this.seasons.join();
    this.seasons = seasons;
    if (moved) this.recurrences = [];
    return changed;
  }

  private findStep(count: number): Step {
    const { step: old, given } = this;
    const all = this.rows.times;
    const month = all.findIndex((time) => time > all[all.length - 1] - 4 * WEEK);
    const times = all.slice(Math.max(0, Math.min(this.isClock ? month : all.length, all.length - SURVEYED)));
    const found = inferStep(times, this.isClock, given);
    if (count <= YOUNG) return (given ? undefined : this.borrowedStep(times, found)) ?? found;
    const isPattern = found.open.length > 0 || found.days.length > 1;
    return found.size === old.size || isPattern || isOutgrown(old, times.slice(-SURVEYED)) ? found : old;
  }

  /** The step of the series beside this one, if these times fit it and cannot tell better. */
  private borrowedStep(times: readonly number[], found: Step): Step | undefined {
    const step = this.usualStep;
    if (step === undefined || (times.length >= FEW && (found.size !== step.size || found.months > 0))) return undefined;
    if (times.some((time, i) => i > 0 && stepsBetween(step, times[i - 1], time) < 1)) return undefined;
    // Its day of the month is its own.
    return step.days.length === 1 && step.roll === 0 ? inferStep(times, true, step) : step;
  }

  private findSeasons(count: number, moved: boolean): readonly number[] {
    const ofClock = this.isClock ? seasonsOf(this.step) : [];
    if (ofClock.length > 0) return ofClock;
    const known = moved ? [] : this.seasons;
    // Starting again forgets all but the kept rows, which is a loss once there are others.
    const due = this.isWhole ? count >= 12 && count % 4 === 0 : count % Rows.KEPT === 0 && known.length === 0;
    if (!due) return known;
    const { step, rows } = this;
    const areYears = this.isClock ? step.months >= 12 : step.size === 1 && rows.times[0] >= 1500 && this.latest < 2200;
    return inferSeasons(rows.filled(step, 2 * Rows.KEPT), areYears ? YEARLY_DOUBT : DOUBT);
  }

  private areRecurrencesDue(): boolean {
    const { step, count, isWhole } = this;
    if (step.size === DAY) return count % (isWhole ? YOUNG : Rows.KEPT / 4) === 0;
    // Most peaks show themselves in the second year, and a file may end soon after one.
    if (step.size === WEEK) return isWhole && count > 52 && count % (count < 2 * SMALL ? 4 : 16) === 0;
    // After a few years, a monthly series' profiles hold its peaks.
    return step.size === MONTH && count > 12 && count <= SMALL;
  }

  private findRecurrences(): string[] {
    const { step, options, rows, recurrences: known } = this;
    if (!this.areRecurrencesDue() || !this.isClock || options.seasons !== undefined) return known;
    // What the user's own columns explain is no recurrence.
    const values = options.knownAhead?.length ? this.withoutEffects() : rows.values;
    return findRecurrences(known, step, rows.steps(step, 2 * Rows.KEPT, values));
  }
}
