import { COUNT, type Range } from "../../core/check.js";
import { type Fields, number, part, type Stored } from "../../core/fields.js";
import { History } from "./history.js";
import type { Rescaling } from "./shift-scale.js";
import { MEDIUM, NAIVE, SLOW, SLOWEST, SMOOTHERS } from "./smoothers.js";
import { View } from "./view.js";

/** Before the first value, the latest step is -1. */
const STEP: Range = { holds: (value) => COUNT.holds(value + 1), words: "a whole number from -1" };

/** Lagged values and outages need some history even with no season. */
const SHORTEST_HISTORY = 64;
/** Two whole cycles tell a trend from a season. */
const CYCLES_KEPT = 2.2;

/** The baseline has no near twins, as the smoothers have, so it starts with the weight of this many of them. */
const BASELINE_PRIOR = 20;

/** Whether two errors are on the same side, and neither is twice the other. */
const isLike = (one: number, other: number): boolean => Math.abs(Math.log2(one / other)) < 1;

/** A forecast of a step that is made outside the bank. */
export type Baseline = (step: number) => number;

/** The simple forecasts of one series, and the signals from which their blend is corrected. */
export class Bank implements Stored {
  /** The number of the latest step. */
  now = -1;
  readonly forecasts: number;
  /** For each forecast, how many of the seasons it needs. */
  readonly needs: Uint8Array;
  /** Each forecast's weight before any error is known. */
  readonly priors: Float64Array;
  readonly signals: number;
  plain: View;
  rooted: View;
  /** 1 for a step that had a value, and 0 for one that was filled in. */
  observed: History;
  /** The errors of the forecasts made one step before. */
  surprises: History;
  /** The same before any outlier was held back. */
  shocks: History;
  refitted = 0;
  /** Each season in whole steps. A longer one is whole shorter ones, so that a year ago is the same weekday. */
  private readonly lags: number[];

  constructor(
    private readonly seasons: readonly number[],
    private readonly baseline: Baseline | undefined,
  ) {
    const capacity = Math.max(SHORTEST_HISTORY, Math.ceil(CYCLES_KEPT * Math.max(0, ...seasons)));
    this.plain = new View(false, seasons, capacity);
    this.rooted = new View(true, seasons, capacity);
    this.observed = new History(capacity);
    this.shocks = new History(capacity);
    this.surprises = new History(capacity);
    const shortest = Math.round(seasons[0]);
    this.lags = seasons.map((period) => shortest * Math.round(period / shortest));
    const ofView = this.plain.needs.flatMap((count) => new Array<number>(SMOOTHERS).fill(count));
    this.needs = Uint8Array.from([...ofView, ...ofView, ...seasons.map((_, i) => i + 1), ...(baseline ? [0] : [])]);
    this.forecasts = this.needs.length;
    this.priors = new Float64Array(this.forecasts).fill(1);
    if (baseline) this.priors[this.forecasts - 1] = BASELINE_PRIOR;
    this.signals = 8 + 2 * this.plain.profiles.length + 4 * seasons.length + (seasons.length > 0 ? 4 : 0);
  }

  fields(): Fields<Bank> {
    return {
      now: number(STEP),
      plain: part(),
      rooted: part(),
      observed: part(),
      surprises: part(),
      shocks: part(),
      refitted: number(COUNT),
    };
  }

  get latest(): number {
    return this.plain.history.at(this.now);
  }

  /** How many of the seasons had been seen whole at a step. */
  seenAt(step: number): number {
    let count = 0;
    while (count < this.seasons.length && step >= Math.round(this.seasons[count]) - 1) count++;
    return count;
  }

