import { COUNT, MAX_MAGNITUDE } from "../../core/check.js";
import { type Fields, number, part, parts, type Stored } from "../../core/fields.js";
import { Bank } from "./bank.js";
import type { Entries } from "./covariates.js";
import { Envelope } from "./envelope.js";
import type { ErrorScale } from "./error-scale.js";
import { Indicators } from "./indicators.js";
import { Lead } from "./lead.js";
import { Mean } from "./mean.js";
import { Shocks } from "./shocks.js";
import { trendReach } from "./smoothers.js";
import { Totals } from "./totals.js";

/** A forecast as a distribution. */
export interface Estimate {
  readonly median: number;
  readonly mean: number;
  /** One for each of the shares that were asked for. */
  readonly quantiles: number[];
}

/** In expected errors. */
const LARGEST_SIGNAL = 30;
/** How many values the mean size of a value, and of a change, remember. */
const MEMORY = 500;
/** Among rare sales, a median below this share of one sale is 0. */
const NEAR_ZERO = 0.25;
/** For this many steps after a shift, the lagged values are of the old level, and the correction rests. */
const PAUSE = 10;
/** Before any is known, the error of a total grows as this power of its length: 0.5 for noise, and 1.5 for a walk. */
const TOTAL_GROWTH = 0.75;

/** The lead times that are learned: each about half as long again as the last, the shortest season, and the horizon. */
function leadTimes(horizon: number, season: number): number[] {
  const times = new Set([horizon, Math.min(horizon, Math.round(season))]);
  for (let ahead = 1; ahead < horizon / 1.2; ahead = Math.ceil(ahead * 1.45)) times.add(ahead);
  return [...times].sort((a, b) => a - b);
}

const within = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));
const between = (a: number, b: number, share: number): number => a + share * (b - a);

/** Forecasts of a series whose values come at numbered steps. It knows nothing of clocks, nor of columns known ahead. */
export class Series implements Stored {
  envelope: Envelope;
  indicators: Indicators;
  bank: Bank;
  leads: Lead[];
  shocks: Shocks;
  mean: Mean = new Mean();
  totals: Totals;
  count = 0;
  /** The mean absolute value, and the mean absolute change. */
  magnitude = 0;
  movement = 0;
  /** The lowest value, if that is below 0. */
  lowest = 0;
  private readonly season: number;
  private readonly even: Float64Array;
  private readonly simple: Float64Array;
  private readonly reach: Float64Array;
  /** The regression's input: the bank's signals, a constant, and the indicators' signals. */
  private x: Float64Array = new Float64Array(0);

  constructor(horizon: number, seasons: readonly number[]) {
    const season = seasons[0] ?? 1;
    const aheads = leadTimes(horizon, season);
    this.season = Math.round(season);
    this.envelope = new Envelope(4 * Math.max(50, ...seasons));
    this.indicators = new Indicators(horizon);
    this.bank = new Bank(seasons);
    this.leads = aheads.map((ahead) => new Lead(ahead, this.bank, season));
    this.shocks = new Shocks(this.season);
    this.totals = new Totals(aheads);
    this.even = new Float64Array(this.bank.forecasts).fill(1);
    this.simple = new Float64Array(this.bank.forecasts);
    this.reach = trendReach(1);
    this.makeRoom();
  }

  fields(): Fields<Series> {
    const leads = parts<Lead>();
    return {
      ...{ envelope: part(), indicators: part(), bank: part(), shocks: part(), mean: part(), totals: part() },
      // The indicators say how many weights each lead time has.
      leads: { ...leads, read: (state, name) => leads.read(state, name, this.makeRoom()) },
      ...{ count: number(COUNT), magnitude: number(), movement: number(), lowest: number() },
    };
  }

  restored(): void {
    this.weigh();
  }

  /** How many steps it has been through, from its first value to its last. */
  get length(): number {
    return this.bank.now + 1;
  }

  private get floor(): number {
    return this.lowest < 0 ? -MAX_MAGNITUDE : 0;
  }

  /** Learns a value that comes `steps` after the last one, with the columns known only so far. */
  learn(steps: number, raw: number, isZero: boolean, entries: Entries): void {
    const { bank } = this;
    const now = bank.now + steps;
    const limited = this.envelope.limit(raw);
    const [first] = this.leads;
    const expected = now === 0 ? limited : steps === 1 ? first.issued(now) : this.median(steps);
    const firstFactor = first.errors.factorAt(now);
    const error = limited - expected;
    const factor = Math.max(1, firstFactor) * Math.max(1, this.sizeAt(steps) / first.size || 1);
    const held = now === 0 ? 0 : this.shocks.hold(error, factor, bank.recurs(now, error));
    const [value, surprise] = [limited - held, this.shocks.sinceShift === 0 ? 0 : error - held];
    this.settle(now, limited, value);
    if (now > 0) this.mean.update(limited, isZero, expected, firstFactor, first.size);
    this.totals.settle(now, limited);
    const rate = 1 / Math.min(++this.count, MEMORY);
    this.magnitude += rate * (Math.abs(value) - this.magnitude);
    if (now > 0) this.movement += rate * (Math.abs(value - bank.latest) - this.movement);
    this.lowest = Math.min(this.lowest, value);
    bank.advance(steps, value, surprise, first.seasons, this.shocks.sinceShift === 0);
    bank.shocks.set(now, error);
    this.indicators.learn(now, steps, entries, this.movement);
    this.makeRoom();
    this.issue();
  }

