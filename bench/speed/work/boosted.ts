/** A unit is the stream's next row, predicted and learned by a boosted model. A new model starts when the rows end. */
import { useTreeKernel } from "../../../dist/kernel/tree-kernel.js";
import { boostedFor, type StreamName, streamRows } from "../streams.js";
import { serve, settings } from "./serve.js";

const given = settings({ folder: "", stream: "weather", rows: "Infinity", kernel: "wasm" });
const name = given.stream as StreamName;
const rows = streamRows(given.folder, name, Number(given.rows));
if (useTreeKernel(given.kernel as "wasm" | "js") !== given.kernel)
  throw new Error(`There is no ${given.kernel} kernel.`);

let model = boostedFor(name);
let next = 0;

function step(): void {
  model.predictOne(rows[next][0]);
  model.learnOne(rows[next][0], rows[next][1]);
  if (++next < rows.length) return;
  model = boostedFor(name);
  next = 0;
}

await serve({
  run(count: number): undefined {
    for (let i = 0; i < count; i++) step();
  },
  /** The seconds of each row in a first pass, while the code is still being compiled. */
  result(): number[] {
    return rows.map(() => {
      const start = performance.now();
      step();
      return (performance.now() - start) / 1000;
    });
  },
});
