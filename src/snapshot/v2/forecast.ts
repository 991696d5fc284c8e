/** Forecasters. One that had kept all its rows is learned from those again. An older one keeps what it had learned. */
import { stateOf } from "../../core/fields.js";
import { MINUTE } from "../../models/forecast/calendar.js";
import { Effects } from "../../models/forecast/effects.js";
import { ErrorScale } from "../../models/forecast/error-scale.js";
import { Floor } from "../../models/forecast/floor.js";
import { Hurdle } from "../../models/forecast/hurdle.js";
import { leadTimes } from "../../models/forecast/lead-times.js";
import { Mean } from "../../models/forecast/mean.js";
import { Rhythm, USUAL_PHASE } from "../../models/forecast/rhythm.js";
import { ShiftScale } from "../../models/forecast/shift-scale.js";
import { Shocks } from "../../models/forecast/shocks.js";
import { isAbbreviation } from "../../models/forecast/zone.js";
import type { Fields } from "../migrate.js";

type Numbers = Record<string, number>;

const zeros = (length: number): Float64Array => new Float64Array(length);

/** A zone that was given by three letters gets the name of the zone that they were taken for. */
function optionsOf(options: Fields): Fields {
  const { timeZone } = options;
  if (typeof timeZone !== "string" || !isAbbreviation(timeZone)) return options;
  const fixed: Record<string, string> = { EST: "Etc/GMT+5", MST: "Etc/GMT+7", HST: "Etc/GMT+10" };
  const name = fixed[timeZone.toUpperCase()] ?? new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  return { ...options, timeZone: name };
}

function stepOf({ size, months, day, closed }: Numbers): Fields {
  const open = closed === 0 ? [] : [0, 1, 2, 3, 4, 5, 6].filter((weekday) => ((closed >> weekday) & 1) === 0);
  const days = Float64Array.from(day === 0 ? [] : [day]);
  return { size, months, open: Float64Array.from(open), days, roll: 0, weekdays: zeros(0) };
}

/** Factors the packed lower triangle of a covariance as U D Uᵀ. */
function regressionOf({ weights, covariance }: Fields): Fields {
  const left = (covariance as Float64Array).slice();
  const size = (weights as Float64Array).length;
  const [diagonal, upper] = [zeros(size), zeros(left.length - size)];
  for (let j = size - 1; j >= 0; j--) {
    const row = (j * (j + 1)) / 2;
    diagonal[j] = Math.max(0, left[row + j]);
    for (let i = 0; i < j && diagonal[j] > 0; i++) {
      upper[row - j + i] = left[row + i] / diagonal[j];
      for (let k = 0; k <= i; k++) left[(i * (i + 1)) / 2 + k] -= upper[row - j + i] * left[row + k];
    }
  }
  return { weights, covariance: { diagonal, upper } };
}

/** Version 2 counted a column from its first value. */
function covariatesOf(names: unknown, columns: unknown): Fields[] {
  return (columns as Numbers[]).map(({ mean, scale, usual, first, count, changes }, i) => {
    const { name, category } = (names as Fields[])[i];
    const moments = { value: first + usual, mean: first + mean, recent: first + usual, scale, variance: scale ** 2 };
    return {
      name,
      category,
      isMarker: category !== undefined,
      isFlag: category !== undefined,
      ...moments,
      count,
      changes,
      blanks: 0,
    };
  });
}

/** The effects were additive. The logarithmic ones start afresh, behind them. */
function effectsOf(series: Fields, period: number, size: number, wasNegative: boolean): Fields {
  const { columns, filters, own, visits, ridge } = series.effects as Fields;
  const count = (columns as Fields[]).length;
  if (count === 0) return stateOf(new Effects(period));
  const { level, shape } = own as { level: number; shape: Float64Array };
  const untaught = { diagonal: zeros(count).fill(0.05), upper: zeros((count * (count - 1)) / 2) };
  return {
    covariates: covariatesOf(series.ahead, columns),
    filters: (filters as Numbers[]).map((one, i) => ({ ...one, level: one.level + (columns as Numbers[])[i].first })),
    additive: {
      filter: own,
      regression: regressionOf(ridge as Fields),
      noise: size,
      loss: size,
      spread: size,
      bias: 0,
      count: 0,
      standings: zeros(count),
    },
    logarithmic: {
      filter: { level: 0, shape: shape.map((value) => Math.log1p(Math.max(0, level + value))) },
      regression: { weights: zeros(count), covariance: untaught },
      ...{ noise: 0, loss: 2 * size, spread: 0, bias: 0, count: 0, standings: zeros(count) },
    },
    units: Float64Array.from(columns as Numbers[], ({ scale }) => scale),
    ...{
      visits,
      rows: series.count,
      compared: series.count,
      offset: 1,
      wasNegative,
      areAdditive: false,
      quiet: 0,
      longestQuiet: 0,
    },
  };
}