  /** Learns a second value of the latest step. */
  amend(raw: number): void {
    this.bank.amend(this.envelope.limit(raw));
  }

  /** The forecast for each of `aheads`, which are steps after the last value. */
  forecast(aheads: readonly number[], shares: readonly number[]): Estimate[] {
    const offsets = this.offsets(shares);
    return aheads.map((ahead) => {
      const [j, i, share] = this.bracket(ahead);
      const [near, far] = [this.leads[j], this.leads[i]];
      const target = this.bank.now + ahead;
      const median = this.median(ahead);
      // After missing values a forecast reaches past the last lead time, and its errors grow as a walk's do.
      const beyond = Math.sqrt(Math.max(1, ahead / far.ahead));
      const [a, b] = [beyond * near.errors.factorAt(target), beyond * far.errors.factorAt(target)];
      const quantiles = shares.map((_, k) => median + between(a * offsets[j][k], b * offsets[i][k], share));
      return { median, mean: this.meanAt(ahead, median), quantiles };
    });
  }

  /** The quantiles of the error of the sum of the means, over `length` steps that begin after `idle` without a value. */
  totalErrors(length: number, idle: number, shares: readonly number[]): number[] {
    const [j, i, share] = this.bracket(length);
    const sizes = this.totalSizes(i + 1);
    const late = this.sizeAt(idle + length) / this.sizeAt(length);
    const [near, far] = [j, i].map((lead) => this.quantiles(this.totals.errors[lead], shares));
    return shares.map((_, k) => late * between(sizes[j] * near[k], sizes[i] * far[k], share));
  }

  /** The positions of the lead times on either side of `ahead`, and how far it is from the one to the other. */
  private bracket(ahead: number): [near: number, far: number, share: number] {
    const { leads } = this;
    let i = 0;
    while (i < leads.length - 1 && leads[i].ahead < ahead) i++;
    if (i === 0 || leads[i].ahead <= ahead) return [i, i, 0];
    return [i - 1, i, (ahead - leads[i - 1].ahead) / (leads[i].ahead - leads[i - 1].ahead)];
  }

  private sizeAt(ahead: number): number {
    const [j, i, share] = this.bracket(ahead);
    const [near, far] = [this.leads[j], this.leads[i]];
    return between(near.size, far.size, share) * Math.sqrt(Math.max(1, ahead / far.ahead));
  }

  private median(ahead: number): number {
    const { simple, x } = this;
    const [j, i, place] = this.bracket(ahead);
    const [near, far] = [this.leads[j], this.leads[i]];
    // Whole seasons ahead, a forecast with no season does as well as one with it. That says nothing of the steps between.
    const [isNearWhole, isFarWhole] = [near.ahead % this.season === 0, far.ahead % this.season === 0];
    const share = isNearWhole === isFarWhole ? place : Number(isNearWhole);
    const target = this.bank.now + ahead;
    // Far past the last lead time, trends stop and the correction fades.
    this.forecastSimply(ahead, trendReach(Math.min(ahead, 2 * far.ahead), this.reach));
    const base = between(near.blend.mix(simple), far.blend.mix(simple), share);
    const scale = between(near.size * near.errors.factorAt(target), far.size * far.errors.factorAt(target), place);
    this.signal(ahead, base, scale, Math.min(near.seasons, far.seasons));
    const correction = between(near.correction(x), far.correction(x), share);
    const own = Math.max(this.floor, base + (scale * correction) / Math.sqrt(Math.max(1, ahead / far.ahead)));
    const [naive, seasonal] = [simple[this.bank.naive], simple[this.bank.seasonalNaive]];
    const median = between(near.floor.hold(own, naive, seasonal), far.floor.hold(own, naive, seasonal), share);
    // Smoothers only ever come near the 0 at which rare sales rest.
    const { zeros } = this.mean;
    return zeros > 0.5 && Math.abs(median) < Math.min(1, this.magnitude / (1 - zeros)) * NEAR_ZERO ? 0 : median;
  }

  private meanAt(ahead: number, median: number): number {
    const [{ errors, size }] = this.leads;
    return Math.max(this.floor, this.mean.of(median, errors.factorAt(this.bank.now + ahead), size));
  }

