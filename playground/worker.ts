/** Reads the data and runs one race, with the built package. */
import { save } from "online-newton";
import { Race } from "online-newton/report";
import { openTable } from "online-newton/stream";
import type { News, Order, Settings } from "./messages.js";
import { sampleFile } from "./samples.js";

/** How long it learns before it tells the page and listens for orders. */
const SLICE_MS = 150;
/** A paced race shows a frame each time its rows have grown by this factor, until learning is the slower. */
const FRAME_GROWTH = 1.05;
const FRAME_MS = 30;

let race: Race | undefined;
let stopped = false;

function tell(news: News): void {
  postMessage(news);
}

/** Tells the page the file's columns, and picks the last as the target. */
async function chooseTarget(file: File): Promise<string> {
  const table = await openTable(file.stream(), { name: file.name });
  table.close();
  // LIBSVM has a target of its own.
  const { target, columns } = table.schema;
  const names = target === undefined ? columns.map(({ name }) => name) : [target];
  const last = names[names.length - 1];
  tell({ kind: "columns", names, target: last });
  return last;
}

async function run({ source, target, task, skipBadRows, lr, eps, forgetting, paced }: Settings): Promise<void> {
  const file = source instanceof File ? source : sampleFile(source);
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      bytes += chunk.length;
      controller.enqueue(chunk);
    },
  });
  const table = await openTable(file.stream().pipeThrough(counter), {
    name: file.name,
    target: target ?? (await chooseTarget(file)),
    task,
    onError: skipBadRows ? "skip" : "stop",
  });
  const current = new Race(table, { lr, eps, forgetting });
  race = current;
  const show = (progress: number): void =>
    tell({ kind: "results", results: current.results(), progress, saveable: [...current.models.keys()] });

  let sliceEnd = performance.now() + SLICE_MS;
  let frameRows = paced ? 20 : Number.POSITIVE_INFINITY;
  for await (const batch of table.batches()) {
    while (!stopped && batch.next()) {
      current.learn(batch);
      if (current.rows < frameRows && performance.now() < sliceEnd) continue;
      show(bytes / file.size);
      await new Promise((resolve) => setTimeout(resolve, current.rows < frameRows ? 0 : FRAME_MS));
      if (paced) frameRows = current.rows * FRAME_GROWTH + 5;
      sliceEnd = performance.now() + SLICE_MS;
    }
    if (stopped) break;
  }
  current.finish();
  show(bytes / file.size);
  tell({ kind: "ended", rows: current.rows, complete: !stopped });
}

addEventListener("message", async ({ data: order }: MessageEvent<Order>) => {
  try {
    if (order.kind === "start") await run(order.settings);
    if (order.kind === "stop") stopped = true;
    const model = order.kind === "save" && race?.models.get(order.learner);
    if (model) tell({ kind: "saved", text: save(model) });
  } catch (error) {
    tell({ kind: "failed", message: (error as Error).message });
  }
});
