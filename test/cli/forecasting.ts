/** Calls the forecast command's function, which is quicker than starting it. */
import { join } from "node:path";
import { forecastFile } from "../../src/node/forecast-file.js";
import { csv, workspace } from "./run.js";

export const HOUR = 3_600_000;
export const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const day = (i) => new Date(Date.UTC(2024, 0, 1 + i)).toISOString().slice(0, 10);
export const series = (times, value = () => 10) => csv(times.map((t, i) => ({ t, y: value(i, t) })));
export const timesOf = ({ series }, i = 0) => series[i].forecast.map(({ time }) => time);

export async function forecast(file, options = {}, folder = workspace().cwd) {
  const path = join(workspace({ "in.csv": file }).cwd, "in.csv");
  const [load, save] = [options.load, options.save].map((name) => name && join(folder, name));
  const defaults = load ? {} : { time: "t", target: "y", horizon: 2 };
  const { results, notes, model } = await forecastFile(path, { ...defaults, ...options, load, save }, () => {});
  const learned = (key = "") =>
    model.series
      .get(key)
      .forecaster.recent(1000)
      .map(({ value }) => value);
  return { ...results, notes: notes.map(({ code }) => code), learned };
}
