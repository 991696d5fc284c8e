/** What a row costs that asks for no distribution, beside another build of the package, such as one that has none. */
import { type Plan, race } from "../race.js";
import { ours } from "../sides.js";
import { streamRows } from "../streams.js";
import { atMost, ratio, table, time } from "../tables.js";

/** A boosted model's pass takes seconds. */
const MOST_ROUNDS = 9;

export async function regressors(plan: Plan): Promise<string> {
  const stream = { folder: plan.data ?? "", rows: plan.smoke ? 200 : Number.POSITIVE_INFINITY };
  const { length } = streamRows(stream.folder, "pm25", stream.rows);
  const lines: string[][] = [];
  for (const model of ["AdaptiveRegressor", "BoostedRegressor"]) {
    for (const view of ["live", "frozen"]) {
      const sides = [".", plan.baseline ?? "."].map((build) => ours("regressor", { build, model, view, ...stream }));
      const passes = await race(sides, { ...plan, rounds: Math.min(plan.rounds, MOST_ROUNDS) });
      const [own, other] = passes.map((samples) => samples.map((seconds) => seconds / length));
      lines.push([model, view, time(own), time(other), ratio(own, other, ...(plan.baseline ? [atMost(1.25)] : []))]);
    }
  }
  const header = ["Model", "View", "This build", plan.baseline ? "The baseline" : "This build again", "Ratio"];
  return table(`A regressor's row, on ${plan.data ? "pm25" : "made-up rows"}`, header, lines);
}
