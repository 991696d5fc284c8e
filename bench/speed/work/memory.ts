/** Prints the bytes that one more Newton holds, having got its features `added` at a time. Needs `--expose-gc`. */
import { setTimeout } from "node:timers/promises";
import { Newton } from "online-newton";
import { gradients } from "../data.js";
import { settings } from "./serve.js";

const { features, added } = settings({ features: "2048", added: "2048" });
const size = Number(features);
const gradient = Float64Array.from(gradients(size)[0]);

function grown(): Newton {
  const newton = new Newton();
  for (let known = Number(added); known <= size; known += Number(added)) {
    newton.step(new Float64Array(known), gradient.subarray(0, known));
  }
  return newton;
}

/** The heap, and what hangs on it: array buffers and WebAssembly memories. */
async function held(): Promise<number> {
  // Memory outside the heap is given back a moment after the collection that finds it dead.
  for (let i = 0; i < 3; i++) {
    (gc as NodeJS.GCFunction)();
    await setTimeout(50);
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

// The first pays for what all share: compiled code, buffers and the memory for small matrices.
const kept = [grown()];
const before = await held();
kept.push(grown(), grown());
console.log(((await held()) - before) / (kept.length - 1));
