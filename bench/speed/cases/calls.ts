import { type Plan, race } from "../race.js";
import { ours, type Settings } from "../sides.js";
import { atMost, below, ratio, table, time, verdict } from "../tables.js";

const MODELS = ["newton", "classifier", "regressor"];

/** Work that predicting and learning share shows as both together costing less than each alone. */
export async function shared(plan: Plan): Promise<string> {
  const rows: string[][] = [];
  for (const model of MODELS) {
    for (const features of plan.smoke ? [10] : [10, 100]) {
      const sides = ["predict", "learn", "both"].map((calls) => ours("rows", { model, features, calls }));
      const [predict, learn, both] = await race(sides, plan);
      const apart = predict.map((seconds, round) => seconds + learn[round]);
      rows.push([model, String(features), ...[predict, learn, both].map(time), ratio(both, learn), ratio(both, apart)]);
    }
  }
  const header = ["Model", "Features", "Predict", "Learn", "Both", "Both ÷ learn", "Both ÷ (predict + learn)"];
  return table("Predicting a row and then learning it", header, rows);
}

async function bytesPerRow(settings: Settings, count: number): Promise<number> {
  const side = ours("rows", settings);
  console.error(`  ${side.name}`);
  // Code allocates until it is optimized, which takes a number of calls rather than a time.
  for (let i = 0; i < 4; i++) await side.ask({ ask: "seconds", count: count / 2 });
  const bytes = await side.ask<number>({ ask: "bytes", count });
  side.close();
  return bytes / count;
}

export async function allocation(plan: Plan): Promise<string> {
  const rows: string[][] = [];
  const count = plan.smoke ? 100 : 100_000;
  for (const model of MODELS) {
    for (const form of ["objects", "arrays"]) {
      const learn = await bytesPerRow({ model, form, calls: "learn" }, count);
      const both = await bytesPerRow({ model, form, calls: "both" }, count);
      // The smallest object takes 16 bytes, so less than one a row is the meter's own use.
      rows.push([model, form, `${learn.toFixed(1)}; ${verdict(learn, below(1))}`, both.toFixed(1)]);
    }
  }
  return table("Bytes allocated for a row of 10 features", ["Model", "Rows", "Learn", "Predict and learn"], rows);
}

export async function many(plan: Plan): Promise<string> {
  const rows: string[][] = [];
  const count = plan.smoke ? 100 : 10_000;
  for (const model of ["newton", "classifier"]) {
    const sides = [1, count].map((models) => ours("rows", { model, features: 9, models }));
    const [one, all] = await race(sides, plan);
    rows.push([model, time(one), time(all), ratio(all, one, atMost(4))]);
  }
  const header = ["Model", "One model", `${count.toLocaleString("en")} models`, "Ratio"];
  return table("Predict and learn 9 features, with a model picked at random", header, rows);
}

export async function forms(plan: Plan): Promise<string> {
  const [flat, nested, raw] = await race(
    ["flat", "nested", "table"].map((form) => ours("forms", { form })),
    plan,
  );
  return table(
    "Predict and learn 8 numbers and a category",
    ["Rows", "Time", "÷ flat records"],
    [
      ["Flat records", time(flat), ""],
      ["Nested records", time(nested), ratio(nested, flat)],
      ["Flat records through a `TableModel`, with its metrics", time(raw), ratio(raw, flat)],
    ],
  );
}
