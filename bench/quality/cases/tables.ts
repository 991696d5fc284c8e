/** The boosted models on the tables of tables.json, beside LightGBM and River's forest. */
import { learnFile } from "online-newton/node";
import { atMost, table, verdict } from "../../speed/tables.js";
import { count, ranked } from "../cells.js";
import { type Dataset, tablesIn } from "../datasets.js";
import { forestScore } from "../forests.js";
import { geometricMean } from "../scores.js";

/** These had no part in choosing the models' constants. */
const HELD_OUT = ["bike", "vehicle", "phoneme", "wine", "crashes"];

async function progressive({ name, path, target, task }: Dataset, model: "adaptive" | "boosted"): Promise<number> {
  const run = await learnFile(path, { target, task, model });
  console.error(`  ${name}: ${model}`);
  return run.model.metrics[0].get();
}

export async function tables(folder: string): Promise<string> {
  const results: { name: string; cells: string[]; overPeer: number; overAdaptive: number }[] = [];
  for (const dataset of tablesIn(folder)) {
    const [lightgbm, river] = [forestScore(dataset, "lightgbm"), forestScore(dataset, "riverForest")];
    const [own, adaptive] = [await progressive(dataset, "boosted"), await progressive(dataset, "adaptive")];
    const [overPeer, overAdaptive] = [own / Math.min(lightgbm.loss, river.loss), own / adaptive];
    const losses = ranked([own, adaptive, lightgbm.loss, river.loss]);
    const cells = [dataset.name, count(lightgbm.rows), ...losses, overPeer.toFixed(3), overAdaptive.toFixed(3)];
    results.push({ name: dataset.name, cells, overPeer, overAdaptive });
  }
  const header = ["Table", "Rows", "Boosted", "Adaptive", "LightGBM", "River's forest", "÷ better peer", "÷ adaptive"];
  const meanOf = (some: typeof results): number => geometricMean(some.map(({ overPeer }) => overPeer));
  const parts = [false, true].map((isHeldOut) => {
    const some = results.filter(({ name }) => HELD_OUT.includes(name) === isHeldOut);
    if (some.length === 0) return "";
    const shown = table(
      isHeldOut ? "Tables kept out of tuning" : "Tables",
      header,
      some.map(({ cells }) => cells),
    );
    return `${shown}\nGeometric mean over the better peer: ${meanOf(some).toFixed(3)}.\n\n`;
  });
  const [mean, worst] = [meanOf(results), Math.max(...results.map(({ overAdaptive }) => overAdaptive))];
  return (
    `${parts.join("")}All ${results.length} over the better peer: ${mean.toFixed(3)}; ${verdict(mean, atMost(0.83), atMost(0.78))}. ` +
    `The worst over the adaptive model: ${worst.toFixed(3)}; ${verdict(worst, atMost(1.03))}.\n`
  );
}
