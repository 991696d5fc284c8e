import { phishing } from "online-newton/datasets";
import { checkAgreement, type Plan, race } from "../race.js";
import { ours, peer } from "../sides.js";
import { atLeast, ratio, table, time } from "../tables.js";

const WORKS = [
  { unit: "row", work: "Predict and learn one row", floor: 60 },
  { unit: "pass", work: "A new model, 1,250 rows and their F1", floor: 50 },
  { unit: "records", work: "The same by learnMany, from records", floor: 100 },
  { unit: "matrix", work: "The same by learnMany, from a typed array", floor: 100 },
];

export async function example(plan: Plan): Promise<string> {
  const rows: string[][] = [];
  for (const { unit, work, floor } of WORKS) {
    const sides = [
      ours("example", { unit }),
      ours("example", { unit, process: "mixed" }),
      await peer(unit === "row" ? "example_row" : "example_pass", phishing()),
    ];
    await checkAgreement(sides);
    const [alone, mixed, river] = await race(sides, plan);
    const targets = [...new Set([floor, 100])].map(atLeast);
    rows.push([work, time(alone), time(mixed), time(river), ratio(river, alone), ratio(river, mixed, ...targets)]);
  }
  const header = ["Work", "Ours alone", "Ours after other models", "River", "River ÷ alone", "River ÷ after others"];
  return table("River's example", header, rows);
}

export async function block(plan: Plan): Promise<string> {
  const sides = ["alone", "mixed"].map((process) => ours("block", { process }));
  await checkAgreement(sides);
  const [alone, mixed] = await race(sides, plan);
  const header = ["Ours alone", "Ours after other models", "After others ÷ alone"];
  return table("learnMany on 9 features, for each row, with LogLoss, Accuracy and F1", header, [
    [time(alone), time(mixed), ratio(mixed, alone)],
  ]);
}
