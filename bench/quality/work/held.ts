/** Learns a file whose target is `y`, and prints the memory held after each given number of rows. Needs `--expose-gc`. */
import { learnFile } from "online-newton/node";

export interface Held {
  readonly bytes: readonly number[];
  /** Each column's inferred type. */
  readonly types: Readonly<Record<string, string>>;
  /** The tail's entries at the end, and its limit. */
  readonly tail: number;
  readonly maxTail: number;
}

const [path, ...points] = process.argv.slice(2);
const bytes: number[] = [];

const { model } = await learnFile(path, {
  target: "y",
  onProgress({ rows }): void {
    if (!(rows >= Number(points[bytes.length]))) return;
    // The array buffers that one collection finds dead are given back by the start of the next.
    for (let i = 0; i < 3; i++) (gc as NodeJS.GCFunction)();
    const { heapUsed, external } = process.memoryUsage();
    bytes.push(heapUsed + external);
  },
});

const { tail, maxTail } = model.model.snapshot().state as { tail: { names: unknown[] }; maxTail: number };
const types = Object.fromEntries(model.schema.columns.map(({ name, type }) => [name, type]));
console.log(JSON.stringify({ bytes, types, tail: tail.names.length, maxTail } satisfies Held));
