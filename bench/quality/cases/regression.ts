import { figure, median, table, verdict } from "../../speed/tables.js";
import { count, percent, ranked, target } from "../cells.js";
import { type Dataset, fileIn, streamsIn } from "../datasets.js";
import { ours } from "../ours.js";
import { lossOf } from "../scores.js";

function regressions(folder: string): Dataset[] {
  return [...streamsIn(folder).filter(({ task }) => task === "regression"), fileIn(folder, "pollution")];
}

export async function intervals(folder: string): Promise<string> {
  const nominal = target("87–93%", (share) => share >= 0.87 && share <= 0.93);
  const rows: string[][] = [];
  for (const dataset of regressions(folder)) {
    const { forecasts } = await ours(dataset);
    const bounded = forecasts.flatMap(({ actual, lower, upper }) =>
      typeof lower === "number" && typeof upper === "number" ? [{ y: Number(actual), lower, upper }] : [],
    );
    const coverage = bounded.filter(({ y, lower, upper }) => lower <= y && y <= upper).length / bounded.length;
    rows.push([
      dataset.name,
      `${percent(coverage)}; ${verdict(coverage, nominal)}`,
      figure(median(bounded.map(({ lower, upper }) => upper - lower))),
      count(forecasts.length - bounded.length),
    ]);
  }
  return table("90% intervals", ["Stream", "Coverage", "Median width", "Rows without an interval"], rows);
}

/** Most of these targets move slowly, and no learner can predict a first row, so a plain RMSE can mislead. */
export async function naive(folder: string): Promise<string> {
  const rows: string[][] = [];
  for (const dataset of regressions(folder)) {
    const { forecasts } = await ours(dataset);
    const later = forecasts.slice(1);
    const own = lossOf(later);
    const repeated = lossOf(later.map(({ actual }, row) => ({ actual, prediction: forecasts[row].actual })));
    rows.push([dataset.name, ...ranked([own, repeated]), (own / repeated).toFixed(3)]);
  }
  return table("RMSE from the second row on", ["Stream", "Ours", "Repeating the last target", "Ratio"], rows);
}
