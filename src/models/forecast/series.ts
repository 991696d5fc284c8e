import { COUNT, MAX_MAGNITUDE } from "../../core/check.js";
import { type Fields, number, part, type Stored } from "../../core/fields.js";
import type { Arrival } from "./arrival.js";
import type { Baseline } from "./bank.js";
import type { Entries } from "./covariates.js";
import { beyond, bracket, leadTimes } from "./lead-times.js";
import { Mean } from "./mean.js";
import { Medians } from "./medians.js";
import { between, within } from "./ranges.js";
import type { Phase } from "./rhythm.js";
import { FAR, Shocks, type Verdict } from "./shocks.js";
import { Totals } from "./totals.js";

/** A forecast as a distribution. */
export interface Estimate {
  readonly median: number;
  readonly mean: number;
  /** One for each of the shares that were asked for. */
  readonly quantiles: number[];
  /** The chance of exactly 0 among rare sales, and else 0. */
  readonly none: number;
}

/** How many values the mean size of a value, and of a change, remember. */
const MEMORY = 500;
/** Among rare sales, a median below this share of one sale is 0. */
const NEAR_ZERO = 0.25;
/** For so many of its shortest cycles, a series' season may hold an outlier whole. */
const YOUNG_CYCLES = 3;
/** A season of up to so many steps is soon seen again. */
const SHORT_SEASON = 24;
/** For so many cycles, a series' errors are swollen by those of the first. */
const SWOLLEN_CYCLES = 8;
/** A value is judged by an error of at least this share of the least change that the series can make. */
const LEAST_GRAIN = 0.25;
/** A value is clearly nearer to the usual one than its forecast is, at this share of the distance. */
const NEARER = 0.25;
/** The chance that a rare sale comes again a season later, once the floor has seen such sales recur. */
const REPEATS = 0.8;
/** Errors below this share of the values are rounding. */
const ROUNDING = 1e-9;

/**
 * The distribution of the next values of a series, which come at numbered steps. It screens each value for shocks, and
 * puts means and quantiles around the medians. It knows nothing of clocks, nor of columns known ahead.
 */
export class Series implements Stored {
  medians: Medians;
  shocks: Shocks = new Shocks();
  mean: Mean;
  totals: Totals;
  count = 0;
  /** The mean absolute value, and the mean absolute change. */
  magnitude = 0;
  movement = 0;
  private readonly times: readonly number[];
  private readonly cycle: number;

  constructor(horizon: number, seasons: readonly number[], baseline?: Baseline) {
    this.times = leadTimes(horizon, Math.round(seasons[0] ?? 1));
    this.cycle = seasons[0] ?? 0;
    this.medians = new Medians(this.times, seasons, baseline);
    this.mean = new Mean(Math.round(seasons[0] ?? 1));
    this.totals = new Totals(this.times);
  }

  fields(): Fields<Series> {
    return {
      ...{ medians: part(), shocks: part(), mean: part(), totals: part() },
      ...{ count: number(COUNT), magnitude: number(), movement: number() },
    };
  }

  /** How many steps it has been through, from its first value to its last. */
  get length(): number {
    return this.medians.bank.now + 1;
  }

