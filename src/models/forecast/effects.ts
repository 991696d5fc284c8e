import { withRoom } from "../../core/arrays.js";
import { COUNT } from "../../core/check.js";
import { type Fields, flag, number, numbers, part, parts, type Stored } from "../../core/fields.js";
import type { State } from "../../core/state.js";
import { Covariate, cellsOf, type Entries, newCovariates } from "./covariates.js";
import { leastUnit, withInteractions } from "./interactions.js";
import { phaseOf } from "./profile.js";
import { Prewhitener, ScaleModel } from "./scale-model.js";

/** Room for 72 numbers or categories, and for the days of the month. */
const LIMITS = { room: 104, share: 32 };

/** A column takes a new unit when its deviation has grown by this factor, so that the weights are seldom restated. */
const OUTGROWN = 1.25;
/** In comparing the scales, no error counts as more than this many usual ones. */
const GLITCH = 20;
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
    const [{ mean, variance }, log] = [this.additive.effectOf(x), this.logarithmic.effectOf(x).mean];
    const growth = logShare * Math.expm1(Math.max(-LARGEST_LOG, Math.min(LARGEST_LOG, log)));
    return {
      slope: 1 + growth,
      shift: this.presence * ((1 - logShare) * mean + growth * this.offset),
      variance,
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
    this.additive.grow(size);
    this.logarithmic.grow(size);
    this.units = withRoom(this.units, size).slice(0, size);
    this.x = new Float64Array(size);
    return covariate;
  }
}
