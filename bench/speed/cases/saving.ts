import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import type { Plan } from "../race.js";
import { workArguments } from "../sides.js";
import { atMost, figure, table, verdict } from "../tables.js";
import { temporary } from "../temporary.js";

export async function saving(plan: Plan): Promise<string> {
  const keys = plan.smoke ? 500 : 100_000;
  const path = temporary("model.json");
  const [learning, ...others] = ["learn", "save", "load"].map((does): { peak: number; answer: string } =>
    JSON.parse(execFileSync(process.execPath, workArguments("saving", { does, keys, path }), { encoding: "utf8" })),
  );
  const cells = others.map(({ peak, answer }) => {
    if (answer !== learning.answer) throw new Error(`The model answers ${answer}, not ${learning.answer}.`);
    return `${figure(peak / 1e6)}, ${figure(peak / learning.peak)}×; ${verdict(peak / learning.peak, atMost(1.5))}`;
  });
  return table(
    "Peak memory of a process with an adaptive regressor for each key, in MB",
    ["Keys", "File", "Learning", "Learning and saving", "Loading"],
    [[figure(keys), figure(statSync(path).size / 1e6), figure(learning.peak / 1e6), ...cells]],
  );
}
