import { basename } from "node:path";
import { InputError } from "../core/errors.js";
import { plural } from "../core/words.js";
import type { ForecastValue } from "../models/forecast/index.js";
import { checkNamed, checkOutputs, STANDARD, writeText } from "../node/files.js";
import { type ForecastFileOptions, type ForecastRun, forecastFile } from "../node/forecast-file.js";
import { errorTable, forecastVerdict, gridOf, naiveName } from "../report/forecast-wording.js";
import { csvText } from "../table/prediction-writer.js";
import type { ForecastResults } from "../table/series/results.js";
import { aligned, printed, remark, remarkOn } from "./print.js";
import { progressBar } from "./progress.js";
import { worded } from "./wording.js";

export type ForecastFlags = ForecastFileOptions & { json?: boolean; report?: string };

/** Six digits past those that the whole interval shares, and so none that are only rounding. */
function rounded(value: number, width: number): string {
  const shared = width > 0 ? Math.max(0, Math.floor(Math.log10(Math.abs(value) / width))) : 0;
  return String(Number(value.toPrecision(Math.min(15, 6 + shared))));
}

/** The key of the sum over all series. */
const ALL = "(all)";

function asCsv({ by, time, series, sum, quantiles = [] }: ForecastResults, flags: ForecastFlags): string {
  const text = (cell: string | number): string => csvText(String(cell), process.stdout.isTTY === true);
  const isTotal = flags.total !== undefined;
  const names = ["prediction", "lower", "upper", "mean", ...quantiles.map((share) => `q${share}`)];
  const head = [...(by === undefined ? [] : [by]), ...(isTotal ? ["from", "to"] : [time]), ...names].map(text).join();
  const line = (key: string | undefined, times: (string | number)[], value: ForecastValue): string => {
    const { prediction, lower, upper, mean, quantiles = [] } = value;
    const amounts = [prediction, lower, upper, mean, ...quantiles].map((amount) => rounded(amount, upper - lower));
    return [...[...(key === undefined ? [] : [key]), ...times].map(text), ...amounts].join();
  };
  const all = [...series, ...(sum && (isTotal || flags.sum) ? [{ key: ALL, ...sum }] : [])];
  const lines = all.flatMap(({ key, forecast, total }) =>
    total ? [line(key, [total.from, total.to], total)] : forecast.map((step) => line(key, [step.time], step)),
  );
  return [head, ...lines].join("\n");
}

/** `unit` is what a series learns: a row, or what the rows of a step were gathered into. */
function summary({ series, errors }: ForecastResults, unit: string): string[] {
  if (series.length === 0) return [];
  const rows = series.reduce((sum, one) => sum + one.rows, 0);
  const grids = [...new Set(series.map(gridOf))];
  const several = series.length > 1 ? ` of ${series.length.toLocaleString("en-US")} series` : "";
  const grid = grids.length === 1 ? grids[0] : "steps or seasons that differ between them";
  const naive = naiveName(series);
  const table = errors.length > 0 ? aligned(errorTable(errors, naive), 0) : [];
  return [`Learned ${plural(rows, unit)}${several} at ${grid}.`, forecastVerdict(errors, naive), ...table];
}

async function deliver(run: ForecastRun, path: string, flags: ForecastFlags): Promise<void> {
  const { model, table, forecasts, results, notes } = run;
  notes.forEach(remark);
  remarkOn(table, table.codedNotes.length);
  await printed(flags.json ? JSON.stringify(results) : asCsv(results, flags));
  if (!flags.json) for (const line of summary(results, model.aggregate ?? "row")) remark(line);
  if (flags.report === undefined) return;
  if (results.series.length === 0) return remark("With no forecast, there is no report.");
  const { renderForecastReport } = await import("../report/forecast-html.js");
  const title = path === STANDARD ? "Standard input" : basename(path);
  writeText(flags.report, renderForecastReport(model, forecasts, results, title, notes.map(worded)));
}

export async function runForecast(file: string | undefined, flags: ForecastFlags): Promise<void> {
  const { json, report, ...options } = flags;
  const path = file ?? STANDARD;
  if (file === undefined && process.stdin.isTTY) throw new InputError("Name a file, or pipe one in.");
  checkNamed({ report, save: options.save });
  checkOutputs([path], [options.save, report]);
  checkOutputs([options.load], [report]);
  const bar = await progressBar(() => "");
  const onRun = (run: ForecastRun): Promise<void> => {
    bar?.stop();
    return deliver(run, path, flags);
  };
  await forecastFile(path, options, (progress) => bar?.update(progress), onRun).finally(() => bar?.stop());
}
