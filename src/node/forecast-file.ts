import { createHash } from "node:crypto";
import { refuse } from "../core/check.js";
import { InputError, printable, quote } from "../core/errors.js";
import { type Note, phrase, setting } from "../core/phrase.js";
import { parseMoment } from "../io/cells/dates.js";
import { fold } from "../io/cells/spelling.js";
import { list } from "../io/problems.js";
import type { Table } from "../io/table.js";
import { Clock } from "../models/forecast/clock.js";
import type { ForecasterOptions } from "../models/forecast/index.js";
import { checkForecasterOptions } from "../models/forecast/options.js";
import { checkQuestion, checkTotalSteps } from "../models/forecast/question.js";
import { AGGREGATES, type Aggregate, addsUp } from "../table/series/aggregate.js";
import { checkAllAreOrders } from "../table/series/counted-rows.js";
import { learnSeries } from "../table/series/learn-series.js";
import { withheldNotes } from "../table/series/notes.js";
import { OVERLAPS, type Overlap } from "../table/series/overlap.js";
import { spelledOut } from "../table/series/periods.js";
import { columnsAhead, hasValue, readSeries, type SeriesInput } from "../table/series/read-series.js";
import { type ForecastResults, type Forecasts, forecastResults, type Wanted } from "../table/series/results.js";
import { TableForecaster } from "../table/series/table-forecaster.js";
import { TimeColumn } from "../table/series/time-column.js";
import { inputWithout, textColumns, Withheld } from "../table/series/withheld.js";
import { conflict } from "../table/settings.js";
import { inputSize, STANDARD } from "./files.js";
import { MemoryGuard } from "./memory.js";
import { loadFile } from "./model-file.js";
import { lockModel } from "./model-lock.js";
import { nothingLearned, openTableFile, type Progress, type ReadOptions } from "./reading.js";

export interface ForecastFileOptions extends Partial<ForecasterOptions>, ReadOptions {
  /** The column of times, or the columns that a time is spread over, with commas between them. */
  time?: string;
  /** How the rows of one step become its value. */
  aggregate?: Aggregate;
  /** What to do with rows that a saved model may have had. */
  overlap?: Overlap;
  level?: number;
  quantiles?: readonly number[];
  /** The number of steps whose total is wanted. */
  total?: number;
  /** Whether the sum over all series is to be written. */
  sum?: boolean;
  load?: string;
  save?: string;
}

export interface ForecastRun {
  readonly model: TableForecaster;
  readonly table: Table;
  readonly forecasts: Forecasts;
  readonly results: ForecastResults;
  readonly notes: readonly Note[];
}

/** The settings that a saved model fixes. */
const FIXED = ["time", "target", "by", "horizon", "step", "seasons", "timeZone", "knownAhead", "aggregate"] as const;

function loadForecaster(path: string, options: ForecastFileOptions): TableForecaster {
  const model = loadFile<unknown>(path);
  if (!(model instanceof TableForecaster)) {
    const message = `${printable(path)} holds another kind of model. Use a file that forecast saved.`;
    throw new InputError(message, { code: "wrong-model" });
  }
  const { schema, aggregate, counted: target = schema.target } = model;
  const saved = { ...model.options, ...schema, target, time: model.time.columns.join(), aggregate };
  const plain = (value: unknown): string => [value].flat().map(String).sort().join().toLowerCase();
  for (const name of FIXED) {
    if (options[name] === undefined || plain(options[name]) === plain(saved[name])) continue;
    const was = String(saved[name] ?? "") === "" ? phrase`no ${setting(name)}` : [setting(name, String(saved[name]))];
    throw new InputError(phrase`${printable(path)} was begun with ${was}, and that cannot change.`, {
      code: "fixed-setting",
    });
  }
  return model;
}

function required<Value>(name: string, value: Value | undefined, what: string): Value {
  if (value !== undefined) return value;
  throw new InputError(phrase`Give ${what} with ${setting(name)}.`, { code: "missing-setting" });
}

/** The table's own names for the columns that the user says are known ahead. */
function namesIn({ schema }: Table, names: readonly string[]): string[] {
  return names.map((name) => {
    const column = schema.columns.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
    if (column !== undefined && column.type !== "ignored") return column.name;
    const message = phrase`${setting("knownAhead")} names ${quote(name)}, which is not among the other columns.`;
    throw new InputError(message, { code: "unknown-column" });
  });
}

