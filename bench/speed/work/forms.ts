/** A unit is one record predicted and learned. `form` is flat, nested, or table for a flat one through a `TableModel`. */
import { AdaptiveClassifier, TableModel } from "online-newton";
import { examples } from "../data.js";
import { type RowLearner, rowByRow } from "./by-row.js";
import { serve, settings } from "./serve.js";

const { form } = settings({ form: "flat" });

const rows = examples(9, "binary", ([a, b, c, d, e, f, g, h, i]): object => {
  const kind = i < -0.3 ? "low" : i < 0.3 ? "middle" : "high";
  const record =
    form === "nested" ? { user: { a, b, c, kind }, page: { d, e, f }, g, h } : { a, b, c, kind, d, e, f, g, h };
  return JSON.parse(JSON.stringify(record));
});
const columns = Object.keys(rows[0][0]).map(
  (name) => ({ name, type: name === "kind" ? "category" : "number" }) as const,
);
const model: RowLearner<object, number | boolean> =
  form === "table" ? new TableModel({ schema: { task: "binary", target: "y", columns } }) : new AdaptiveClassifier();

await serve({ run: rowByRow(model, rows) });
