/**
 * River's example. A unit is one row predicted and learned, or the whole example: by progressive validation
 * (`unit=pass`), or by `learnMany` on `records` or on a `matrix`. `process=mixed` first runs other models.
 */
import { F1, progressiveValScore } from "online-newton";
import { phishing } from "online-newton/datasets";
import { rowByRow } from "./by-row.js";
import { MODELS } from "./models.js";
import { runOthers } from "./others.js";
import { serve, settings, type Workload } from "./serve.js";

const given = settings({ unit: "row", process: "alone" });
if (given.process === "mixed") runOthers();

const rows = phishing();
const model = MODELS.newton();

const byRow: Workload = {
  run: rowByRow(model, rows),
  result(): number[] {
    byRow.run(rows.length);
    return [...model.model.weights].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, weight]) => weight);
  },
};

const records = rows.map(([x]) => x);
const labels = rows.map(([, y]) => y);
const matrix = { columns: Object.keys(records[0]), values: Float64Array.from(records.flatMap(Object.values)) };

function score(): number {
  const metric = new F1();
  if (given.unit === "pass") progressiveValScore(rows, MODELS.newton(), metric);
  else MODELS.newton().learnMany(given.unit === "matrix" ? matrix : records, labels, { metrics: [metric] });
  return metric.get();
}

const byPass: Workload = {
  run(count: number): undefined {
    for (let i = 0; i < count; i++) score();
  },
  result: () => [score()],
};

await serve(given.unit === "row" ? byRow : byPass);
