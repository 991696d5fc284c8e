import { isSameGrid, stepsBetween } from "../../models/forecast/calendar.js";
import { NO_ENTRIES } from "../../models/forecast/covariates.js";
import { Forecaster, type ForecasterOptions, type ForecastValue } from "../../models/forecast/index.js";
import { Rows } from "../../models/forecast/rows.js";
import type { Timeline } from "../../models/forecast/timeline.js";
import type { Projection, Wanted } from "./results.js";

/** By step, the time on the grid and the sum of the values. */
type Past = Map<number, [time: number, sum: number]>;

function addTo(past: Past, at: number, time: number, value: number): void {
  past.set(at, [time, value + (past.get(at)?.[1] ?? 0)]);
}

/** The same distribution about another mean. */
function movedTo<Value extends ForecastValue>(value: Value, mean: number, floor: number): Value {
  const moved = (amount: number): number => Math.max(floor, amount + mean - value.mean);
  const { prediction, lower, upper, quantiles } = value;
  const rest = quantiles && { quantiles: quantiles.map(moved) };
  return { ...value, prediction: moved(prediction), lower: moved(lower), upper: moved(upper), mean, ...rest };
}

/**
 * The sum over a table's series. Its means are the sums of theirs. The spread about those is that of a forecaster of
 * the summed values, less their known effects, so it holds however far the series rise and fall together.
 */
export class Sum {
  /** For the series that end at each step, their past. Steps are counted from the first series' latest. */
  private readonly pasts: Map<number, Past> = new Map();
  private readonly means: Map<number, number> = new Map();
  /** The step at which each series ends. */
  private readonly ends: number[] = [];
  private first: Timeline | undefined;
  private latest: { readonly key: string; readonly end: number; readonly projection: Projection } | undefined;
  private hasNegative = false;
  /** False once two series have had different steps. */
  hasOneStep = true;

  /** How many series end before the latest. */
  get endedEarly(): number {
    return this.ends.filter((end) => end !== this.latest?.end).length;
  }

  add(key: string, { timeline, knownAhead }: Forecaster, projection: Projection): void {
    if (timeline === undefined || projection.steps.length === 0) return;
    this.first ??= timeline;
    const { step, latest } = this.first;
    this.hasOneStep &&= isSameGrid(step, timeline.step);
    if (!this.hasOneStep) return;
    const end = stepsBetween(step, latest, timeline.latest);
    const raw = timeline.rows.steps(step, Rows.KEPT);
    const steps = knownAhead.length > 0 ? timeline.rows.steps(step, Rows.KEPT, timeline.withoutEffects()) : raw;
    this.hasNegative ||= raw.some(([, value]) => value < 0);
    const past: Past = this.pasts.get(end) ?? new Map();
    this.pasts.set(end, past);
    let carried = 0;
    for (const [i, [time, value]] of steps.entries()) {
      if (!Number.isNaN(value)) carried = value;
      addTo(past, end - steps.length + 1 + i, time, carried);
    }
    for (const [i, { mean }] of projection.steps.entries())
      this.means.set(end + 1 + i, mean + (this.means.get(end + 1 + i) ?? 0));
    this.ends.push(end);
    if (!(this.latest && this.latest.end >= end)) this.latest = { key, end, projection };
  }

  /** Its next steps, which have the times of the series `like`. */
  projection(
    { horizon, seasons }: ForecasterOptions,
    isDate: boolean,
    wanted: Wanted,
  ): (Projection & { like: string }) | undefined {
    if (this.latest === undefined || !this.hasOneStep) return undefined;
    const { key, end, projection } = this.latest;
    const forecaster = new Forecaster({ horizon, seasons });
    const summed: Past = new Map();
    for (const [last, own] of this.pasts) {
      // A series that ended long ago is no part of the sum that is forecast.
      if (last + horizon > end) for (const [at, [time, sum]] of own) addTo(summed, at, time, sum);
    }
    const past = [...summed].filter(([at]) => at > end - Rows.KEPT).sort(([a], [b]) => a - b);
    for (const [, [time, sum]] of past) forecaster.learnAt(time, isDate, sum, NO_ENTRIES);
    const means = projection.steps.map((_, i) => this.means.get(end + 1 + i) as number);
    const isSigned = this.hasNegative && past.some(([, [, sum]]) => sum < 0);
    const floor = isSigned || means.some((mean) => mean < 0) ? Number.NEGATIVE_INFINITY : 0;
    const steps = forecaster
      .estimate(wanted, [])
      .map((step, i) => ({ ...movedTo(step, means[i], floor), time: projection.steps[i].time }));
    const own = wanted.total === undefined ? undefined : forecaster.estimateTotal(wanted.total, wanted, []);
    const mean = means.slice(0, wanted.total).reduce((sum, one) => sum + one);
    const total = own &&
      projection.total && { ...movedTo(own, mean, floor), from: projection.total.from, to: projection.total.to };
    return { like: key, steps, total };
  }
}
