/** Forecasts of the series that series.json lists, beside the naive ones and River's, which peers/forecast.py runs. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { Forecaster } from "online-newton";
import { python } from "../../../scripts/peers.js";
import { atLeast, atMost, table, verdict } from "../../speed/tables.js";
import { count, percent, ranked, target } from "../cells.js";

const SCRIPT = "bench/quality/peers/forecast.py";
const CACHE = "node_modules/.cache/forecast-peers";
const LONG = 1000;

type Family = "naive" | "holtWinters" | "snarimax";
/** The MAE of each family's best member, at each horizon. */
type Errors = Partial<Record<Family, (number | null)[]>>;
type Point = readonly [time: number, value: number];

export interface Listed {
  readonly file: string;
  readonly target: string;
  readonly by?: string;
  readonly horizons: readonly number[];
  readonly mae?: Errors;
}

interface Scored {
  readonly hour: number;
  readonly error: number;
  readonly covered: boolean;
}

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const coverage = (scored: readonly Scored[]): number => mean(scored.map(({ covered }) => Number(covered)));

/** The peers take minutes, so their results are kept until the script, its packages or the data change. */
function peerErrors(path: string, { target, by, horizons }: Listed): Errors {
  const hash = createHash("sha256").update(JSON.stringify([target, by, horizons]));
  for (const file of [SCRIPT, "scripts/requirements.txt", path]) hash.update(readFileSync(file));
  const cached = join(CACHE, `${hash.digest("hex")}.json`);
  if (!existsSync(cached)) {
    const argv = ["-B", SCRIPT, JSON.stringify({ path, target, by, horizons })];
    const output = execFileSync(python(), argv, { env: { ...process.env, OPENBLAS_NUM_THREADS: "1" } });
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(cached, output);
  }
  return JSON.parse(readFileSync(cached, "utf8"));
}

export function read(path: string, { target, by = "" }: Listed): Point[][] {
  const records: Record<string, string>[] = parse(gunzipSync(readFileSync(path)), { columns: true });
  const series = new Map<string, Point[]>();
  for (const record of records) {
    const points = series.get(record[by]) ?? [];
    points.push([Date.parse(record.time.replace(/ (.*)/, "T$1Z")), Number.parseFloat(record[target])]);
    series.set(record[by], points);
  }
  return [...series.values()];
}

/** Every forecast made from a value after the first fifth of the time, for each horizon. */
export function score(points: readonly Point[], horizons: readonly number[]): Scored[][] {
  const forecaster = new Forecaster<Date>({ horizon: Math.max(...horizons) });
  const actuals = new Map(points);
  const scored = horizons.map((): Scored[] => []);
  for (const [row, [time, value]] of points.entries()) {
    forecaster.learnOne(new Date(time), value);
    if (Number.isNaN(value) || row < Math.floor(points.length / 5)) continue;
    const steps = forecaster.forecast();
    for (const [i, horizon] of horizons.entries()) {
      const { time, prediction, lower, upper } = steps[horizon - 1];
      const actual = actuals.get(time.getTime()) ?? Number.NaN;
      const covered = lower <= actual && actual <= upper;
      if (!Number.isNaN(actual))
        scored[i].push({ hour: time.getUTCHours(), error: Math.abs(actual - prediction), covered });
    }
  }
  return scored;
}

function coverageCells(scored: readonly Scored[]): string[] {
  const all = coverage(scored);
  if (scored.length < LONG) return [percent(all), ""];
  const hours = [...new Set(scored.map(({ hour }) => hour))];
  const worst = Math.min(...hours.map((hour) => coverage(scored.filter((one) => one.hour === hour))));
  const nominal = target("87–93%", (share) => share >= 0.87 && share <= 0.93);
  return [
    `${percent(all)}; ${verdict(all, nominal)}`,
    hours.length > 1 ? `${percent(worst)}; ${verdict(worst, atLeast(0.8))}` : "",
  ];
}

/** How many forecasts differ when every value from some row on is replaced. Each is taken when its row is learned. */
function leaks(points: readonly Point[], horizon: number): [changed: number, compared: number] {
  const rows = points.slice(0, 400);
  const cut = Math.floor(rows.length / 2);
  const [honest, altered] = [1, 3].map((factor) => {
    const forecaster = new Forecaster({ horizon });
    const forecasts = rows.map(([time, value], row) => {
      forecaster.learnOne(new Date(time), row < cut ? value : factor * value);
      return forecaster.forecast();
    });
    return forecasts.slice(0, cut).map((steps) => JSON.stringify(steps));
  });
  return [honest.filter((text, row) => text !== altered[row]).length, cut];
}

function overall(source: string, ratios: readonly number[]): string[] {
  if (ratios.length === 0) return [];
  const [typical, worst] = [Math.exp(mean(ratios.map(Math.log))), Math.max(...ratios)];
  return [
    `Over the better of naive and Holt-Winters, ${source}:`,
    `${typical.toFixed(3)} as a geometric mean (${verdict(typical, atMost(0.8), atMost(0.75))}),`,
    `and ${worst.toFixed(3)} at worst (${verdict(worst, atMost(1.1))}).`,
  ];
}

export async function series(folder: string): Promise<string> {
  const listing: Record<string, Listed> = JSON.parse(readFileSync(join(folder, "series.json"), "utf8"));
  const [errorRows, coverageRows]: string[][][] = [[], []];
  const [ratios, listedRatios]: number[][] = [[], []];
  let [changed, compared] = [0, 0];
  for (const [name, listed] of Object.entries(listing)) {
    console.error(`  ${name}`);
    const path = join(folder, listed.file);
    const [peers, all] = [peerErrors(path, listed), read(path, listed)];
    const scores = all.map((points) => score(points, listed.horizons));
    for (const [i, horizon] of listed.horizons.entries()) {
      const scored = scores.flatMap((byHorizon) => byHorizon[i]);
      const own = mean(scored.map(({ error }) => error));
      // A recorded result stands where it is better, so that a poor grid here cannot flatter us.
      const best = (family: Family): number =>
        Math.min(...[peers, listed.mae].map((errors) => errors?.[family]?.[i] ?? Number.POSITIVE_INFINITY));
      const ratio = own / Math.min(best("naive"), best("holtWinters"));
      ratios.push(ratio);
      if (listed.mae)
        listedRatios.push(own / Math.min(...Object.values(listed.mae).map((errors) => errors[i] ?? Infinity)));
      const losses = ranked([own, best("naive"), best("holtWinters"), best("snarimax")]);
      errorRows.push([name, String(horizon), ...losses, ratio.toFixed(3)]);
      coverageRows.push([name, String(horizon), ...coverageCells(scored)]);
    }
    const [differing, cut] = leaks(all[0], Math.max(...listed.horizons));
    [changed, compared] = [changed + differing, compared + cut];
  }
  return [
    table("Forecasts: MAE", ["Series", "Horizon", "Ours", "Naive", "Holt-Winters", "SNARIMAX", "Ratio"], errorRows),
    ...overall("as run here", ratios),
    ...overall("as series.json records them", listedRatios),
    `Changing later values changed ${count(changed)} of ${count(compared)} earlier forecasts.\n`,
    table("Forecasts: 90% intervals", ["Series", "Horizon", "Coverage", "At the worst hour"], coverageRows),
  ].join("\n");
}