/** The reader is given the times, and what is counted, as columns to keep, which is not what the user called them. */
function namingKept(error: unknown, keep: readonly string[], counted: string | undefined): never {
  if (!(error instanceof InputError)) throw error;
  // Each value is a part of its own, and the column at fault comes before any that are offered in its place.
  const [absent] = error.phrase.flatMap((part) => keep.filter((column) => part === quote(column)));
  const name = absent !== undefined && absent === counted ? "target" : "time";
  const words = error.phrase.map((part) => (typeof part !== "string" && part.option === "keep" ? setting(name) : part));
  throw new InputError(words, { code: error.code, place: error.place });
}

/** A comma that a space follows is part of a name. */
const timeColumns = (time: string): string[] => time.split(/,(?! )/);

function wantedBy(options: Partial<Wanted>, horizon: number, by: string | undefined): Wanted {
  const { total, sum } = options;
  if (total !== undefined) checkTotalSteps("total", total, horizon);
  if (sum && by === undefined) throw conflict(phrase`${setting("sum")} needs the series' key, in ${setting("by")}.`);
  return { ...checkQuestion(options), total, sum };
}

/** The library would count a bare step, or a bare time, in milliseconds, which nobody means by 7 or 2024. */
function checkStepFits(step: ForecasterOptions["step"], { isDate }: TimeColumn, input: SeriesInput): void {
  if (isDate && typeof step === "number") {
    throw conflict(phrase`The times are dates, so a step needs its unit, as in ${setting("step", "7 days")}.`);
  }
  const [rows] = input.values();
  if (typeof step !== "string" || rows === undefined || new Clock(rows[0].wall, isDate, { horizon: 1 }).isClock) return;
  throw conflict(phrase`The times are plain numbers, so a step is a number too, as in ${setting("step", "1")}.`);
}

/** With no series to forecast, a run is of use only if it saves rows for the next file to complete. */
function checkWorthSaving({ open }: TableForecaster, table: Table, save: string | undefined): void {
  if (![...open.rows.values()].some((rows) => rows.some(hasValue))) throw nothingLearned(table);
  if (save !== undefined) return;
  const message = phrase`There is nothing to learn: the rows cover no whole step. Give more rows, or a shorter ${setting("step")}.`;
  throw new InputError(message, { code: "nothing-to-learn" });
}

/** The reader's advice on how to read a column, which is of no use for one that is left out. */
const OF_TYPES = ["id-column", "numbers-as-categories"];

const hash = (text: string): string => createHash("sha256").update(text).digest("base64url").slice(0, 16);

/** The columns that the user has given a type, under the table's own names. */
function typedIn({ schema }: Table, { categorical = [], numeric = [] }: ReadOptions): string[] {
  const typed = new Set([...categorical, ...numeric].map(fold));
  return schema.columns.map(({ name }) => name).filter((name) => typed.has(fold(name)));
}

