/** Predicted distributions: on the tables of amounts.json beside LightGBM's quantile models, and on a made-up stream. */
import { AdaptiveRegressor, BoostedRegressor } from "online-newton";
import { Random } from "../../../test/support/random.js";
import { atLeast, atMost, table, verdict } from "../../speed/tables.js";
import { temporary } from "../../speed/temporary.js";
import { count, loss, percent, target } from "../cells.js";
import { run } from "../command.js";
import { type Dataset, listed } from "../datasets.js";
import { type QuantileScores, quantileScores } from "../forests.js";
import { altered, withTargets } from "../grid.js";
import { geometricMean, lossOf, mean } from "../scores.js";
import { LEARNED_SHARE } from "./frozen.js";

const LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95];
const MODELS = { boosted: BoostedRegressor, adaptive: AdaptiveRegressor };
type Kind = keyof typeof MODELS;

/** An entry of amounts.json, with what LightGBM's quantile models scored when it was written. */
type Amounts = Dataset & { readonly target: string; readonly pinball: { readonly lightgbm: number } };

interface Answer {
  readonly actual: number;
  readonly prediction: number;
  readonly quantiles: readonly number[];
}

interface Outcome extends QuantileScores {
  /** The coverage in each fifth of the rows, by rising prediction. */
  readonly fifths: readonly number[];
  readonly impossible: number;
}

function coverageOf(answers: readonly Answer[]): number {
  return mean(answers.map(({ actual, quantiles }) => Number(quantiles[0] <= actual && actual <= quantiles[4])));
}

/** Values below 0 or between whole numbers where no `learned` target was, and quantiles that are missing or cross. */
function impossibleIn(answers: readonly Answer[], learned: readonly number[]): number {
  const least = learned.some((y) => y < 0) ? Number.NEGATIVE_INFINITY : 0;
  const isPossible = learned.every(Number.isInteger) ? Number.isInteger : Number.isFinite;
  const faults = answers.flatMap(({ prediction, quantiles }) => [
    prediction < least,
    ...quantiles.map((value, i) => !isPossible(value) || value < (quantiles[i - 1] ?? least)),
  ]);
  return faults.filter(Boolean).length;
}

/** `learn` the first 80% of a table, and `predict --quantiles` the rest. */
function measure(dataset: Amounts, kind: Kind): Outcome {
  console.error(`  ${dataset.name}: ${kind}`);
  const { header, rows, column } = withTargets(dataset);
  const targets = rows.map((cells) => Number(cells[column]));
  const cut = Math.floor(LEARNED_SHARE * rows.length);
  const model = temporary("amounts.json");
  const past = altered(dataset, { header, rows: rows.slice(0, cut) }).path;
  run("learn", past, "--target", dataset.target, "--model", kind, "--save", model);
  const future = altered(dataset, { header, rows: rows.slice(cut) }).path;
  const { stdout } = run("predict", model, future, "--quantiles", LEVELS.join(), "--output-format", "jsonl");
  const lines: Record<string, number>[] = JSON.parse(`[${stdout.trimEnd().split("\n")}]`);
  const answers = lines.map((line, i): Answer => {
    const quantiles = LEVELS.map((p) => line[`quantile_${p}`] ?? Number.NaN);
    return { actual: targets[cut + i], prediction: line.prediction, quantiles };
  });
  const pinball = ({ actual, quantiles }: Answer): number =>
    mean(LEVELS.map((p, i) => Math.max(p * (actual - quantiles[i]), (p - 1) * (actual - quantiles[i]))));
  const sorted = answers.toSorted((a, b) => a.prediction - b.prediction);
  const edge = (fifth: number): number => Math.floor((fifth * sorted.length) / 5);
  return {
    rows: answers.length,
    pinball: mean(answers.map(pinball)),
    rmse: lossOf(answers),
    coverage: coverageOf(answers),
    fifths: [0, 1, 2, 3, 4].map((fifth) => coverageOf(sorted.slice(edge(fifth), edge(fifth + 1)))),
    impossible: impossibleIn(answers, targets.slice(0, cut)),
  };
}

