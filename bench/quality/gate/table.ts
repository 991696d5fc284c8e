/** A table's progressive and frozen loss, in one pass: the model is frozen on the way, after 80% of the rows. */
import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { learnFile, predictFile } from "online-newton/node";
import { temporary } from "../../speed/temporary.js";
import { LEARNED_SHARE } from "../cases/frozen.js";
import type { Dataset } from "../datasets.js";
import { altered, withTargets } from "../grid.js";
import { type Forecast, lossOf } from "../scores.js";

interface Rows {
  readonly targets: readonly string[];
  /** Writes some of the rows to a file, which lasts until the next call. */
  write(from: number, to?: number): string;
}

const [save, output, sparse]: string[] = ["model.json", "predictions.jsonl", "rows.libsvm"].map(temporary);

function csvRows(dataset: Dataset): Rows {
  const { header, rows, column } = withTargets(dataset);
  const write = (from: number, to?: number): string => altered(dataset, { header, rows: rows.slice(from, to) }).path;
  return { targets: rows.map((cells) => cells[column]), write };
}

function libsvmRows({ path }: Dataset): Rows {
  const lines = gunzipSync(readFileSync(path)).toString().trimEnd().split("\n");
  const write = (from: number, to?: number): string => {
    writeFileSync(sparse, `${lines.slice(from, to).join("\n")}\n`);
    return sparse;
  };
  return { targets: lines.map((line) => line.split(" ")[0]), write };
}

export async function tableLosses(
  dataset: Dataset,
  kind: "adaptive" | "boosted",
): Promise<{ progressive: number; frozen: number }> {
  const { target, task } = dataset;
  const { targets, write } = target === undefined ? libsvmRows(dataset) : csvRows(dataset);
  const cut = Math.floor(LEARNED_SHARE * targets.length);
  const past = await learnFile(write(0, cut), { target, task, model: kind, save });
  const future = write(cut);
  await predictFile(past.model, future, { output, outputFormat: "jsonl" });
  const lines = readFileSync(output, "utf8").trimEnd().split("\n");
  const frozen = lossOf(lines.map((line, i): Forecast => ({ ...JSON.parse(line), actual: targets[cut + i] })));
  const { model } = await learnFile(future, { load: save });
  if (model.rows !== targets.length) throw new Error(`Of ${targets.length} rows, ${model.rows} were learned.`);
  return { progressive: model.metrics[0].get(), frozen };
}
