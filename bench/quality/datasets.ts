/** What the data folder holds. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "online-newton/stream";

export const BASELINES = "streams/baselines.json";

export interface Dataset {
  readonly name: string;
  readonly path: string;
  /** LIBSVM names none. */
  readonly target?: string;
  /** Only the peers are told the task and the column of free text. Our side must infer them. */
  readonly task: Task;
  readonly text?: string;
  readonly delay?: number;
}

export interface Stream extends Dataset {
  readonly target: string;
  /** The recorded loss of the best of 300 first-order runs. */
  readonly oracle: number;
}

type Baselines = Record<string, { task: Task; target: string; loss: { firstOrderOracle: number } }>;

/** Every stream that baselines.json lists, so that a folder of other streams is measured in the same way. */
export function streamsIn(folder: string): Stream[] {
  const baselines: Baselines = JSON.parse(readFileSync(join(folder, BASELINES), "utf8"));
  return Object.entries(baselines).map(([name, { task, target, loss }]) => {
    return { name, path: join(folder, "streams", `${name}.csv.gz`), target, task, oracle: loss.firstOrderOracle };
  });
}

/** The entries of one of the folder's lists, each with its name and its file's path. */
export function listed<Entry>(folder: string, list: string): (Entry & { name: string; path: string })[] {
  const entries: Record<string, Entry & { file: string }> = JSON.parse(readFileSync(join(folder, list), "utf8"));
  return Object.entries(entries).map(([name, entry]) => ({ ...entry, name, path: join(folder, entry.file) }));
}

export function tablesIn(folder: string): Dataset[] {
  return listed<Dataset>(folder, "tables.json").map(({ name, path, target, task }) => ({ name, path, target, task }));
}

const FILES = {
  adult: { path: "raw/adult.csv.gz", target: "income", task: "binary" },
  pollution: { path: "raw/pollution.csv.gz", target: "pm2.5", task: "regression" },
  segment: { path: "multiclass/segment.csv.gz", target: "class", task: "multiclass" },
  vehicle: { path: "multiclass/vehicle.csv.gz", target: "class", task: "multiclass" },
  deliveries: { path: "tables/deliveries.csv.gz", target: "time_to_delivery", task: "regression" },
  sms: { path: "sparse/sms.csv.gz", target: "label", task: "binary", text: "message" },
  a9a: { path: "sparse/a9a.libsvm.gz", task: "binary" },
  "elec2, late": { path: "streams/elec2.csv.gz", target: "up", task: "binary", delay: 48 },
} as const;

export function fileIn(folder: string, name: keyof typeof FILES): Dataset {
  const { path, ...rest } = FILES[name];
  return { name: path.startsWith("raw/") ? `${name}, raw` : name, path: join(folder, path), ...rest };
}