/** Version 2 counted scaled errors in 48 cells, even in asinh(4·error). They are dealt out again in turn. */
function errorsOf({ histogram, ...rest }: Fields): Fields {
  const { residuals } = new ErrorScale(1, 1);
  const counts = histogram as Float64Array;
  const total = counts.reduce((sum, count) => sum + count, 0);
  for (let i = 0; i < Math.min(total, 1000); i++) {
    // Steps of the golden ratio keep every stretch of them a fair sample.
    let [rank, cell] = [total * (((i + 1) * 0.618_033_988_75) % 1), 0];
    for (; cell < counts.length - 1 && rank >= counts[cell]; cell++) rank -= counts[cell];
    residuals.add(0, Math.sinh((cell + rank / counts[cell] - 24) / 4) / 4, 1);
  }
  return { ...rest, residuals: stateOf(residuals) };
}

/** The position of a signal that only version 2 had. */
const BIAS = 6;

function withoutBias({ weights, covariance }: Fields): Fields {
  const all = [...(weights as Float64Array).keys()];
  const isKept = all.flatMap((row) => all.slice(0, row + 1).map((column) => row !== BIAS && column !== BIAS));
  return {
    weights: (weights as Float64Array).filter((_, i) => i !== BIAS),
    covariance: (covariance as Float64Array).filter((_, i) => isKept[i]),
  };
}

/** The records of waiting forecasts had 3 numbers of their own, then 3 by share, and then the simple forecasts. */
function waitingOf(old: Float64Array, ahead: number, forecasts: number, hasBaseline: boolean): Float64Array {
  const width = old.length / ahead;
  const records = Array.from({ length: ahead }, (_, i) => {
    const record = [...old.subarray(i * width, (i + 1) * width)];
    // What version 2 did not forecast, the final forecast stands in for.
    const final = record[1];
    record.splice(6 + forecasts + BIAS, 1);
    if (hasBaseline) record.splice(6 + forecasts, 0, final);
    record.splice(3, 0, final, final, final);
    return record;
  });
  return Float64Array.from(records.flat());
}

/** `seen` tells, for no season and then for each, whether it has been seen whole. */
function leadOf(lead: Fields, ahead: number, seen: boolean[], hasBaseline: boolean): Fields {
  const [blend, shares] = [lead.blend as Fields, lead.shares as Fields];
  const losses = blend.losses as Float64Array;
  const counts = Float64Array.from(seen, (isSeen) => (isSeen ? (blend.count as number) : 0));
  const usual = counts.map(() => Math.min(...losses));
  return {
    // The baseline starts behind all the others.
    blend: { losses: hasBaseline ? Float64Array.of(...losses, Math.max(...losses)) : losses, counts, usual },
    shares: { losses: shares.losses, counts: Float64Array.of(shares.count as number), usual: zeros(1) },
    ...{
      regression: regressionOf(withoutBias(lead.ridge as Fields)),
      errors: errorsOf(lead.spread as Fields),
      size: lead.size,
    },
    waiting: waitingOf(lead.waiting as Float64Array, ahead, losses.length, hasBaseline),
  };
}

function floorOf({ now, plain }: Fields, season: number, horizon: number): Fields {
  const { values } = (plain as Fields).history as { values: Float64Array };
  const floor = new Floor(season, horizon);
  for (let step = Math.max(0, (now as number) - season + 1); step <= (now as number); step++) {
    floor.remember(step, step - 1, values[step % values.length]);
  }
  return stateOf(floor);
}

function viewOf(view: Fields): Fields {
  const profiles = (view.profiles as Fields[]).map(({ served, ...rest }) => ({
    ...rest,
    smoothed: served ?? zeros(0),
  }));
  return { ...view, profiles };
}

