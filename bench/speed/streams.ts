/** The two real streams on which the boosted models are timed. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { BoostedClassifier, BoostedRegressor, type Model } from "online-newton";
import { examples, type Named, named, type Task } from "./data.js";

export const STREAMS = { weather: "binary", pm25: "regression" } as const satisfies Record<string, Task>;
export type StreamName = keyof typeof STREAMS;

export function boostedFor(name: StreamName): Model {
  return STREAMS[name] === "binary" ? new BoostedClassifier() : new BoostedRegressor();
}

/** The first `most` rows of a stream in the data folder, whose target is last. Without a folder, made-up ones. */
export function streamRows(folder: string, name: StreamName, most: number): [Named, number | boolean][] {
  if (folder === "") return examples(10, STREAMS[name], named).slice(0, most);
  const text = gunzipSync(readFileSync(join(folder, "streams", `${name}.csv.gz`))).toString();
  const lines = text.trimEnd().split("\n").slice(1);
  return lines.slice(0, most).map((line) => {
    const values = line.split(",").map(Number);
    const y = values.pop() as number;
    return [named(values), STREAMS[name] === "binary" ? y === 1 : y];
  });
}
