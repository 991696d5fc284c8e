import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { GCProfiler, getHeapStatistics } from "node:v8";

export interface Workload {
  /** Does the next `count` units of work. It returns seconds if only a part of that is to be timed. */
  run(count: number): number | undefined;
  /** Numbers that the other sides of a comparison must also reach. Called at most once, before `run`. */
  result?(): number[];
}

export type Request = { ask: "result" } | { ask: "seconds" | "bytes"; count: number };

/** A workload's settings, from `name=value` arguments. */
export function settings<Name extends string>(defaults: Record<Name, string>): Record<Name, string> {
  const given = parseArgs({ strict: false }).positionals.map((argument) => argument.split("="));
  for (const [name] of given) {
    if (!(name in defaults)) throw new Error(`No setting "${name}". There are: ${Object.keys(defaults).join(", ")}.`);
  }
  return { ...defaults, ...Object.fromEntries(given) };
}

function seconds(workload: Workload, count: number): number {
  const start = performance.now();
  return workload.run(count) ?? (performance.now() - start) / 1000;
}

/** What the JavaScript heap grew by, plus what the collector freed meanwhile. */
function bytes(workload: Workload, count: number): number {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  workload.run(count);
  let allocated = getHeapStatistics().used_heap_size - before;
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    allocated += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  return allocated;
}

/** With `--serve`, answers one JSON request a line. Without, runs alone for some seconds, for a profiler. */
export async function serve(workload: Workload): Promise<void> {
  if (!process.argv.includes("--serve")) {
    let count = 1;
    while (seconds(workload, count) < 1) count *= 2;
    console.log(`${((1e9 * seconds(workload, count)) / count).toFixed(1)} ns a unit`);
    return;
  }
  for await (const line of createInterface({ input: process.stdin })) {
    const request: Request = JSON.parse(line);
    const answer =
      request.ask === "result" ? workload.result?.() : { seconds, bytes }[request.ask](workload, request.count);
    console.log(JSON.stringify(answer ?? null));
  }
}
