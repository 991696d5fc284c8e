/** Readies a file of orders to be gathered: finds its step, refuses the rows that come too late, and adds the open ones. */
import { InputError, quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { DAY, fixedStep, type Step } from "../../models/forecast/calendar.js";
import { Clock } from "../../models/forecast/clock.js";
import { describeStep } from "../../models/forecast/options.js";
import { type Aggregate, Aggregator, type Gathering } from "./aggregate.js";
import { Coverage } from "./coverage.js";
import { type Joined, type Joining, joined } from "./overlap.js";
import { type FileRow, rejectFaulty, type SeriesInput } from "./read-series.js";
import { areSteps, areWholeStepsApart, lastStepOf, shownStep, stepAt, wallsOf } from "./step-grid.js";
import type { TableForecaster } from "./table-forecaster.js";

/** A later order may come on any day of the week. */
const everyDay = (step: Step): Step => (step.size === DAY ? fixedStep(DAY) : step);

/** The step is the one that was set, or the times' own, or else a day. */
function gatheringOf(model: TableForecaster, how: Aggregate, rows: readonly FileRow[]): Gathering {
  const { options, time, open, longest } = model;
  const clock = new Clock(rows[0]?.wall ?? longest?.last ?? 0, time.isDate, options);
  const zone = clock.isClock ? model.clocks.zone : undefined;
  if (clock.given !== undefined) return { how, step: clock.given, isExact: false, clock, zone };
  const times = longest ? [...open.coverage.times] : wallsOf(rows, clock, zone);
  if (longest || times.length === 0 || areSteps(times, clock.isClock)) {
    const step = shownStep(times, clock.isClock);
    // A sum has a value on a closed day too.
    return { how, step: how === "mean" ? step : everyDay(step), isExact: true, clock, zone };
  }
  if (!clock.isClock) {
    const message = phrase`The times are numbers at no even step. Give the length of a step with ${setting("step")}. If they are a spreadsheet's dates, save them as dates.`;
    throw new InputError(message, { code: "missing-setting" });
  }
  options.step = "1 day";
  return gatheringOf(model, how, rows);
}

function isClosed(model: TableForecaster, gathering: Gathering, row: FileRow, key: string): boolean {
  const series = model.series.get(key);
  return series !== undefined && stepAt(gathering, row) <= lastStepOf(gathering, series);
}

/** Why a saved model cannot take a row, if it cannot. */
function faultOf(model: TableForecaster, gathering: Gathering, row: FileRow, key: string): InputError | undefined {
  const { time, open, schema } = model;
  const { step, isExact, clock } = gathering;
  const [start, series, place] = [stepAt(gathering, row), model.series.get(key), { field: time.name }];
  if (series && isClosed(model, gathering, row, key)) {
    const subject = `${time.write(row)}${schema.by === undefined ? "" : ` of ${quote(key)}`}`;
    const message = `The time ${subject} is in a step that is closed: the saved model has learned those up to ${model.writeTime(series, series.last)}. To add a late row, learn all the rows anew.`;
    return new InputError(message, { code: "earlier-time", place });
  }
  const latest = open.coverage.times.at(-1);
  if (!isExact || latest === undefined || areWholeStepsApart(everyDay(step), latest, start)) return undefined;
  const length = clock.isClock ? describeStep(step) : step.size;
  const message = phrase`The time ${time.write(row)} is between the saved model's steps of ${String(length)}. To gather such rows, learn all the rows anew with ${setting("step")}.`;
  return new InputError(message, { code: "uneven-times", place });
}

export type Source = Omit<Joining, "reachesBack">;

export function joinFile(
  model: TableForecaster,
  how: Aggregate,
  given: SeriesInput,
  source: Source,
): { aggregator: Aggregator; overlap: Joined["overlap"] } {
  const { options, open, time } = model;
  const isAll = model.longest === undefined;
  if (isAll) {
    // Every row is still at hand, so all is judged anew.
    model.series.clear();
    open.coverage = new Coverage();
    if (open.isStepGuessed) options.step = undefined;
  }
  const isStepSet = options.step !== undefined;
  const gathering = gatheringOf(model, how, [...open.rows.values(), ...given.values()].flat());
  time.inDays = !gathering.isExact && gathering.step.size >= DAY;
  time.inMonths = gathering.step.months > 0;
  const timely = new Map(given);
  if (!isAll) rejectFaulty(source.table, timely, (row, key) => faultOf(model, gathering, row, key));
  const reachesBack = [...given].some(([key, rows]) => rows.some((row) => isClosed(model, gathering, row, key)));
  const { input, overlap } = joined(model, timely, { ...source, reachesBack });
  const aggregator = new Aggregator(input, gathering, open, isAll);
  open.isStepGuessed = !isStepSet && aggregator.isYoung;
  return { aggregator, overlap };
}