  /** Learns a value that comes `steps` after the last one, with the columns known only so far. */
  learn(steps: number, raw: number, arrival: Arrival, entries: Entries): void {
    const { medians, shocks } = this;
    const { bank, leads } = medians;
    const [now, [first]] = [bank.now + steps, leads];
    const held = { value: shocks.forecast + shocks.held, forecast: shocks.forecast };
    if (medians.chooseScale(now, raw, bank.seasonAgo(now))) medians.issue(this.magnitude, this.leastSize);
    const [median, factor] = [now === 0 ? raw : medians.at(steps), first.errors.factorAt(now)];
    const forecast = Math.abs(raw - median) < ROUNDING * Math.abs(raw) ? raw : median;
    medians.grain.update(raw);
    const recurs = bank.recurs(now, raw - forecast);
    const { shift, level, isBack, believed, cleaned } = this.screen(steps, raw, forecast, recurs);
    const expected = forecast + shift;
    if (shift !== 0) medians.rebase(level - shift, level, isBack ? undefined : held);
    if (this.isInFirst(SWOLLEN_CYCLES, now)) shocks.compare(cleaned - bank.seasonAgo(now));
    const sale = this.mean.isOfRareSales ? this.magnitude / (1 - this.mean.zeros.share) || 0 : 0;
    medians.floor.lump = Math.max(medians.grain.size, sale);
    // A shock that recurs belongs to the season, and still not to the level.
    const kept = recurs ? believed : cleaned;
    medians.settle(now, believed, cleaned, kept);
    if (now > 0) this.mean.update(now, believed, arrival, expected, factor, first.size);
    if (now > 0 && this.mean.zeros.update(now, arrival.isZero, sale > 0 ? raw / sale : 0)) this.forgetRareSales();
    this.totals.settle(now, believed + arrival.hindsight, arrival.slope);
    const rate = 1 / Math.min(++this.count, MEMORY);
    this.magnitude += rate * (Math.abs(cleaned) - this.magnitude);
    if (now > 0) this.movement += rate * (Math.abs(cleaned - bank.latest) - this.movement);
    bank.advance(steps, cleaned, cleaned - expected, first.seasons, kept);
    bank.shocks.set(now, raw - expected);
    medians.indicators.learn(now, steps, entries, this.movement);
    medians.issue(this.magnitude, this.leastSize);
    this.totals.issue(now, (ahead) => this.meanAt(ahead, this.medianAt(ahead)), first.size, this.leastSize);
  }

  /** Learns a second value of the latest step, short of a shock. */
  amend(raw: number): void {
    const { medians } = this;
    const [{ latest }, reach] = [medians.bank, FAR * medians.leads[0].size];
    medians.bank.amend(within(raw, latest - reach, latest + reach));
    medians.issue(this.magnitude, this.leastSize);
  }

  /** The forecast for each of `aheads`, which are steps after the last value. */
  forecast(aheads: readonly number[], shares: readonly number[]): Estimate[] {
    const { shocks, medians } = this;
    const offsets = this.offsets(shares);
    return aheads.map((ahead) => {
      const [j, i, place] = bracket(this.times, ahead);
      const [median, widening] = [this.medianAt(ahead), beyond(ahead, this.times[i])];
      const [a, b] = [j, i].map((lead) => widening * medians.leads[lead].errors.factorAt(medians.bank.now + ahead));
      const likely = medians.grain.round(median + shocks.suspected, this.movement, this.count);
      return {
        median: likely,
        none: 0,
        mean: this.meanAt(ahead, median) + shocks.suspected,
        quantiles: shares.map((share, k) => {
          const quantile = median + shocks.offsetAt(share) + between(a * offsets[j][k], b * offsets[i][k], place);
          return share === 0.5 ? likely : share < 0.5 ? Math.min(quantile, likely) : Math.max(quantile, likely);
        }),
      };
    });
  }

  /** How rare sales differ from the usual at the step that is `ahead` after the last value. */
  phaseAt(ahead: number): Phase {
    return this.mean.rhythm.at(this.medians.bank.now + ahead);
  }

  /** The quantiles of the error of the sum of the means, over `length` steps that begin after `idle` without a value. */
  totalErrors(length: number, idle: number, shares: readonly number[]): number[] {
    const { shocks } = this;
    const late = this.magnitude === 0 ? 0 : this.sizeAt(idle + length) / this.sizeAt(length);
    const errors = this.totals.quantiles(length, shares, this.sizeAt(1), this.leastSize);
    return shares.map((share, k) => late * errors[k] + length * (shocks.offsetAt(share) - shocks.suspected));
  }

  /** The level, the size and the errors of rare sales say nothing of those of a product that sells every day. */
  private forgetRareSales(): void {
    for (const lead of this.medians.leads) lead.startOver();
    this.totals.startOver();
    this.medians.bank.forgetLevels();
    this.count = 0;
  }

