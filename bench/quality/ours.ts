/** Our side: `learnFile`, which is the `learn` command, given only the target and any delay. */
import { readFileSync } from "node:fs";
import { learnFile } from "online-newton/node";
import { temporary } from "../speed/temporary.js";
import type { Dataset } from "./datasets.js";
import { type Forecast, lossOf } from "./scores.js";

export interface Run {
  readonly loss: number;
  /** One for each row that has a target. */
  readonly forecasts: readonly Forecast[];
  /** The rows that the run reported as having no target. */
  readonly unlabelled: number;
  /** The feature with the largest effect at the end. */
  readonly strongest: string;
}

const predictions: string = temporary("predictions.jsonl");

export async function learn({ name, path, target, task, delay }: Dataset): Promise<Run> {
  const { model } = await learnFile(path, { target, delay, predictions });
  if (model.task !== task) throw new Error(`${name} is a ${task} task, and was read as ${model.task}.`);
  const lines = readFileSync(predictions, "utf8").trimEnd().split("\n");
  const forecasts = lines.map((line): Forecast => JSON.parse(line)).filter(({ actual }) => actual !== null);
  const loss = lossOf(forecasts);
  const reported = model.metrics[0].get();
  if (!(Math.abs(reported / loss - 1) < 1e-9)) {
    throw new Error(`On ${name}, learn reports a loss of ${reported}, but its predictions give ${loss}.`);
  }
  return { loss, forecasts, unlabelled: model.unlabelled, strongest: model.model.strongest(1)[0].feature };
}

const runs = new Map<string, Run>();

/** `learn` on a file as it is, run once for all cases. */
export async function ours(dataset: Dataset): Promise<Run> {
  const key = `${dataset.path} ${dataset.delay}`;
  const run = runs.get(key) ?? (await learn(dataset));
  runs.set(key, run);
  return run;
}

/** Only the loss, which is much quicker than writing each prediction. */
export async function lossOn({ path, target }: Dataset): Promise<number> {
  return (await learnFile(path, { target })).model.metrics[0].get();
}
