/** Prints the bytes held after each of ten passes of one boosted model over a stream. Needs `--expose-gc`. */
import { boostedFor, type StreamName, streamRows } from "../streams.js";
import { settings } from "./serve.js";

const given = settings({ folder: "", stream: "weather", rows: "Infinity" });
const rows = streamRows(given.folder, given.stream as StreamName, Number(given.rows));

function held(): number {
  // The array buffers that one collection finds dead are given back by the start of the next.
  for (let i = 0; i < 3; i++) (gc as NodeJS.GCFunction)();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

// A first model pays for what all share: compiled code and the kernels' memories.
function pass(model = boostedFor(given.stream as StreamName)): void {
  for (const [x, y] of rows) model.learnOne(x, y);
}
pass();
const before = held();
const model = boostedFor(given.stream as StreamName);
const bytes = Array.from({ length: 10 }, () => {
  pass(model);
  return held() - before;
});
console.log(JSON.stringify(bytes));
