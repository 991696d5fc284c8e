/** What the saved model is worth: `learn` the first 80% of a file, and `predict` the rest, as two processes. */
import type { Task } from "online-newton/stream";
import { atMost, below, median, table, verdict } from "../../speed/tables.js";
import { temporary } from "../../speed/temporary.js";
import { loss, percent, target } from "../cells.js";
import { run } from "../command.js";
import { type Dataset, listed } from "../datasets.js";
import { altered, withTargets } from "../grid.js";
import { type Forecast, geometricMean, lossOf, mean } from "../scores.js";

/** An entry of frozen.json, with the recorded losses of one steady filter and of a constant. */
interface Entry {
  readonly file: string;
  readonly task: Task;
  readonly target: string;
  readonly steady: number;
  readonly constant: number;
}

interface Outcome {
  readonly actual: number;
  readonly promised: number;
  /** Of the 90% intervals. */
  readonly coverage: number | undefined;
  readonly alarms: number;
}

export const LEARNED_SHARE = 0.8;

const model: string = temporary("model.json");

function measure(dataset: Dataset & Entry, kind: string): Outcome {
  const { header, rows, column } = withTargets(dataset);
  const cut = Math.floor(LEARNED_SHARE * rows.length);
  const past = altered(dataset, { header, rows: rows.slice(0, cut) }).path;
  const learned = run("learn", past, "--target", dataset.target, "--model", kind, "--save", model, "--json");
  const future = altered(dataset, { header, rows: rows.slice(cut) }).path;
  const { stdout, stderr } = run("predict", model, future, "--output-format", "jsonl");
  const lines = stdout.trimEnd().split("\n");
  const forecasts = lines.map((line, i): Forecast => ({ ...JSON.parse(line), actual: rows[cut + i][column] }));
  const covers = ({ actual, lower, upper }: Forecast): number =>
    Number(typeof lower === "number" && lower <= Number(actual) && Number(actual) <= Number(upper));
  return {
    actual: lossOf(forecasts),
    promised: JSON.parse(learned.stdout).expectedLoss,
    coverage: dataset.task === "regression" ? mean(forecasts.map(covers)) : undefined,
    alarms: stderr.match(/has changed/g)?.length ?? 0,
  };
}

function report(kind: string, datasets: readonly (Dataset & Entry)[], outcomes: readonly Outcome[]): string {
  const rows = datasets.map(({ name, steady, constant }, i) => {
    const { actual, promised, coverage, alarms } = outcomes[i];
    const ratios = [steady, constant].map((other) => (actual / other).toFixed(3));
    const covered = coverage === undefined ? "" : percent(coverage);
    return [name, loss(actual), ...ratios, loss(promised), (promised / actual).toFixed(2), covered, String(alarms)];
  });
  const header = ["File", "Loss", "÷ steady", "÷ constant", "Promised", "÷ loss", "90% coverage", "Changed columns"];
  const overSteady = geometricMean(outcomes.map(({ actual }, i) => actual / datasets[i].steady));
  const worst = Math.max(...outcomes.map(({ actual }, i) => actual / datasets[i].constant));
  const coverage = median(outcomes.flatMap((outcome) => outcome.coverage ?? []));
  const miss = median(outcomes.map(({ actual, promised }) => Math.abs(promised / actual - 1)));
  const nominal = target("83–95%", (share) => share >= 0.83 && share <= 0.95);
  return [
    table(`The ${kind} model, frozen after 80% of the rows`, header, rows),
    `- Loss over the steady filter's, geometric mean: ${overSteady.toFixed(3)}; ${verdict(overSteady, atMost(1.03))}.`,
    `- Loss over a constant's, at worst: ${worst.toFixed(3)}; ${verdict(worst, below(1))}.`,
    `- Coverage, median: ${percent(coverage)}; ${verdict(coverage, nominal)}.`,
    `- The promise's relative error, median: ${miss.toFixed(3)}; ${verdict(miss, atMost(0.25))}.\n`,
  ].join("\n");
}

export async function frozen(folder: string): Promise<string> {
  const datasets = listed<Entry>(folder, "frozen.json");
  return report(
    "adaptive",
    datasets,
    datasets.map((dataset) => measure(dataset, "adaptive")),
  );
}

export async function frozenBoosted(folder: string): Promise<string> {
  const datasets = listed<Entry>(folder, "frozen.json");
  const [adaptive, boosted] = ["adaptive", "boosted"].map((kind) => datasets.map((dataset) => measure(dataset, kind)));
  const ratio = geometricMean(boosted.map(({ actual }, i) => actual / adaptive[i].actual));
  const compared = `- Loss over the frozen adaptive model's, geometric mean: ${ratio.toFixed(3)}; ${verdict(ratio, atMost(1))}.\n`;
  return report("boosted", datasets, boosted) + compared;
}
