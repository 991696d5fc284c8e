import { COUNT, SIZE } from "../../core/check.js";
import { type Field, type Fields, number, numbers, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import type { ForecastStep } from "../../models/forecast/index.js";

/** How far off the forecasts at one horizon were. */
export interface HorizonError {
  readonly horizon: number;
  /** How many forecasts were scored. */
  readonly forecasts: number;
  readonly mae: number;
  readonly naiveMae: number;
  /** The share of the values that fell within their interval. */
  readonly coverage: number;
}

const MOST_WAITING = 48;
/** Primes, so that the forecasts that are scored start from every phase of a season. */
const STRIDES = [1, 11, 23, 47];
/** A waiting forecast is its time, prediction, bounds and naive rival. A sum is of the figures of `HorizonError`. */
const WAITING = 5;
const SUMS = 4;

const savedPast = (): Field<number[]> => ({
  write: (past) => Float64Array.from(past),
  read: (state, name) => [...state.numbers(name)],
});
const savedWaiting = (): Field<Float64Array[]> => ({
  write: (waiting) => waiting.map((rest) => ({ rest })),
  read: (state, name) => state.parts(name).map((part) => part.numbers("rest")),
});

/** Scores a series' forecasts as their values arrive, beside repeating the value of one season before. */
export class Backtest implements Stored {
  /** In steps, and 1 for a series with no season. */
  season = 1;
  /** The last season's values. A step with none repeats the season before. */
  past: number[] = [];
  /** The rest of each forecast that was made, nearest step first. */
  waiting: Float64Array[] = [];
  sums: Float64Array;
  values = 0;

  constructor(private readonly horizon: number) {
    this.sums = new Float64Array(SUMS * horizon);
  }

  /** Whether a forecast from the latest value is to be scored. Long horizons are sampled, to bound time and memory. */
  get isDue(): boolean {
    const stride = STRIDES.find((candidate) => this.horizon <= MOST_WAITING * candidate) ?? 1;
    return this.past.length >= this.season && this.values % stride === 0;
  }

  /** Takes in a value, or NaN, that is `steps` after the last. It meets the forecasts within `slack` of its time. */
  observe(time: number, slack: number, steps: number, value: number, season: number): void {
    if (season !== this.season) {
      this.season = season;
      this.waiting = [];
      this.sums.fill(0);
    }
    this.waiting = this.waiting.map((rest) => this.score(rest, time, slack, value)).filter(({ length }) => length > 0);
    const { past } = this;
    const repeat = (): number => past[past.length - (past.length < season ? 1 : season)];
    if (past.length > 0) for (let gap = (steps - 1) % season; gap > 0; gap--) past.push(repeat());
    if (!Number.isNaN(value)) this.values++;
    if (past.length > 0 || !Number.isNaN(value)) past.push(Number.isNaN(value) ? repeat() : value);
    if (past.length > 2 * season + MOST_WAITING) this.past = past.slice(-season);
  }

  expect(steps: readonly ForecastStep<number>[]): void {
    const { past, season } = this;
    const record = new Float64Array(WAITING * steps.length);
    for (const [i, { time, prediction, lower, upper }] of steps.entries()) {
      const at = WAITING * i;
      record[at] = time;
      record[at + 1] = prediction;
      record[at + 2] = lower;
      record[at + 3] = upper;
      record[at + 4] = past[past.length - season + (i % season)];
    }
    this.waiting.push(record);
  }

  /** The errors of the given series together, at each horizon that has any. */
  static errors(backtests: readonly Backtest[]): HorizonError[] {
    const errors = Array.from({ length: backtests[0]?.horizon ?? 0 }, (_, i): HorizonError => {
      const sum = (field: number): number => backtests.reduce((total, { sums }) => total + sums[SUMS * i + field], 0);
      const forecasts = sum(0);
      const [mae, naiveMae, coverage] = [1, 2, 3].map((field) => sum(field) / forecasts);
      return { horizon: i + 1, forecasts, mae, naiveMae, coverage };
    });
    return errors.filter(({ forecasts }) => forecasts > 0);
  }

  /** A backtest with the same scores, and no forecast waiting. */
  scores(): Backtest {
    return Object.assign(new Backtest(this.horizon), { season: this.season, sums: this.sums });
  }

  /** A backtest that goes on apart from this one: from the same scores, and perhaps `withWaiting` forecasts. */
  copy(withWaiting: boolean): Backtest {
    const rest = withWaiting && { past: [...this.past], waiting: [...this.waiting], values: this.values };
    return Object.assign(this.scores(), { sums: this.sums.slice() }, rest);
  }

  fields(): Fields<Backtest> {
    return { season: number(SIZE), values: number(COUNT), past: savedPast(), sums: numbers(), waiting: savedWaiting() };
  }

  restored(state: State): void {
    const fit = this.waiting.every(({ length }) => length % WAITING === 0 && length <= WAITING * this.horizon);
    state.expect("waiting", fit, "a list of forecasts");
  }

  /** Scores a forecast's step at `time`, if it has one, and returns its later steps. */
  private score(rest: Float64Array, time: number, slack: number, value: number): Float64Array {
    const { sums } = this;
    let at = 0;
    while (at < rest.length && rest[at] < time - slack) at += WAITING;
    if (at < rest.length && rest[at] < time + slack) {
      if (!Number.isNaN(value)) {
        const sum = SUMS * (this.horizon - (rest.length - at) / WAITING);
        sums[sum]++;
        sums[sum + 1] += Math.abs(value - rest[at + 1]);
        sums[sum + 2] += Math.abs(value - rest[at + 4]);
        sums[sum + 3] += Number(rest[at + 2] <= value && value <= rest[at + 3]);
      }
      at += WAITING;
    }
    return at === 0 ? rest : rest.subarray(at);
  }
}