async function run(
  path: string,
  options: ForecastFileOptions,
  onProgress: (p: Progress) => void,
): Promise<ForecastRun> {
  const { time, horizon, step, seasons, timeZone, knownAhead = [], aggregate, load, save, ...rest } = options;
  const { level, quantiles, total, sum, overlap, ...reading } = rest;
  if (aggregate !== undefined && !AGGREGATES.includes(aggregate))
    refuse(setting("aggregate"), aggregate, "sum, mean or count");
  const loaded = load === undefined ? undefined : loadForecaster(load, options);
  if (overlap !== undefined && !OVERLAPS.includes(overlap)) refuse(setting("overlap"), overlap, "add or replace");
  if (overlap !== undefined && (loaded?.aggregate ?? aggregate) === undefined) {
    throw conflict(phrase`${setting("overlap")} is for rows that are gathered with ${setting("aggregate")}.`);
  }
  const column =
    loaded?.time ?? new TimeColumn([...new Set(timeColumns(required("time", time, "the column of times")))]);
  const target = loaded?.counted ?? loaded?.schema.target ?? reading.target;
  const isCount = (loaded?.aggregate ?? aggregate) === "count";
  if (!isCount) required("target", target, "the column to forecast");
  for (const [name, other] of Object.entries({ target, by: reading.by })) {
    if (!column.columns.some((part) => part.toLowerCase() === other?.toLowerCase())) continue;
    throw conflict(phrase`${setting("time")} and ${setting(name)} name the same column.`);
  }
  const steps = required("horizon", loaded?.options.horizon ?? horizon ?? total, "the number of steps ahead");
  const settings = checkForecasterOptions({ horizon: steps, step, seasons, timeZone });
  const wanted = wantedBy({ level, quantiles, total, sum }, steps, loaded?.schema.by ?? reading.by);
  // What is only counted need not be a number, so it is no target to the reader.
  const counted = isCount ? target : undefined;
  const task = isCount ? { target: undefined } : { target, ...(loaded ? {} : { task: "regression" as const }) };
  const keep = counted === undefined ? column.columns : [...column.columns, counted];
  const opening = { ...reading, ...(loaded && { schema: loaded.schema }), ...task, keep };
  const { table, share } = await openTableFile(path, opening).catch((error) => namingKept(error, keep, counted));
  const memory = new MemoryGuard();
  try {
    const declared = loaded ? [] : namesIn(table, knownAhead);
    const whole = await readSeries(table, column, {
      options: { ...reading, name: path === STANDARD ? "standard input" : path },
      earlier: loaded?.recentTimes() ?? [],
      isWeekly: /week/i.test(String(step)),
      isCounted: counted !== undefined,
      onBatch(rows) {
        memory.check();
        // Reading is the short part of the work.
        onProgress({ rows, share: (share() ?? 0) / 10 });
      },
    });
    checkStepFits(step, column, whole);
    if (isCount && counted === undefined && !loaded) checkAllAreOrders(whole, declared);
    const ahead = loaded?.options.knownAhead ?? [...declared, ...columnsAhead(whole, addsUp(aggregate))];
    const [withheld, texts] = [loaded?.withheld ?? new Withheld(), textColumns(table.schema, whole)];
    const areOrders = (loaded?.aggregate ?? aggregate) !== undefined;
    const chosen = [...(loaded ? ahead : declared), ...typedIn(table, reading)];
    const earlier = [...(loaded?.heldRows() ?? [])];
    const leftOut = withheld.judge(whole, { earlier, texts, chosen, ahead, areOrders });
    const input = inputWithout(areOrders ? withheld.identified(whole, texts, hash) : whole, leftOut);
    const begun = { ...settings, knownAhead: ahead.filter((name) => !leftOut.has(name)) };
    const model = loaded ?? new TableForecaster(begun, table.schema, column, aggregate, counted, withheld);
    model.forget(leftOut);
    model.schema = table.schema;
    const all = [...input.values()].reduce((count, rows) => count + rows.length, 0);
    const { projections, notes } = learnSeries(model, input, {
      ...{ table, overlap, wanted, isKept: save !== undefined },
      onRows(rows) {
        memory.check();
        onProgress({ rows, share: 0.1 + (0.9 * rows) / all });
      },
    });
    if (model.series.size === 0) checkWorthSaving(model, table, save);
    // The reader would call the column of times left out. The forecast's own notes say which columns are used.
    const ofReader = table.codedNotes.filter(
      ({ code, field = "" }) =>
        code !== "task" && code !== "column-types" && !(leftOut.has(field) && OF_TYPES.includes(code)),
    );
    notes.unshift(...ofReader, ...withheldNotes(leftOut));
    const forecasts = new Map([...projections.series].map(([key, projection]) => [key, projection.steps]));
    return { model, table, forecasts, notes, results: forecastResults(model, projections, wanted) };
  } finally {
    table.close();
  }
}

/** A file with a column for each year or month fails in one way or another. This names the cause. */
async function namingLayout(path: string, error: unknown): Promise<never> {
  const causes = ["absent-column", "missing-setting", "not-a-date", "invalid-time"];
  if (!(error instanceof InputError && causes.includes(error.code)) || path === STANDARD || !inputSize(path))
    throw error;
  const { table } = await openTableFile(path, {}).catch(() => Promise.reject(error));
  table.close();
  const isTime = (name: string): boolean =>
    /^[a-z]?(19|20)\d\d$/i.test(name) ||
    parseMoment(spelledOut(name, false), "dmy") !== undefined ||
    parseMoment(name, "mdy") !== undefined;
  const times = table.schema.columns.map(({ name }) => name).filter(isTime);
  if (times.length < 3) throw error;
  const layout = `${printable(path)} has a column for each time: ${list(times, 3)}.`;
  const cure =
    "Unpivot it, so that it has a row for each time and series, with columns for the key, the time and the value.";
  throw new InputError(`${layout} ${cure}`, { code: "wide-layout", cause: error });
}

/**
 * Learns each series of a file, or of standard input for "-", and forecasts its next steps. The model is saved only once
 * `deliver` has succeeded, since it would refuse the same rows again.
 */
export async function forecastFile(
  path: string,
  options: ForecastFileOptions,
  onProgress: (progress: Progress) => void,
  deliver?: (run: ForecastRun) => Promise<void>,
): Promise<ForecastRun> {
  const lock = options.save === undefined ? undefined : await lockModel(options.save);
  try {
    const result = await run(path, options, onProgress).catch((error) => namingLayout(path, error));
    await deliver?.(result);
    lock?.save(result.model);
    return result;
  } finally {
    await lock?.release();
  }
}
