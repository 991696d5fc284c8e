import { COUNT } from "../../core/check.js";
import { type Fields, number, part, type Stored } from "../../core/fields.js";
import { overSteps, underMean } from "./coherence.js";
import { type Entries, NO_ENTRIES } from "./covariates.js";
import { type Effect, Effects, NO_EFFECT } from "./effects.js";
import { Hurdle } from "./hurdle.js";
import type { ForecasterOptions } from "./options.js";
import { between } from "./ranges.js";
import { DERIVED, outcomesOf } from "./recurrences.js";
import type { Phase } from "./rhythm.js";
import { type Estimate, Series } from "./series.js";

/** A mean is at least what this quantile shows it to be. Past that, it is the quantiles that give way. */
const TAIL = 0.95;

/** Effects that are not well known widen a forecast's errors. */
const widening = ({ variance }: Effect): number => Math.sqrt(1 + variance);

function affected(plain: Estimate, effect: Effect): Estimate {
  if (effect === NO_EFFECT) return plain;
  const { slope, shift } = effect;
  const median = slope * plain.median + shift;
  const quantiles = plain.quantiles.map((value) => median + slope * widening(effect) * (value - plain.median));
  return { median, mean: slope * plain.mean + shift, quantiles, none: 0 };
}

/** Allows for another outcome, which takes over as much of the tail on its side as its `chance`. */
function mixed(likely: Estimate, other: Estimate, chance: number, shares: readonly number[]): Estimate {
  const quantiles = shares.map((share, k) => {
    const both = [likely.quantiles[k], other.quantiles[k]];
    return share < chance ? Math.min(...both) : share > 1 - chance ? Math.max(...both) : both[0];
  });
  return { ...likely, mean: between(likely.mean, other.mean, chance), quantiles };
}

/** All that is learned of a series: the effects of the columns known ahead, and forecasts of what they leave. */
export class SeriesModel implements Stored {
  effects: Effects;
  series: Series;
  hurdle: Hurdle = new Hurdle();
  /** How many steps have passed since the last value. */
  idle = 0;
  private readonly knownAhead: readonly string[];

  constructor(
    private readonly options: ForecasterOptions,
    private readonly seasons: readonly number[],
    period: number,
  ) {
    this.knownAhead = options.knownAhead ?? [];
    this.effects = new Effects(period);
    this.series = this.newSeries();
  }

  fields(): Fields<SeriesModel> {
    return { effects: part(), series: part(), hurdle: part(), idle: number(COUNT) };
  }

  /** The names of the other columns that it has found room for. */
  get columnNames(): string[] {
    const names = [...this.effects.covariates, ...this.series.medians.indicators.covariates].map(({ name }) => name);
    return names.filter((name) => !name.startsWith(DERIVED));
  }

  /** Learns a row that is `steps` after the last. With 0 it is a second value of the same step. */
  learn(steps: number, value: number, entries: Entries): void {
    // Step numbers must stay exact, however far a time leaps.
    this.idle = Math.min(this.idle + steps, 2 ** 40);
    if (Number.isNaN(value)) return;
    const [season = 0] = this.seasons;
    // A few values before a gap that is longer than they are would only spoil the first seasons.
    if (this.series.length > 0 && this.series.length < season && this.idle > season) {
      this.series = this.newSeries();
    }
    const { series, effects } = this;
    const passed = series.length === 0 ? 1 : this.idle;
    this.idle = 0;
    const ahead = entries.length === 0 ? entries : entries.filter(([name]) => this.isAhead(name));
    if (passed === 0) {
      series.amend(effects.without(value, ahead));
      return;
    }
    this.hurdle.update(value, series.phaseAt(passed));
    const hasEffects = this.knownAhead.length + ahead.length + effects.covariates.length > 0;
    const { slope, shift } = effects.of(ahead);
    effects.areAdditive = series.mean.isOfRareSales;
    const left = hasEffects ? effects.learn(series.length - 1 + passed, value, ahead) : value;
    series.learn(
      passed,
      left,
      { isZero: value === 0, hindsight: (value - shift) / slope - left, slope },
      ahead.length === 0 ? entries : entries.filter(([name]) => !this.isAhead(name)),
    );
  }

