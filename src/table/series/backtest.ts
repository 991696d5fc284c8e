import { COUNT } from "../../core/check.js";
import type { Data, State } from "../../core/state.js";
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

/** Scores a series' forecasts as their values arrive, beside repeating the value of one season before. */
export class Backtest {
  /** In steps, and 1 for a series with no season. */
  season = 1;
  /** The last season's values. A step with none repeats the season before. */
  private past: number[] = [];
  /** The rest of each forecast that was made, nearest step first. */
  private waiting: Float64Array[] = [];
  private sums: Float64Array;
  private values = 0;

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

  state(): Record<string, Data> {
    const { season, values, sums } = this;
    const waiting = this.waiting.map((rest) => ({ rest }));
    return { season, values, past: Float64Array.from(this.past), sums, waiting };
  }

  restore(state: State): void {
    this.season = Math.max(1, state.number("season", COUNT));
    this.values = state.number("values", COUNT);
    this.past = [...state.numbers("past")];
    this.sums = state.numbers("sums", this.sums.length);
    this.waiting = state.parts("waiting").map((part) => part.numbers("rest"));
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