  private quantiles(errors: ErrorScale, shares: readonly number[]): number[] {
    return this.magnitude === 0 ? shares.map(() => 0) : errors.quantiles(shares);
  }

  /**
   * Each lead time's quantiles about its median, before the phase's factor. The median lies between them, and none is
   * nearer to it than at a shorter lead time.
   */
  private offsets(shares: readonly number[]): number[][] {
    let nearer = shares.map(() => 0);
    return this.leads.map(({ errors, size }) => {
      const quantiles = this.quantiles(errors, shares);
      nearer = shares.map((share, k) => {
        const offset = size * quantiles[k];
        return share === 0.5 ? 0 : share < 0.5 ? Math.min(offset, nearer[k]) : Math.max(offset, nearer[k]);
      });
      return nearer;
    });
  }

  /** The expected errors of the first `count` totals. With few errors to go by, each follows from the one before. */
  private totalSizes(count: number): Float64Array {
    const { leads, totals } = this;
    const sizes = new Float64Array(count);
    for (let i = 0; i < count; i++) {
      const guess = i === 0 ? leads[0].size : sizes[i - 1] * (leads[i].ahead / leads[i - 1].ahead) ** TOTAL_GROWTH;
      sizes[i] = Math.max(totals.errors[i].size(guess), this.leastSize);
    }
    return sizes;
  }

  /** Errors below this are rounding. */
  private get leastSize(): number {
    return Math.max(1e-9 * this.magnitude, 1 / MAX_MAGNITUDE);
  }

  private makeRoom(): Lead[] {
    const size = this.bank.signals + 1 + this.indicators.signals;
    if (size > this.x.length) {
      this.x = new Float64Array(size);
      for (const lead of this.leads) lead.regression.grow(size);
    }
    return this.leads;
  }

  /** Scores the forecasts that were made of this step. `cleaned` is the value, cut back if it is an outlier. */
  private settle(now: number, value: number, cleaned: number): void {
    for (const lead of this.leads) {
      const scale = lead.scaleFor(now);
      if (scale === 0) continue;
      this.signalColumns(now - lead.ahead, scale);
      lead.settle(now, value, cleaned, this.x);
    }
  }

  /** A lead time with few errors of its own leans on the one before it. */
  private weigh(): void {
    for (const [i, lead] of this.leads.entries()) lead.weigh(i > 0 ? this.leads[i - 1].blend.standing : this.even);
  }

  private issue(): void {
    const { bank, simple, leads, totals } = this;
    this.weigh();
    let nearer: Lead | undefined;
    for (const lead of leads) {
      const { ahead, errors } = lead;
      // With no error yet to go by, a forecast may be off by a good part of the value, and further on as a walk is.
      // Only errors narrow that, and values with gaps between them give none.
      const guess = nearer
        ? nearer.size * Math.sqrt(ahead / nearer.ahead)
        : this.magnitude / (3 + (errors.count + 1) ** 2);
      lead.size = Math.max(errors.size(guess), this.leastSize);
      this.forecastSimply(ahead, lead.reach);
      const base = lead.blend.mix(simple);
      const scale = lead.size * errors.factorAt(bank.now + ahead);
      this.signal(ahead, base, scale, lead.seasons);
      lead.issue(bank.now + ahead, simple, base, this.x, scale, this.floor);
      nearer = lead;
    }
    const due = totals.dueAt(bank.now);
    const means = new Float64Array(leads[due - 1].ahead);
    for (let ahead = 1, next = 0; ahead <= means.length; ahead++) {
      const median = leads[next].ahead === ahead ? leads[next++].issued(bank.now + ahead) : this.median(ahead);
      means[ahead - 1] = this.meanAt(ahead, median);
    }
    totals.issue(bank.now, means, this.totalSizes(due));
  }

  private forecastSimply(ahead: number, reach: Float64Array): void {
    const { bank, simple, floor } = this;
    bank.forecast(ahead, reach, bank.seenAt(bank.now), simple);
    for (let i = 0; i < simple.length; i++) simple[i] = within(simple[i], floor, MAX_MAGNITUDE);
  }

  private signal(ahead: number, base: number, scale: number, seasons: number): void {
    this.bank.signal(ahead, base, seasons, this.x);
    this.rescale(0, this.bank.signals, scale);
    this.signalColumns(this.bank.now, scale);
    if (this.shocks.sinceShift < PAUSE) this.x.fill(0);
  }

  private signalColumns(origin: number, scale: number): void {
    const constant = this.bank.signals;
    this.x[constant] = 1;
    this.indicators.signal(origin, this.x, constant + 1);
    this.rescale(constant + 1, this.x.length, scale);
  }

  private rescale(from: number, to: number, scale: number): void {
    const { x } = this;
    for (let i = from; i < to; i++) x[i] = within(x[i] / scale, -LARGEST_SIGNAL, LARGEST_SIGNAL);
  }
}