  /**
   * Takes in a value `steps` after the latest. The steps between get a line from one to the other, plus `seasons`. The
   * levels learn `value`, and the history and the seasons `kept`.
   */
  advance(steps: number, value: number, surprise: number, seasons: number, kept: number): void {
    const { plain } = this;
    const [start, end, set] = [this.now, this.now + steps, plain.needs.lastIndexOf(seasons)];
    if (steps > 1) {
      const from = this.latest - plain.shapeAt(set, start);
      const to = value - plain.shapeAt(set, end);
      const floor = Math.min(this.latest, value) < 0 ? Number.NEGATIVE_INFINITY : 0;
      // Only the end of a long gap stays in the history.
      for (let step = Math.max(start + 1, end - this.observed.capacity); step < end; step++) {
        const line = from + ((to - from) * (step - start)) / steps;
        this.take(step, Math.max(floor, line + plain.shapeAt(set, step)), 0, 0);
      }
    }
    this.take(end, value, 1, surprise, kept);
    if (end >= this.observed.capacity) return;
    // A phase's second value was held back for differing from its first, and the third sides with it.
    const second = end - this.lags[0];
    const isOutvoted = second >= this.lags[0] && second < 2 * this.lags[0] && isLike(this.cutAt(second), kept - value);
    if (isOutvoted) this.admit(second, plain.history.at(second) + this.cutAt(second));
    if (isOutvoted || this.isRefitDue()) {
      plain.refit(end, this.observed);
      this.rooted.refit(end, this.observed);
      this.refitted = end;
    }
  }

  /** Whether a like error was made one season before `step`. */
  recurs(step: number, error: number): boolean {
    for (let i = 0; i < 2 * this.lags.length; i++) {
      const then = step - (i % 2 === 0 ? this.lags[i >> 1] : Math.round(this.seasons[i >> 1]));
      if (then > 0 && then <= this.now && isLike(this.shocks.at(then), error)) return true;
    }
    return false;
  }

  /** The seasonal naive forecast of a later step, by the season `i`, or the naive one if there is no such value. */
  seasonAgo(step: number, i = 0): number {
    const then = step - this.lags[i] * Math.ceil((step - this.now) / this.lags[i]);
    return then >= 0 ? this.plain.history.at(then) : this.latest;
  }

  /** Whether the step one shortest season before a later one had a value. */
  wasSeenSeasonAgo(step: number): boolean {
    const then = step - this.lags[0];
    return then >= 0 && then <= this.now && this.observed.at(then) === 1;
  }

  /** Whether a later step's phase has fallen in gaps so far, or has had only a first value that was cut back by over `rounding`. */
  isGuessed(step: number, rounding: number): boolean {
    const [{ observed }, [lag]] = [this, this.lags];
    if (!(step >= lag && step < observed.capacity)) return false;
    let then = step - lag;
    while (then >= 0 && !(then <= this.now && observed.at(then) === 1)) then -= lag;
    return then < 0 || (step < 2 * lag && Math.abs(this.cutAt(then)) > rounding);
  }

  /** Whether a forecast leans to a surprise of one season before, while the value is within `near` of two seasons before. */
  repeatsSurprise(step: number, value: number, forecast: number, near: number): boolean {
    const [{ history }, [lag]] = [this.plain, this.lags];
    return (
      step > 2 * lag &&
      this.wasSeenSeasonAgo(step) &&
      Math.abs(history.at(step - 2 * lag) - value) < near &&
      this.shocks.at(step - lag) / (forecast - value) > 0.5
    );
  }

  /** Restates the past as if the level had always been what it has just shifted to. */
  rebase(from: number, to: number): void {
    this.plain.rebase(from, to);
    this.rooted.rebase(from, to);
  }

  /** For a series that has become another. The levels begin again with the next value. */
  forgetLevels(): void {
    for (const smoothers of [...this.plain.smoothers, ...this.rooted.smoothers]) smoothers.reset();
  }

  rescale(rescaling: Rescaling): void {
    this.plain.rescale(rescaling);
    this.rooted.rescale(rescaling);
  }

  /** Gives the history a step's value, which had been held back. */
  admit(step: number, value: number): void {
    this.plain.replace(step, value);
    this.rooted.replace(step, value);
  }

  amend(value: number): void {
    this.plain.amend(this.now, value);
    this.rooted.amend(this.now, value);
  }

