import { checkNumber, FRACTION } from "../core/check.js";
import { InputError, printable, quote } from "../core/errors.js";
import { type Note, phrase, setting } from "../core/phrase.js";
import type { Table } from "../io/table.js";
import type { ForecasterOptions } from "../models/forecast/index.js";
import { checkForecasterOptions } from "../models/forecast/options.js";
import { learnSeries } from "../table/series/learn-series.js";
import { columnsAhead, readSeries } from "../table/series/read-series.js";
import { type ForecastResults, type Forecasts, forecastResults } from "../table/series/results.js";
import { TableForecaster } from "../table/series/table-forecaster.js";
import { TimeColumn } from "../table/series/time-column.js";
import { conflict } from "../table/settings.js";
import { MemoryGuard } from "./memory.js";
import { loadFile } from "./model-file.js";
import { lockModel } from "./model-lock.js";
import { nothingLearned, openTableFile, type Progress, type ReadOptions } from "./reading.js";

export interface ForecastFileOptions extends Partial<ForecasterOptions>, ReadOptions {
  /** The column of times. */
  time?: string;
  level?: number;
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
const FIXED = ["time", "target", "by", "horizon", "step", "seasons", "timeZone", "knownAhead"] as const;

function loadForecaster(path: string, options: ForecastFileOptions): TableForecaster {
  const model = loadFile<unknown>(path);
  if (!(model instanceof TableForecaster)) {
    const message = `${printable(path)} holds another kind of model. Use a file that forecast saved.`;
    throw new InputError(message, { code: "wrong-model" });
  }
  const saved = { ...model.options, time: model.time.name, target: model.schema.target, by: model.schema.by };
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

/** The reader is given the column of times as one to keep, which is not what the user called it. */
function namingTime(error: unknown): never {
  if (!(error instanceof InputError)) throw error;
  const words = error.phrase.map((part) =>
    typeof part !== "string" && part.option === "keep" ? setting("time") : part,
  );
  throw new InputError(words, { code: error.code, place: error.place });
}

async function run(
  path: string,
  options: ForecastFileOptions,
  onProgress: (p: Progress) => void,
): Promise<ForecastRun> {
  const { time, horizon, step, seasons, timeZone, knownAhead = [], level = 0.9, load, save: _, ...reading } = options;
  checkNumber(setting("level"), level, FRACTION);
  const loaded = load === undefined ? undefined : loadForecaster(load, options);
  const column = loaded?.time ?? new TimeColumn(required("time", time, "the column of times"));
  const target = required("target", loaded?.schema.target ?? reading.target, "the column to forecast");
  for (const [name, other] of Object.entries({ target, by: reading.by })) {
    if (other?.toLowerCase() !== column.name.toLowerCase()) continue;
    throw conflict(phrase`${setting("time")} and ${setting(name)} name the same column.`);
  }
  const steps = required("horizon", loaded?.options.horizon ?? horizon, "the number of steps ahead");
  const settings = checkForecasterOptions({ horizon: steps, step, seasons, timeZone });
  const columns = loaded ? { schema: loaded.schema } : { task: "regression" as const };
  const { table, share } = await openTableFile(path, { ...reading, ...columns, target, keep: [column.name] }).catch(
    namingTime,
  );
  const memory = new MemoryGuard();
  try {
    const declared = loaded ? [] : namesIn(table, knownAhead);
    const input = await readSeries(table, column, (rows) => {
      memory.check();
      // Reading is the short part of the work.
      onProgress({ rows, share: (share() ?? 0) / 10 });
    });
    // The library would count it in milliseconds, which nobody means by 1 or 7.
    if (column.isDate && typeof step === "number") {
      throw conflict(phrase`The times are dates, so a step needs its unit, as in ${setting("step", "7 days")}.`);
    }
    const ahead = [...declared, ...columnsAhead(input.values())];
    const model = loaded ?? new TableForecaster({ ...settings, knownAhead: ahead }, table.schema, column);
    model.schema = table.schema;
    const total = [...input.values()].reduce((sum, { past }) => sum + past, 0);
    const { forecasts, notes } = learnSeries(model, input, table, level, (rows) => {
      memory.check();
      onProgress({ rows, share: 0.1 + (0.9 * rows) / total });
    });
    if (model.series.size === 0) throw nothingLearned(table);
    // The reader would call the column of times left out. The forecast's own notes say which columns are used.
    notes.unshift(...table.codedNotes.filter(({ code }) => code !== "task" && code !== "column-types"));
    return { model, table, forecasts, notes, results: forecastResults(model, forecasts, level) };
  } finally {
    table.close();
  }
}

/** Learns each series of a file, or of standard input for "-", and forecasts its next steps. */
export async function forecastFile(
  path: string,
  options: ForecastFileOptions,
  onProgress: (progress: Progress) => void,
): Promise<ForecastRun> {
  const lock = options.save === undefined ? undefined : await lockModel(options.save);
  try {
    const result = await run(path, options, onProgress);
    lock?.save(result.model);
    return result;
  } finally {
    await lock?.release();
  }
}