function modelOf(timeline: Fields, values: Float64Array, options: Fields, wasNegative: boolean): Fields {
  const [series, seasons] = [timeline.series as Fields, [...(timeline.seasons as Float64Array)]];
  const [panel, indicators, leads] = [series.panel as Fields, series.indicators as Fields, series.leads as Fields[]];
  const [horizon, season] = [options.horizon as number, Math.round(seasons[0] ?? 1)];
  const aheads = leadTimes(horizon, season);
  const hasBaseline = ((options.knownAhead ?? []) as string[]).length > 0;
  const seen = [0, ...seasons].map((period) => (panel.now as number) >= Math.round(period) - 1);
  const size = leads[0].size as number;
  const [mean, present] = [new Mean(season), values.filter(Number.isFinite)];
  const median = present.slice().sort()[present.length >> 1];
  // Only rare sales take their mean from the values alone.
  for (const value of median === 0 ? present : []) {
    mean.update(0, value, { isZero: value === 0, hindsight: 0, slope: 1 }, 0, 1, size);
    mean.zeros.update(0, value === 0);
  }
  // The rows that were kept do not tell their phases, so those are learned anew.
  mean.zeros.byPhase.fill(0);
  mean.rhythm = new Rhythm(season);
  const hurdle = new Hurdle();
  for (const value of present) hurdle.update(value, USUAL_PHASE);
  const shocks = { values: zeros(((panel.observed as Fields).values as Float64Array).length) };
  return {
    idle: timeline.idle,
    hurdle: stateOf(hurdle),
    effects: effectsOf(series, seasons.filter(Number.isInteger).at(-1) ?? 1, size, wasNegative),
    series: {
      ...series,
      medians: {
        lowest: series.lowest,
        grain: { isWhole: present.every(Number.isInteger) },
        scale: stateOf(new ShiftScale()),
        floor: floorOf(panel, season, horizon),
        indicators: { ...indicators, covariates: covariatesOf(series.soFar, indicators.columns) },
        bank: { ...panel, plain: viewOf(panel.plain as Fields), rooted: viewOf(panel.rooted as Fields), shocks },
        leads: leads.map((lead, i) => leadOf(lead, aheads[i], seen, hasBaseline)),
      },
      shocks: stateOf(new Shocks()),
      mean: stateOf(mean),
      totals: { errors: aheads.map(() => stateOf(new ErrorScale(1, 1))), paths: [] },
    },
  };
}

export function forecasterFromVersion2(state: Fields): Fields {
  const options = optionsOf(state.options as Fields);
  const learned = state.learned as Fields | undefined;
  if (learned === undefined) return { ...state, options };
  const old = learned.timeline as Fields;
  const { times, values: given, present, entries } = old.recent as Record<string, Float64Array>;
  const values = given.map((value, i) => (present[i] ? value : Number.NaN));
  const isWhole = old.count === times.length;
  const timeline = {
    ...{ step: stepOf(old.step as Numbers), seasons: [...(old.seasons as Float64Array)], recurrences: [] },
    ...{ rows: { times, values, entries }, count: old.count, latest: old.latest, grid: old.grid },
    learned: isWhole ? undefined : modelOf(old, values, options, state.wasNegative as boolean),
  };
  return { ...state, options, learned: { ...learned, timeline } };
}

export function tableForecasterFromVersion2(state: Fields): Fields {
  const [options, time] = [optionsOf(state.options as Fields), state.time as Fields];
  const hasZone = options.timeZone !== undefined;
  const series = (state.series as Fields[]).map((one) => {
    const { previous, offset = 0 } = one as Numbers;
    if (!hasZone || !/\d ?(?:Z|UTC|GMT)$/i.test(time.sample as string)) {
      return { ...one, instant: hasZone ? previous : previous - offset * MINUTE };
    }
    // Version 2 took such times for the zone's own.
    const forecaster = (one.forecaster as Fields).state as Fields;
    forecaster.last = ((forecaster.learned as Fields).timeline as Fields).latest;
    return { ...one, last: forecaster.last, instant: forecaster.last, offset: 0 };
  });
  return { ...state, options, time: { ...time, columns: [time.name], hasWeeks: false, inDays: false }, series };
}
