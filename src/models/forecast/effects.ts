import { withRoom } from "../../core/arrays.js";
import { COUNT } from "../../core/check.js";
import { type Fields, flag, number, numbers, part, parts, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { Covariate, cellsOf, type Entries, newCovariates } from "./covariates.js";
import { leastUnit, withInteractions } from "./interactions.js";
import { phaseOf } from "./profile.js";
import { Regression } from "./regression.js";

/** Room for 72 numbers or categories, and for the days of the month. */
const LIMITS = { room: 104, share: 32 };

/** The gains of the filter that takes out level and season. */
const LEVEL_GAIN = 0.06;
const SEASON_GAIN = 0.1;
/** How many errors show a trend, and the doubt that puts the bar at about three standard errors. */
const TREND_MEMORY = 50;
const TREND_DOUBT = 14;
/** The prior variance of a standardized column's weight, over that of the series' innovations. */
const PRIOR = 0.08;
/** The share of what is known of the weights that is forgotten in a step. */
const FORGETTING = 1e-3;
/** The noise shrinks as the effects are learned, so its size is followed closely. */
const NOISE_GAIN = 0.1;
/** A column takes a new unit when its deviation has grown by this factor, so that the weights are seldom restated. */
const OUTGROWN = 1.25;
/** The largest error that the level takes in whole, in usual errors, as in robust exponential smoothing. */
const LARGEST_ERROR = 2.5;
/** In comparing the scales, no error counts as more than this many usual ones. */
const GLITCH = 20;
/** An error is a shock from this many usual ones. */
const SHOCK = 20;
/** How many errors are remembered. */
const MEMORY = 100;
/** How fast the worse of the two scales loses its weight. See `Effects.logShare`. */
const SHARPNESS = 3;
/** The prior log odds that effects multiply, if a column is a number: the logarithm is the safer to extrapolate. */
const LOG_ODDS = 3;
/** An effect multiplies by no more than e to this power. */
const LARGEST_LOG = 5;
/** A run of zeros may be this many times the longest so far. Each further such length divides the effects by e. */
const PATIENCE = 2;

/** What the columns make of a value r that the series would have had at their usual values: slope·r + shift. */
export interface Effect {
  readonly slope: number;
  readonly shift: number;
  /** The variance that comes from not knowing the weights, over that of the noise. */
  readonly variance: number;
}

export const NO_EFFECT: Effect = { slope: 1, shift: 0, variance: 0 };

/** A fixed Holt-Winters filter, which leaves what level and season do not explain. */
class Prewhitener implements Stored {
  level = 0;
  shape: Float64Array;

  constructor(phases: number) {
    this.shape = new Float64Array(phases);
  }

  fields(): Fields<Prewhitener> {
    return { level: number(), shape: numbers() };
  }

  innovation(phase: number, value: number): number {
    return value - this.level - this.shape[phase];
  }

  update(phase: number, visits: number, innovation: number): void {
    const step = visits === 1 ? 0 : Math.max(LEVEL_GAIN, this.shape.length > 1 ? 0 : 1 / visits) * innovation;
    this.level += step;
    if (visits === 1 || this.shape.length > 1)
      this.shape[phase] += Math.max(SEASON_GAIN, 1 / visits) * (innovation - step);
  }
}

/** The regression on one scale. */
class ScaleModel implements Stored {
  filter: Prewhitener;
  regression: Regression;
  /** The mean absolute error on this scale, and in the series' own units. */
  noise = 0;
  loss = 0;
  /** The mean absolute innovation, effects and all. */
  spread = 0;
  /** The mean of what the effects leave of the innovations, and how many it rests on. */
  bias = 0;
  count = 0;

  constructor(phases: number) {
    this.filter = new Prewhitener(phases);
    this.regression = new Regression(PRIOR, 0);
  }

  fields(): Fields<ScaleModel> {
    return {
      ...{ filter: part(), regression: part(), noise: number(), loss: number(), spread: number() },
      ...{ bias: number(), count: number(COUNT) },
    };
  }

  /** The share of the innovations' variance that is noise. */
  get share(): number {
    return Math.max(1e-3, Math.min(1, this.noise / this.spread || 1)) ** 2;
  }

  /** How far the filter lags behind a trend: the bias, as far as it is more than chance (James and Stein, 1961). */
  private get lag(): number {
    const { bias, noise, count } = this;
    return bias * Math.max(0, 1 - (TREND_DOUBT * (noise / bias) ** 2) / Math.min(count, TREND_MEMORY)) || 0;
  }

  predict(phase: number, x: Float64Array): number {
    return this.lag + this.regression.predict(x) - this.filter.innovation(phase, 0);
  }

  /** Learns from the columns' innovations `x`, and returns its error. `raised` is the position of a rare flag, or -1. */
  learn(phase: number, visits: number, rate: number, value: number, x: Float64Array, raised: number): number {
    const { filter, regression, lag } = this;
    const innovation = filter.innovation(phase, value);
    if (visits === 1) {
      filter.update(phase, visits, innovation);
      return 0;
    }
    const error = innovation - lag - regression.predict(x);
    const usual = Math.max(this.noise, 1e-3 * this.spread) || Math.abs(error) || 1;
    const noise = this.share;
    // A shock on the day of a rare flag is the flag's effect, however large, so a holiday is learned at once.
    if (raised >= 0 && Math.abs(error) > SHOCK * usual)
      regression.doubt(raised, noise * (error / usual / x[raised]) ** 2);
    const doubt = 1 + regression.read(x).variance / noise;
    // Huber's weight, for the part of the error that the weights' uncertainty does not explain.
    regression.update(error, noise * Math.max(1, Math.abs(error) / (doubt * usual)));
    regression.forget(FORGETTING);
    const effect = lag + regression.predict(x);
    const left = Math.max(-LARGEST_ERROR * usual, Math.min(LARGEST_ERROR * usual, innovation - effect));
    filter.update(phase, visits, effect + left);
    this.bias += (lag + left - this.bias) / Math.min(++this.count, TREND_MEMORY);
    this.noise +=
      Math.max(rate, NOISE_GAIN) * (Math.min(Math.abs(error) / Math.sqrt(doubt), LARGEST_ERROR * usual) - this.noise);
    this.spread += rate * (Math.abs(effect + left) - this.spread);
    return error;
  }
}

/**
 * What the columns known ahead do to a series. One regression adds their effects to y and another to log(y + offset),
 * and the two are weighed by their errors. The series and each column pass through the same linear filter first, so
 * that a shared trend or season is not taken for an effect.
 *
 * @see Box and Jenkins (1970), Time Series Analysis, on prewhitening
 */
export class Effects implements Stored {
  covariates: Covariate[] = [];
  filters: Prewhitener[] = [];
  additive: ScaleModel;
  logarithmic: ScaleModel;
  visits: Float64Array;
  /** The unit in which each covariate's weights are kept. */
  units: Float64Array = new Float64Array(0);
  rows = 0;
  /** How many errors the two scales have been compared on. */
  compared = 0;
  /** 1 for counts, and else a hundredth of the first value above 0. Until there is one it is 0. */
  offset = 0;
  wasNegative = false;
  /** Set for rare sales. A logarithm of mostly zeros measures little but the offset. */
  areAdditive = false;
  /** How many zeros have come in a row, and the most that came before a sale. */
  quiet = 0;
  longestQuiet = 0;
  private x: Float64Array = new Float64Array(0);

  constructor(private readonly period: number) {
    this.visits = new Float64Array(period);
    this.additive = new ScaleModel(period);
    this.logarithmic = new ScaleModel(period);
  }

  fields(): Fields<Effects> {
    return {
      covariates: parts((_, i) => this.makeRoom(i + 1, new Covariate())),
      ...{ filters: parts(), additive: part(), logarithmic: part(), visits: numbers(), units: numbers() },
      ...{ rows: number(COUNT), compared: number(COUNT), offset: number(), wasNegative: flag(), areAdditive: flag() },
      ...{ quiet: number(COUNT), longestQuiet: number(COUNT) },
    };
  }

  restored(state: State): void {
    state.expect("covariates", this.covariates.length <= LIMITS.room, `at most ${LIMITS.room}`);
  }

  /** Learns from a row, and returns the value that it would have had with the columns as usual. */
  learn(step: number, value: number, entries: Entries): number {
    const { covariates, additive, logarithmic } = this;
    if (value !== 0) this.longestQuiet = Math.max(this.longestQuiet, this.quiet);
    this.quiet = value === 0 ? this.quiet + 1 : 0;
    const columns = withInteractions(covariates, entries);
    for (const covariate of newCovariates(covariates, columns, this.rows++, LIMITS)) {
      covariates.push(this.makeRoom(covariates.length + 1, covariate));
    }
    const phase = phaseOf(step, this.period, this.period);
    const visits = ++this.visits[phase];
    this.whiten(phase, visits, columns);
    const raised = covariates.findIndex((covariate, i) => covariate.isRarelyRaised && Math.abs(this.x[i]) > 0.5);
    if (value < 0) this.wasNegative = true;
    if (this.offset === 0 && value > 0) this.offset = Number.isInteger(value) ? 1 : value / 100;
    const rate = visits === 1 ? 0 : 1 / Math.min(++this.compared, MEMORY);
    const miss = Math.abs(additive.learn(phase, visits, rate, value, this.x, raised));
    if (!this.wasNegative) {
      const error = logarithmic.learn(phase, visits, rate, Math.log1p(value / (this.offset || 1)), this.x, raised);
      const logMiss = (value + this.offset) * Math.abs(Math.expm1(Math.min(-error, LARGEST_LOG)));
      // A glitch, which both miss, must not drown the difference between them.
      const shrink = Math.min(1, (GLITCH * Math.max(additive.loss, logarithmic.loss)) / Math.min(miss, logMiss)) || 1;
      additive.loss += rate * (shrink * miss - additive.loss);
      logarithmic.loss += rate * (shrink * logMiss - logarithmic.loss);
    }
    return this.without(value, entries);
  }

  /** The value that a row would have had with the columns as usual. */
  without(value: number, entries: Entries): number {
    const { slope, shift } = this.of(entries);
    return (value - shift) / slope;
  }

  of(entries: Entries): Effect {
    const { covariates, x, logShare } = this;
    if (covariates.length === 0) return NO_EFFECT;
    const cells = cellsOf(covariates, withInteractions(covariates, entries));
    for (const [i, covariate] of covariates.entries())
      x[i] = (covariate.read(cells) - covariate.mean) / (this.units[i] || Number.POSITIVE_INFINITY);
    const { mean, variance } = this.additive.regression.read(x);
    const log = this.logarithmic.regression.predict(x);
    const growth = logShare * Math.expm1(Math.max(-LARGEST_LOG, Math.min(LARGEST_LOG, log)));
    return {
      slope: 1 + growth,
      shift: this.presence * ((1 - logShare) * mean + growth * this.offset),
      variance: variance / this.additive.share,
    };
  }

  /**
   * The regressions' own forecast of a step, with the columns as usual. It holds for the weights as they are now, while
   * past values were adjusted by the weights as they were then.
   */
  baseline(step: number): number {
    const { covariates, filters, x, logShare } = this;
    const phase = phaseOf(step, this.period, this.period);
    for (const [i, { mean }] of covariates.entries()) {
      x[i] = filters[i].innovation(phase, mean) / (this.units[i] || Number.POSITIVE_INFINITY);
    }
    const log = this.logarithmic.predict(phase, x);
    return (1 - logShare) * this.additive.predict(phase, x) + logShare * this.offset * Math.expm1(Math.min(log, 200));
  }

  /** How far the product still sells. No price cut adds to the sales of one that has been withdrawn. */
  private get presence(): number {
    return Math.exp(Math.min(0, PATIENCE - this.quiet / Math.max(this.period, this.longestQuiet)));
  }

  /** Each scale has the weight exp(−SHARPNESS·√n·(its loss ÷ the lower loss − 1)), after n errors, times its prior. */
  private get logShare(): number {
    if (this.wasNegative || this.areAdditive) return 0;
    const [plain, log] = [this.additive.loss, this.logarithmic.loss];
    const lead = (plain - log) / Math.min(plain, log) || 0;
    const odds = this.covariates.every(({ isFlag }) => isFlag) ? 0 : LOG_ODDS;
    return 1 / (1 + Math.exp(-SHARPNESS * Math.sqrt(Math.min(this.compared, MEMORY)) * lead - odds));
  }

  /** Takes in the row's columns, and leaves their innovations in `x`. */
  private whiten(phase: number, visits: number, entries: Entries): void {
    const cells = cellsOf(this.covariates, entries);
    for (const [i, covariate] of this.covariates.entries()) {
      covariate.update(cells);
      this.followUnit(i, Math.max(Math.sqrt(covariate.variance), leastUnit(covariate, this.units)));
      const innovation = this.filters[i].innovation(phase, covariate.value);
      this.filters[i].update(phase, visits, innovation);
      this.x[i] = innovation / (this.units[i] || Number.POSITIVE_INFINITY);
    }
  }

  private followUnit(i: number, unit: number): void {
    if (!(unit > OUTGROWN * this.units[i])) return;
    for (const { regression } of this.units[i] > 0 ? [this.additive, this.logarithmic] : []) {
      regression.stretch(i, unit / this.units[i]);
    }
    this.units[i] = unit;
  }

  private makeRoom(size: number, covariate: Covariate): Covariate {
    const filter = new Prewhitener(this.period);
    filter.level = covariate.value;
    this.filters.push(filter);
    this.additive.regression.grow(size);
    this.logarithmic.regression.grow(size);
    this.units = withRoom(this.units, size).slice(0, size);
    this.x = new Float64Array(size);
    return covariate;
  }
}