  /** Writes the simple forecasts for `ahead` steps on, of those that need at most `seasons`. */
  forecast(ahead: number, reach: Float64Array, seasons: number, into: Float64Array): void {
    const { plain, rooted, lags } = this;
    const target = this.now + ahead;
    plain.forecast(target, reach, seasons, into, 0);
    rooted.forecast(target, reach, seasons, into, plain.forecasts);
    for (let i = 0; i < lags.length; i++) into[2 * plain.forecasts + i] = this.seasonAgo(target, i);
    if (this.baseline) into[this.forecasts - 1] = this.baseline(target);
  }

  /** Writes what may show the forecast `base` to be off, in the series' units. What does not exist yet is 0, as is what needs more than `seasons`. */
  signal(ahead: number, base: number, seasons: number, into: Float64Array): void {
    const { plain, now, lags, surprises, latest } = this;
    const { history, profiles, smoothers } = plain;
    const target = now + ahead;
    const full = plain.needs.lastIndexOf(seasons);
    let at = 0;
    into[at++] = latest - base;
    into[at++] = latest - history.at(now - 1);
    into[at++] = history.at(now - 1) - history.at(now - 2);
    into[at++] = history.at(now - 2) - history.at(now - 4);
    into[at++] = surprises.at(now);
    into[at++] = surprises.at(now - 1);
    into[at++] = smoothers[full].levels[SLOWEST] + plain.shapeAt(full, target) - base;
    into[at++] = smoothers[full].levels[MEDIUM] + plain.shapeAt(full, target) - base;
    for (let set = 0; set < profiles.length; set++) {
      const { levels } = smoothers[set];
      const counts = plain.needs[set] <= seasons;
      into[at++] = counts ? levels[NAIVE] + profiles[set].at(target) - base : 0;
      into[at++] = counts ? levels[NAIVE] - levels[SLOW] : 0;
    }
    for (let i = 0; i < lags.length; i++) {
      const back = lags[i] * Math.ceil(ahead / lags[i]);
      const exists = i < seasons && now > back && back + 1 < history.capacity ? 1 : 0;
      const then = history.at(target - back);
      into[at++] = exists * (then - base);
      into[at++] = exists * (latest - history.at(now - back));
      into[at++] = exists * (history.at(now - 1) - history.at(now - back - 1));
      into[at++] = exists * surprises.at(target - back);
    }
    if (lags.length > 0) this.signalDepartures(ahead, base, full, into, at);
  }

  /** How the last two of the shortest cycles departed from the full profile: a hot afternoon tends to come again. */
  private signalDepartures(ahead: number, base: number, full: number, into: Float64Array, at: number): void {
    const { plain, now } = this;
    const [cycle] = this.lags;
    const back = cycle * Math.ceil(ahead / cycle);
    const then = now + ahead - back;
    if (plain.needs[full] === 0 || now <= 2 * back + 2 || back + 1 >= plain.history.capacity) {
      into.fill(0, at, at + 4);
      return;
    }
    const shape = plain.shapeAt(full, now + ahead);
    const last = plain.adjustedAt(full, then);
    into[at] = last + shape - base;
    into[at + 1] = plain.adjustedAt(full, then - cycle) + shape - base;
    into[at + 2] = last - plain.adjustedAt(full, now - back);
    into[at + 3] = (plain.adjustedAt(full, Math.min(now, then + 1)) + plain.adjustedAt(full, then - 1)) / 2 - last;
  }

  /** How much of a step's value was held back. */
  private cutAt(step: number): number {
    return this.shocks.at(step) - this.surprises.at(step);
  }

  private take(step: number, value: number, observed: number, surprise: number, kept = value): void {
    this.now = step;
    this.observed.set(step, observed);
    this.shocks.set(step, 0);
    this.surprises.set(step, surprise);
    this.plain.update(step, value, this.observed, kept);
    this.rooted.update(step, value, this.observed, kept);
  }

  /** When a season has just been seen whole, and from then on whenever the series has grown by an eighth. */
  private isRefitDue(): boolean {
    const { now, refitted, seasons } = this;
    const completed = seasons.some((period) => refitted < Math.round(period) - 1 && now >= Math.round(period) - 1);
    return completed || (refitted > 0 && now >= refitted * 1.125);
  }
}
