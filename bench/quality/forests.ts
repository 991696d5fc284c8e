/** LightGBM and River's forest, which take minutes, so their results are kept until their code or the table changes. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { python } from "../../scripts/peers.js";
import type { Dataset } from "./datasets.js";

export type ForestPeer = "lightgbm" | "riverForest";

const PEERS = "bench/quality/peers";
const CACHE = "node_modules/.cache/forests";

/** Of LightGBM's models on the last fifth of a table. `coverage` is that of its quantiles 0.05 and 0.95. */
export type QuantileScores = Record<"rows" | "pinball" | "rmse" | "coverage", number>;

export function forestScore(dataset: Dataset, peer: ForestPeer): { rows: number; loss: number } {
  return resultOf("forests.py", dataset, peer);
}

export function quantileScores(dataset: Dataset): QuantileScores {
  return resultOf("quantiles.py", dataset, "quantiles");
}

function resultOf<Result>(name: string, dataset: Dataset, peer: string): Result {
  const script = `${PEERS}/${name}`;
  const hash = createHash("sha256").update(`${dataset.target} ${dataset.task}`);
  for (const file of [script, `${PEERS}/forests.py`, "scripts/requirements.txt", dataset.path])
    hash.update(readFileSync(file));
  const kept = `${CACHE}/${dataset.name}-${peer}-${hash.digest("hex").slice(0, 16)}.json`;
  if (!existsSync(kept)) {
    console.error(`  ${dataset.name}: ${peer}`);
    const env = { ...process.env, OPENBLAS_NUM_THREADS: "1", OMP_NUM_THREADS: "1" };
    const output = execFileSync(python(), ["-B", script, JSON.stringify(dataset), peer], { encoding: "utf8", env });
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(kept, output);
  }
  return JSON.parse(readFileSync(kept, "utf8"));
}
