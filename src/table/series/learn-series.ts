import { InputError, quote } from "../../core/errors.js";
import { type Note, phrase, setting } from "../../core/phrase.js";
import { withThousands } from "../../core/words.js";
import type { Step } from "../../models/forecast/calendar.js";
import type { Aggregator } from "./aggregate.js";
import { joinFile, type Source } from "./join-file.js";
import { type Findings, seriesNotes } from "./notes.js";
import type { Outcome } from "./one-series.js";
import { fallsIn, inOrder, type SeriesRow } from "./order-rows.js";
import { withQuietStepsFilled } from "./quiet-steps.js";
import type { FileRow, SeriesInput } from "./read-series.js";
import type { Projection, Projections, Wanted } from "./results.js";
import { Sum } from "./sum.js";
import type { TableForecaster } from "./table-forecaster.js";

/** The most series times steps of the horizon in one run. */
const MOST_FORECASTS = 1_000_000;
/** A few rows may share a step with the row before, as a sensor's retries do: so many, or one in so many. */
const FEW_PASSED_OVER = 10;
const ROWS_FOR_ONE_PASSED_OVER = 10;

export interface Lesson extends Source {
  readonly wanted: Wanted;
  /** Whether the model is to be saved. If not, each series is let go once it has been forecast. */
  readonly isKept: boolean;
  /** Is told how many of the rows have been learned. */
  onRows(rows: number): void;
}

/** `isSaved` says that the time which the row does not pass came from a saved model, and not from this input. */
function disorder(model: TableForecaster, key: string, row: SeriesRow, code: Outcome, isSaved: boolean): InputError {
  const { by } = model.schema;
  const series = model.seriesOf(key);
  const last = model.writeTime(series, series.last);
  const fault = code === "repeated-time" ? "is repeated" : `is earlier than ${last}, which was learned already`;
  const split =
    by === undefined ? phrase` If the file holds several series, name their key with ${setting("by")}.` : [];
  const gather = phrase` To add up the rows of each step, use ${setting("aggregate", "sum")}, or ${setting("aggregate", "mean")} to average them.`;
  const cure = isSaved ? " The saved model has come that far." : phrase`${gather}${split}`;
  const subject = `${model.time.write(row)}${by === undefined ? "" : ` of ${quote(key)}`}`;
  return new InputError(phrase`The time ${subject} ${fault}. A series takes each time once.${cure}`, {
    code,
    place: { field: model.time.name },
  });
}

function checkSize(series: number, horizon: number): void {
  if (series * horizon <= MOST_FORECASTS) return;
  const what = `${withThousands(series)} series of ${withThousands(horizon)} steps are more than ${withThousands(MOST_FORECASTS)} forecasts`;
  const message = phrase`${what}. Split the file, or check that ${setting("by")} names the right column.`;
  throw new InputError(message, { code: "too-many-series" });
}

/** Orders come at any time. Read as a series, they would give a forecast of one order's size at a step that means nothing. */
function checkEvenness({ options }: TableForecaster, passedOver: number, rows: number): void {
  if (options.step !== undefined || passedOver <= Math.max(FEW_PASSED_OVER, rows / ROWS_FOR_ONE_PASSED_OVER)) return;
  const cause = `The times are at no even step: ${withThousands(passedOver)} of ${withThousands(rows)} rows follow the one before too closely.`;
  const message = phrase`${cause} Add up each step's rows with ${setting("aggregate", "sum")}, average them with ${setting("aggregate", "mean")}, or give a ${setting("step")} to learn the first of each.`;
  throw new InputError(message, { code: "uneven-times" });
}

/** The step of the longest series, which those with few rows take. */
function usualStep(model: TableForecaster, input: SeriesInput): Step | undefined {
  const longest = [...input.values()].reduce((most, rows) => (rows.length > most.length ? rows : most), []);
  const saved = model.longest;
  if (saved !== undefined && saved.rows >= longest.length) return saved.forecaster.timeline?.step;
  const rows = inOrder(longest, model.clocks, Number.NEGATIVE_INFINITY);
  return model.stepOf(rows.map(({ time }) => time));
}

