/** Everything that the gate measures. */
import { relative } from "node:path";
import { type Listed, read, score } from "../cases/series.js";
import { labelledRows, wrongShare } from "../class-bandit.js";
import { type Dataset, fileIn, listed, streamsIn, tablesIn } from "../datasets.js";
import { geometricMean, mean } from "../scores.js";
import { type Panel, panelLoss } from "./panel.js";
import { tableLosses } from "./table.js";
import type { Losses } from "./verdict.js";

export interface Trial {
  /** The model, the folder and the file, as in "boosted/tables/wine". */
  readonly name: string;
  measure(): Losses | Promise<Losses>;
}

/** What `--quick` leaves out: the slowest cases, and tables that are also there in another order or coding. */
export const SLOW: readonly string[] = [
  ...["streams/adult", "amounts/bike", "amounts/check_times", "amounts/deliveries", "boosted/a9a", "boosted/letter"],
  ...["bandit/letter", "bandit/vehicle", "departures", "m3-monthly", "tourism-monthly", "m4-hourly", "orange-juice-2"],
];

/** A bandit plays a small table with more seeds, so that its luck is as small a part of each figure. */
const BANDIT_ROUNDS = 30_000;

function tables(folder: string): Dataset[] {
  const amounts = listed<Dataset>(folder, "amounts.json").map((one): Dataset => ({ ...one, task: "regression" }));
  const others = (["pollution", "sms", "a9a"] as const).map((name) => fileIn(folder, name));
  const all = [...streamsIn(folder), ...tablesIn(folder), ...others, ...amounts];
  return [...new Map(all.map((dataset) => [dataset.path, dataset])).values()];
}

function banditLoss(dataset: Dataset): number {
  const rows = labelledRows(dataset);
  const seeds = Array.from({ length: Math.ceil(BANDIT_ROUNDS / rows.length) }, (_, i) => i + 1);
  return wrongShare(rows, seeds);
}

/** The geometric mean, over the horizons, of the MAE from every origin. */
function seriesLoss(path: string, entry: Listed): number {
  const scores = read(path, entry).map((points) => score(points, entry.horizons));
  return geometricMean(entry.horizons.map((_, i) => mean(scores.flatMap((one) => one[i]).map(({ error }) => error))));
}

export function trialsIn(folder: string): Trial[] {
  const trial = (model: string, { path }: { path: string }, measure: Trial["measure"]): Trial => {
    return { name: `${model}/${relative(folder, path).replaceAll("\\", "/").split(".")[0]}`, measure };
  };
  return [
    ...(["adaptive", "boosted"] as const).flatMap((kind) =>
      tables(folder).map((one) => trial(kind, one, () => tableLosses(one, kind))),
    ),
    ...listed<Dataset>(folder, "bandits.json").map((one) => trial("bandit", one, () => ({ bandit: banditLoss(one) }))),
    ...listed<Listed>(folder, "series.json").map((one) =>
      trial("forecast", one, () => ({ forecast: seriesLoss(one.path, one) })),
    ),
    ...listed<Panel>(folder, "panels.json").map((one) => trial("forecast", one, () => ({ forecast: panelLoss(one) }))),
  ];
}
