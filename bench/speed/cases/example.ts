import { phishing } from "online-newton/datasets";
import { checkAgreement, type Plan, race } from "../race.js";
import { ours, peer } from "../sides.js";
import { atLeast, ratio, table, time } from "../tables.js";

const UNITS = { row: "Predict and learn one row", pass: "A new model, 1,250 rows and their F1" };

export async function example(plan: Plan): Promise<string> {
  const rows: string[][] = [];
  for (const [unit, work] of Object.entries(UNITS)) {
    const sides = [ours("example", { unit }), await peer(`example_${unit}`, phishing())];
    await checkAgreement(sides);
    const [own, river] = await race(sides, plan);
    rows.push([work, time(own), time(river), ratio(river, own, atLeast(50), atLeast(100))]);
  }
  return table("River's example, from plain objects", ["Work", "Ours", "River", "River ÷ ours"], rows);
}