  private screen(steps: number, value: number, forecast: number, recurs: boolean): Verdict {
    const { bank, leads, grain } = this.medians;
    const [now, [{ errors, size }]] = [bank.now + steps, leads];
    if (now === 0) return { shift: 0, isBack: false, level: value, believed: value, cleaned: value };
    const isLikeLastSeason = !((value - bank.seasonAgo(now)) / (value - forecast) > 0.5);
    const isDoubtful = this.isDoubtful(now, value, forecast);
    const usual = this.isInFirst(SWOLLEN_CYCLES, now) ? this.shocks.expected(size) : size;
    const hasErred = errors.usual > ROUNDING * Math.abs(forecast);
    const expected = hasErred ? Math.max(1, errors.factorAt(now)) * Math.sqrt(steps) * usual : 0;
    return this.shocks.judge(value, {
      forecast,
      size: Math.max(expected, LEAST_GRAIN * grain.size),
      count: errors.count,
      hasShortSeason: this.cycle > 0 && this.cycle <= SHORT_SEASON,
      steps,
      isOrdinary: isLikeLastSeason || isDoubtful || this.mean.zeros.share > 0.5,
      isDoubtful,
      recurs,
    });
  }

  /** Whether a forecast is at odds with the last season, or rests on one odd value. It must not overrule the next. */
  private isDoubtful(now: number, value: number, forecast: number): boolean {
    const [{ bank }, { magnitude }] = [this.medians, this];
    // A young season may hold an outlier. Then it is the forecast that stands far from the other values.
    const isNearer = Math.abs(value - magnitude) < NEARER * Math.abs(forecast - magnitude);
    return (
      (isNearer && now >= this.cycle && now < YOUNG_CYCLES * this.cycle) ||
      Math.abs(value - bank.seasonAgo(now)) < NEARER * Math.abs(value - forecast) ||
      bank.isGuessed(now, ROUNDING * Math.abs(forecast)) ||
      bank.repeatsSurprise(now, value, forecast, NEARER * Math.abs(value - forecast))
    );
  }

  /** Whether a step is within the first `cycles`, and has a value one cycle before it to be compared with. */
  private isInFirst(cycles: number, step: number): boolean {
    return step < cycles * this.cycle && this.medians.bank.wasSeenSeasonAgo(step);
  }

  private sizeAt(ahead: number): number {
    const { leads } = this.medians;
    const [j, i, share] = bracket(this.times, ahead);
    return between(leads[j].size, leads[i].size, share) * beyond(ahead, this.times[i]);
  }

  private medianAt(ahead: number): number {
    const [median, zeros] = [this.medians.at(ahead), this.mean.zeros.share];
    // Smoothers only ever come near the 0 at which rare sales rest.
    return zeros > 0.5 && Math.abs(median) < Math.min(1, this.magnitude / (1 - zeros)) * NEAR_ZERO ? 0 : median;
  }

  private meanAt(ahead: number, median: number): number {
    const { leads, bank, floor, least } = this.medians;
    const mean = this.mean.of(
      bank.now + ahead,
      median,
      leads[0].errors.factorAt(bank.now + ahead),
      leads[0].size,
      least,
    );
    // The quantiles of rare sales follow from their mean, so that is where the floor holds them up.
    // Low alarms come often by chance among them, so its share counts squared.
    const pull = this.mean.isOfRareSales ? REPEATS * floor.seasonalShare ** 2 : 0;
    return Math.max(least, between(mean, floor.seasonal(bank.now + ahead), pull));
  }

  /**
   * Each lead time's quantiles about its median, before the phase's factor. The median lies between them, and none is
   * nearer to it than at a shorter lead time.
   */
  private offsets(shares: readonly number[]): number[][] {
    let nearer = shares.map(() => 0);
    return this.medians.leads.map(({ errors, size }) => {
      if (this.magnitude === 0) return nearer;
      const quantiles = errors.quantiles(shares);
      nearer = shares.map((share, k) => {
        const offset = size * quantiles[k];
        return share === 0.5 ? 0 : share < 0.5 ? Math.min(offset, nearer[k]) : Math.max(offset, nearer[k]);
      });
      return nearer;
    });
  }

  private get leastSize(): number {
    return Math.max(ROUNDING * this.magnitude, 1 / MAX_MAGNITUDE);
  }
}
