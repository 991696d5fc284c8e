/** What merging is worth: eight shards take turns at the first 80% of a file's rows, and are scored on the rest. */
import { createReadStream } from "node:fs";
import { AdaptiveClassifier, AdaptiveRegressor, load, type Model, merge, save } from "online-newton";
import { openTable, type TableExample, textFields } from "online-newton/stream";
import { table } from "../../speed/tables.js";
import { loss, percent } from "../cells.js";
import { type Dataset, fileIn } from "../datasets.js";
import { mean } from "../scores.js";

const SHARDS = 8;
const LEARNED_SHARE = 0.8;

function lossOn(live: Model, rows: readonly TableExample[]): number {
  if (live instanceof AdaptiveClassifier) {
    const model = live.freeze();
    return mean(rows.map(([x, y]) => -Math.log(Math.max(model.predictProbaOne(x).get(y) ?? 0, 1e-15))));
  }
  const model = live.freeze();
  return Math.sqrt(mean(rows.map(([x, y]) => (Number(model.predictOne(x)) - Number(y)) ** 2)));
}

/** Deals the rows out to so many copies of a model. */
function deal(start: Model, count: number, rows: readonly TableExample[]): Model[] {
  const shards = Array.from({ length: count }, () => load(save(start)));
  for (const [i, [x, y]] of rows.entries()) shards[i % count].learnOne(x, y as never);
  return shards;
}

function inRounds(start: Model, rounds: number, rows: readonly TableExample[]): Model {
  let base = start;
  for (let round = 0; round < rounds; round++) {
    const part = rows.slice((round * rows.length) / rounds, ((round + 1) * rows.length) / rounds);
    base = merge(deal(base, SHARDS, part), { base });
  }
  return base;
}

async function measure({ name, path, target, task }: Dataset, drift: boolean): Promise<string[]> {
  const source = await openTable(createReadStream(path), { target });
  const rows: TableExample[] = [];
  for await (const example of source) rows.push(example);
  const cut = Math.floor(LEARNED_SHARE * rows.length);
  const [past, future] = [rows.slice(0, cut), rows.slice(cut)];
  const options = { drift, text: textFields(source.schema) };
  const blank = task === "regression" ? new AdaptiveRegressor(options) : new AdaptiveClassifier(options);
  const [single, lone] = [1, SHARDS].map((count) => mean(deal(blank, count, past).map((one) => lossOn(one, future))));
  const merged = [1, 10].map((rounds) => lossOn(inRounds(blank, rounds, past), future));
  const cells = merged.map((value) => `${loss(value)} (${percent((lone - value) / (lone - single), 0)})`);
  return [name, loss(lone), loss(single), ...cells];
}

export async function merging(folder: string): Promise<string> {
  const header = ["File", "A lone shard", "A single model", "Merged once (gap closed)", "In ten rounds"];
  const tables: string[] = [];
  for (const drift of [true, false]) {
    const rows: string[][] = [];
    for (const name of ["a9a", "adult", "sms", "segment", "deliveries"] as const) {
      rows.push(await measure(fileIn(folder, name), drift));
    }
    tables.push(table(`Eight shards, frozen, with drift: ${drift}`, header, rows));
  }
  return tables.join("\n");
}