/** If the series is to be saved with only so many of the rows, that is `closed`. */
function learnOne(
  model: TableForecaster,
  key: string,
  given: readonly FileRow[],
  lesson: Lesson,
  findings: Findings,
  closed?: number,
): Projection {
  const { table, wanted } = lesson;
  const series = model.seriesOf(key);
  const { forecaster, rows: saved } = series;
  const rows = inOrder(given, model.clocks, saved > 0 ? series.instant : Number.NEGATIVE_INFINITY);
  let past = rows.length;
  while (past > 0 && Number.isNaN(rows[past - 1].value)) past--;
  series.wake(rows, wanted);
  for (let at = 0; at < past; at++) {
    if (at === closed) series.close();
    const outcome = series.learn(rows, at, model.time.isDate, wanted);
    if (outcome === "same-step") findings.passedOver++;
    else if (outcome !== "learned") {
      table.rejectAt(disorder(model, key, rows[at], outcome, series.rows === saved), rows[at].line, []);
    }
    if (at % 1024 === 1023) lesson.onRows(at / past);
  }
  if (closed !== undefined && closed >= past) series.close();
  const future = series.future(rows, past);
  const steps = forecaster.estimate(wanted, future);
  findings.isShort ||= rows.length - past < forecaster.horizon;
  for (const name of forecaster.columnNames) findings.used.add(name);
  for (const [name] of rows[past - 1]?.entries ?? []) findings.offered.add(name);
  return {
    steps,
    total: wanted.total === undefined ? undefined : forecaster.estimateTotal(wanted.total, wanted, future),
  };
}

function learnGathered(
  model: TableForecaster,
  key: string,
  aggregator: Aggregator,
  lesson: Lesson,
  findings: Findings,
): Projection {
  const series = model.seriesOf(key);
  const { rows, closed } = aggregator.gather(key, series);
  const filled = withQuietStepsFilled(rows, series.forecaster);
  const projection = learnOne(model, key, filled, lesson, findings, lesson.isKept ? closed : undefined);
  series.offset = aggregator.offset;
  if (series.closed) series.closed.offset = aggregator.offset;
  aggregator.keepOpen(key, series.closed ?? series);
  return projection;
}

/** Learns the rows, and forecasts every series that the model knows. A repeated time goes to the table to reject. */
export function learnSeries(
  model: TableForecaster,
  input: SeriesInput,
  lesson: Lesson,
): { projections: Projections; notes: Note[] } {
  const { aggregator, overlap } = model.aggregate ? joinFile(model, model.aggregate, input, lesson) : {};
  const keys = new Set([...model.series.keys(), ...(aggregator?.input ?? input).keys()]);
  checkSize(keys.size, model.options.horizon);
  const usual = aggregator?.gathering.step ?? (keys.size > 1 ? usualStep(model, input) : undefined);
  const [series, sum] = [new Map<string, Projection>(), new Sum()];
  const findings: Findings = { passedOver: 0, isShort: false, isUnsorted: false, used: new Set(), offered: new Set() };
  let done = 0;
  for (const key of keys) {
    const [given, one] = [input.get(key) ?? [], model.seriesOf(key)];
    const onRows = (share: number): void => lesson.onRows(done + Math.round(share * given.length));
    findings.isUnsorted ||= aggregator === undefined && fallsIn(given) > 0;
    one.forecaster.usualStep = usual;
    const projection = aggregator
      ? learnGathered(model, key, aggregator, { ...lesson, onRows }, findings)
      : learnOne(model, key, given, { ...lesson, onRows }, findings);
    series.set(key, projection);
    if (model.schema.by !== undefined) sum.add(key, one.forecaster, projection);
    one.rest(lesson.isKept);
    if (one.rows === 0) model.series.delete(key);
    onRows(1);
    done += given.length;
  }
  checkEvenness(model, findings.passedOver, done);
  const projections = { series, sum: sum.projection(model.options, model.time.isDate, lesson.wanted) };
  const asked = lesson.wanted.sum || lesson.wanted.total !== undefined ? sum : undefined;
  return {
    projections,
    notes: seriesNotes(model, input, projections, { ...findings, aggregator, overlap, sum: asked }),
  };
}
