/** A unit is one row of 9 features, scored and learned by `learnMany`. `process=mixed` first runs other models. */
import { Accuracy, F1, LogLoss } from "online-newton";
import { examples, named } from "../data.js";
import { MODELS } from "./models.js";
import { runOthers } from "./others.js";
import { serve, settings } from "./serve.js";

if (settings({ process: "alone" }).process === "mixed") runOthers();

const rows = examples(9, "binary", (x) => x);
const columns = Object.keys(named(rows[0][0]));
const values = Float64Array.from(rows.flatMap(([x]) => x));
const labels = rows.map(([, y]) => y);
const model = MODELS.newton();
const metrics = [new LogLoss(), new Accuracy(), new F1()];

function run(count: number): undefined {
  for (let left = count; left > 0; left -= rows.length) {
    const size = Math.min(left, rows.length);
    const part = { columns, values: values.subarray(0, size * columns.length) };
    model.learnMany(part, labels.slice(0, size), { metrics });
  }
}

await serve({
  run,
  result(): number[] {
    run(rows.length);
    return metrics.map((metric) => metric.get());
  },
});
