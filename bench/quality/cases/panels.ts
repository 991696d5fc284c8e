/** Collections of series beside the recorded peers, generated series beside naive forecasts, and very many series. */
import { spawnSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { Forecaster } from "online-newton";
import { ordinarySeries, STRETCH, worstStretch } from "../../../test/support/ordinary-series.js";
import { Random } from "../../../test/support/random.js";
import { atMost, table, verdict } from "../../speed/tables.js";
import { temporary } from "../../speed/temporary.js";
import { count, percent, ranked, target } from "../cells.js";
import { listed } from "../datasets.js";
import { heldBack, type Panel, scaledLoss, TOTAL } from "../gate/panel.js";
import { geometricMean, mean } from "../scores.js";

interface Recorded extends Panel {
  readonly peers: Readonly<Record<string, number>>;
  readonly release: number;
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const between = (low: number, high: number): ReturnType<typeof target> =>
  target(`${percent(low, 0)} to ${percent(high, 0)}`, (share) => share >= low && share <= high);

export async function panels(folder: string): Promise<string> {
  const [losses, sums]: string[][][] = [[], []];
  const ratios: number[] = [];
  for (const panel of listed<Recorded>(folder, "panels.json")) {
    const { name, peers, release, measure, knownAhead } = panel;
    console.error(`  ${name}`);
    const series = heldBack(panel);
    const own = scaledLoss(panel, series);
    const [peer, best] = Object.entries(peers).reduce((least, one) => (one[1] < least[1] ? one : least));
    const targets = knownAhead ? [atMost(1.02), atMost(0.95)] : measure === "rmsse" ? [atMost(1.01)] : [];
    const ratio = (own / best).toFixed(3) + (targets.length > 0 ? `; ${verdict(own / best, ...targets)}` : "");
    if (targets.length === 0) ratios.push(own / release);
    losses.push([name, measure.toUpperCase(), ...ranked([own, best, release]), peer, ratio]);

    const added =
      sum(series.flatMap(({ forecast }) => forecast.map((step) => step.mean))) /
      sum(series.flatMap(({ future }) => future));
    const held = mean(series.map(({ future, total }) => Number(sum(future.slice(0, TOTAL)) <= total.quantiles[0])));
    const steady = series.filter(({ past }) => past.every((value) => value > 0));
    const zeros = sum(steady.map(({ forecast }) => forecast.filter(({ prediction }) => prediction === 0).length));
    sums.push([
      name,
      `${percent(added)}; ${verdict(added, between(0.85, 1.15))}`,
      `${percent(held)}; ${verdict(held, between(0.87, 0.96))}`,
      count(zeros),
    ]);
  }
  const typical = geometricMean(ratios);
  return [
    table(
      "Collections of series",
      ["Collection", "Measure", "Ours", "Best peer", "Format 2", "The peer", "Ratio"],
      losses,
    ),
    `Over format 2's loss, on those with no target of their own: ${typical.toFixed(3)} (${verdict(typical, atMost(1.01))}).\n`,
    table(
      "Means and totals",
      ["Collection", "Means over demand", `${TOTAL}-step totals within the 90% quantile`, "Zeros for steady sellers"],
      sums,
    ),
  ].join("\n");
}

/** The first 300 guided the design, and the seeds from 130,000 on guided nothing. */
export const ordinary = async (): Promise<string> => [0, 130_000, 130_300, 130_600, 130_900].map(stretches).join("\n");

function stretches(first: number): string {
  const all = Array.from({ length: 300 }, (_, i) => {
    const seed = first + i;
    const series = ordinarySeries(seed);
    return { seed, name: series.name, ...worstStretch(series, new Forecaster({ horizon: series.horizon })) };
  });
  const over = all.filter(({ ratio }) => ratio > 1.5);
  const rows = over.map(({ seed, name, from, ratio }) => [String(seed), name, String(from), ratio.toFixed(2)]);
  return [
    `From seed ${first}, the worst stretch of ${STRETCH} steps has ${geometricMean(all.map(({ ratio }) => ratio)).toFixed(2)} times the better`,
    `naive forecast's error, as a geometric mean. It is over 1.5 in ${over.length} of ${all.length} (${verdict(over.length, atMost(0))}).\n`,
    table("Generated series with a stretch over 1.5", ["Seed", "Series", "From step", "Ratio"], rows),
  ].join("\n");
}

export async function manySeries(): Promise<string> {
  const [series, rows, horizon, heap] = [10_000, 30, 28, 512];
  const [input, model, random] = [temporary("many.csv"), temporary("many.json"), new Random(1)];
  const days = Array.from({ length: rows }, (_, i) => `2024-01-${String(i + 1).padStart(2, "0")}`);
  const lines = days.flatMap((day) =>
    Array.from({ length: series }, (_, key) => `item ${key},${day},${random.below(2 + (key % 50))}`),
  );
  writeFileSync(input, `item,day,sold\n${lines.join("\n")}\n`);
  const peak = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';
  const flags = `--by item --time day --target sold --horizon ${horizon} --save`.split(" ");
  const argv = [
    `--max-old-space-size=${heap}`,
    "--import",
    peak,
    "dist/cli/main.js",
    "forecast",
    input,
    ...flags,
    model,
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, argv, { encoding: "utf8", maxBuffer: 1e9 });
  if (status !== 0 || stdout.trim().split("\n").length !== 1 + series * horizon)
    throw new Error(`The run failed: ${stderr}`);
  const megabytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MB`;
  return table(
    `${count(series)} series of ${rows} rows at a horizon of ${horizon}, under a heap of ${heap} MB`,
    ["Peak memory of the process", "Saved model"],
    [[megabytes(1024 * Number(/peak (\d+)/.exec(stderr)?.[1])), megabytes(statSync(model).size)]],
  );
}
