import { examples, named } from "../data.js";
import { type Plan, race } from "../race.js";
import { ours, peer } from "../sides.js";
import { atLeast, atMost, ratio, table, time } from "../tables.js";

const TASKS = { classifier: "binary", regressor: "regression" } as const;

export async function adaptive(plan: Plan): Promise<string> {
  const rows: string[][] = [];
  for (const [model, task] of Object.entries(TASKS)) {
    const sides = [ours("rows", { model, features: 10 }), await peer("river_sgd", examples(10, task, named))];
    const [own, river] = await race(sides, plan);
    rows.push([model, time(own), time(river), ratio(river, own, atLeast(10))]);
  }
  const header = ["Adaptive model", "Ours", "River's scaler and SGD", "River ÷ ours"];
  return table("Predict and learn 10 features, from plain objects", header, rows);
}

export async function wide(plan: Plan): Promise<string> {
  const rows: string[][] = [];
  const variants = Object.keys(TASKS).flatMap((model) => ["objects", "arrays"].map((form) => ({ model, form })));
  for (const features of plan.smoke ? [20] : [100, 300]) {
    const sides = variants.map((variant) => ours("rows", { ...variant, features }));
    const [one, ...times] = await race([ours("step", { features, form: "arrays" }), ...sides], plan);
    const three = one.map((seconds) => 3 * seconds);
    for (const [i, { model, form }] of variants.entries()) {
      rows.push([String(features), model, form, time(times[i]), time(three), ratio(times[i], three, atMost(1.6))]);
    }
  }
  const header = ["Features", "Adaptive model", "Rows", "Predict and learn", "Three Newton steps", "Ratio"];
  return table("Wide rows", header, rows);
}