  /** The forecasts of the steps that are `aheads` after the last row, given their columns known ahead. */
  forecast(
    aheads: readonly number[],
    future: readonly Entries[],
    shares: readonly number[],
    mayBeNegative: boolean,
  ): Estimate[] {
    const { isOfRareSales } = this.series.mean;
    const phaseAt = (i: number): Phase => this.series.phaseAt(aheads[i] + this.idle);
    if (mayBeNegative) {
      const steps = this.withEffects(aheads, future, shares);
      return isOfRareSales ? steps.map((step, i) => this.withReturns(step, phaseAt(i), shares)) : steps;
    }
    if (isOfRareSales) {
      return this.withEffects(aheads, future, []).map((step, i) => {
        const mean = Math.max(0, step.mean);
        const { none, quantiles } = this.hurdle.of(mean, phaseAt(i), [0.5, ...shares]);
        return underMean({ median: quantiles[0], mean, quantiles: quantiles.slice(1), none }, shares);
      });
    }
    return this.withEffects(aheads, future, [...shares, TAIL]).map(({ median, mean, quantiles, none }) => {
      const least = Math.max(0, median / 2, (1 - TAIL) * quantiles[shares.length]);
      return underMean({ median, mean: Math.max(mean, least), quantiles: quantiles.slice(0, -1), none }, shares);
    });
  }

  /** The forecast of the sum of the next `steps`, which were forecast at the same `shares` from the columns `future`. */
  total(
    steps: readonly Estimate[],
    future: readonly Entries[],
    shares: readonly number[],
    mayBeNegative: boolean,
  ): Estimate {
    if (steps.length === 1) return steps[0];
    const mean = steps.reduce((sum, step) => sum + step.mean, 0);
    const [median, ...quantiles] = this.totalErrors(future, [0.5, ...shares]).map((error) => mean + error);
    const total = { median, mean, quantiles, none: 0 };
    return mayBeNegative ? total : overSteps(total, steps, shares);
  }

  /** Rare sales with returns among them. Only the quantiles within the chance of a return come from past errors. */
  private withReturns(step: Estimate, phase: Phase, shares: readonly number[]): Estimate {
    const { hurdle } = this;
    const [all, plain] = [
      [0.5, ...shares],
      [step.median, ...step.quantiles],
    ];
    const [median, ...quantiles] = hurdle
      .of(step.mean, phase, all)
      .quantiles.map((sale, k) => (all[k] < hurdle.returning ? Math.min(0, plain[k]) : sale));
    return { ...step, median, quantiles };
  }

  private withEffects(aheads: readonly number[], future: readonly Entries[], shares: readonly number[]): Estimate[] {
    const sinceValue = aheads.map((ahead) => ahead + this.idle);
    return this.series.forecast(sinceValue, shares).map((plain, i) => {
      const { likely, other, chance } = outcomesOf(future[i] ?? NO_ENTRIES);
      const estimate = affected(plain, this.effects.of(likely));
      return chance === 0 ? estimate : mixed(estimate, affected(plain, this.effects.of(other)), chance, shares);
    });
  }

  /** The quantiles of the error of the sum of the next means, one mean for each of `future`. */
  private totalErrors(future: readonly Entries[], shares: readonly number[]): number[] {
    const squares = future.map((entries) => this.effects.of(entries)).map((one) => (one.slope * widening(one)) ** 2);
    const stretch = Math.sqrt(squares.reduce((sum, square) => sum + square) / squares.length);
    return this.series.totalErrors(future.length, this.idle, shares).map((error) => stretch * error);
  }

  private newSeries(): Series {
    const baseline = this.knownAhead.length > 0 ? (step: number): number => this.effects.baseline(step) : undefined;
    return new Series(this.options.horizon, this.seasons, baseline);
  }

  private isAhead(name: string): boolean {
    return this.knownAhead.includes(name) || name.startsWith(DERIVED);
  }
}