function report(kind: Kind, datasets: readonly Amounts[], peers: readonly QuantileScores[]): string {
  const outcomes = datasets.map((dataset) => measure(dataset, kind));
  const rows = outcomes.map(({ rows, pinball, rmse, coverage, fifths, impossible }, i) => {
    const [{ name }, peer] = [datasets[i], peers[i]];
    if (rows !== peer.rows) throw new Error(`On ${name}, LightGBM scored ${peer.rows} rows and we scored ${rows}.`);
    const losses = [loss(pinball), (pinball / peer.pinball).toFixed(3), loss(rmse), (rmse / peer.rmse).toFixed(3)];
    return [name, ...losses, percent(coverage), fifths.map((share) => percent(share, 0)).join(", "), count(impossible)];
  });
  const header = [
    "Table",
    "Pinball",
    "÷ LightGBM",
    "RMSE",
    "÷ LightGBM",
    "90% coverage",
    "In each fifth",
    "Impossible",
  ];
  const over = (own: "pinball" | "rmse", other: (i: number) => number): number =>
    geometricMean(outcomes.map((outcome, i) => outcome[own] / other(i)));
  const [pinball, recorded] = [
    over("pinball", (i) => peers[i].pinball),
    over("pinball", (i) => datasets[i].pinball.lightgbm),
  ];
  const least = Math.min(...outcomes.map(({ coverage }) => coverage));
  const leastFifth = Math.min(...outcomes.flatMap(({ fifths }) => fifths));
  const impossible = outcomes.reduce((sum, outcome) => sum + outcome.impossible, 0);
  const bounds = kind === "boosted" ? [atMost(1.02), atMost(0.98)] : [atMost(1.27)];
  return [
    table(`Distributions of the ${kind} model, frozen after 80% of the rows`, header, rows),
    `- Pinball loss over LightGBM's, geometric mean: ${pinball.toFixed(3)}; ${verdict(pinball, ...bounds)}.`,
    `- The same over the losses that amounts.json records: ${recorded.toFixed(3)}; ${verdict(recorded, ...bounds)}.`,
    `- RMSE over LightGBM's, geometric mean: ${over("rmse", (i) => peers[i].rmse).toFixed(3)}.`,
    `- Coverage, at worst: ${percent(least)}; ${verdict(least, atLeast(0.87))}.`,
    `- Coverage of a fifth, at worst: ${percent(leastFifth)}; ${verdict(leastFifth, atLeast(0.8))}.`,
    `- Impossible values: ${count(impossible)}; ${verdict(impossible, atMost(0))}.\n`,
  ].join("\n");
}

const STREAM_ROWS = 20_000;

/** A column triples the noise and leaves the mean alone. The live model is scored on the second half as it learns. */
function noisyGroups(kind: Kind): string[][] {
  const random = new Random(1);
  const examples = Array.from({ length: 1.5 * STREAM_ROWS }, () => {
    const x = { a: random.normal(), b: random.normal(), noisy: Number(random.uniform() < 0.5) };
    return { x, y: 2 * x.a - x.b + (1 + 2 * x.noisy) * random.normal() };
  });
  const live = new MODELS[kind]();
  const judge = (model: Pick<typeof live, "predictDistribution">, { x, y }: (typeof examples)[number]) => {
    const { noisy } = x;
    const answer = model.predictDistribution(x);
    return { noisy, covered: answer.quantile(0.05) <= y && y <= answer.quantile(0.95), flagged: answer.cdf(y) > 0.99 };
  };
  const whileLearning = examples.slice(0, STREAM_ROWS).map((example) => {
    const judged = judge(live, example);
    live.learnOne(example.x, example.y);
    return judged;
  });
  const frozen = live.freeze();
  const runs = {
    live: whileLearning.slice(STREAM_ROWS / 2),
    frozen: examples.slice(STREAM_ROWS).map((example) => judge(frozen, example)),
  };
  const nominal = target("87–93%", (share) => share >= 0.87 && share <= 0.93);
  const rare = target("0.5–2%", (share) => share >= 0.005 && share <= 0.02);
  return Object.entries(runs).map(([state, rows]) => {
    const groups = [0, 1].map((group) => mean(rows.flatMap(({ noisy, covered }) => (noisy === group ? +covered : []))));
    const alarms = mean(rows.map(({ flagged }) => Number(flagged)));
    const coverages = groups.map((share) => `${percent(share)}; ${verdict(share, nominal)}`);
    return [`${kind}, ${state}`, ...coverages, `${percent(alarms, 2)}; ${verdict(alarms, rare)}`];
  });
}

export async function amounts(folder: string): Promise<string> {
  const datasets = listed<Amounts>(folder, "amounts.json").map((entry): Amounts => ({ ...entry, task: "regression" }));
  const peers = datasets.map(quantileScores);
  const kinds = Object.keys(MODELS) as Kind[];
  const peerRows = peers.map(({ rows, pinball, rmse, coverage }, i) => {
    return [
      datasets[i].name,
      count(rows),
      loss(pinball),
      loss(datasets[i].pinball.lightgbm),
      loss(rmse),
      percent(coverage),
    ];
  });
  return [
    table("LightGBM", ["Table", "Rows scored", "Pinball", "As recorded", "RMSE", "90% coverage"], peerRows),
    ...kinds.map((kind) => report(kind, datasets, peers)),
    table(
      "A column that triples the noise",
      ["Model", "Quiet rows covered", "Noisy rows covered", "`cdf` above 0.99"],
      kinds.flatMap(noisyGroups),
    ),
  ].join("\n");
}
