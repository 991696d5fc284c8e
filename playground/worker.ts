/** Reads the data and runs one race, with the built package. */
import { save } from "online-newton";
import { Race } from "online-newton/report";
import { openTable, type TableOptions } from "online-newton/stream";
import type { News, Order, Settings } from "./messages.js";
import { sampleFile } from "./samples.js";

/** How long it learns before it tells the page and listens for orders. */
const SLICE_MS = 150;
/** A paced race shows a frame each time its rows have grown by this factor, until learning is the slower. */
const FRAME_GROWTH = 1.05;
const FRAME_MS = 30;
const LINE_FEED = 10;

let race: Race | undefined;
let stopped = false;

function tell(news: News): void {
  postMessage(news);
}

/** Tells the page the file's columns, and fits the options that name columns to them. */
async function fitted(file: File, { target, task, drop = [], ...rest }: TableOptions): Promise<TableOptions> {
  const options = { ...rest, name: file.name };
  const table = await openTable(file.stream(), options);
  table.close();
  // LIBSVM has a target of its own.
  const { target: own, columns } = table.schema;
  const names = own === undefined ? columns.map(({ name }) => name) : [own];
  const chosen = names.find((name) => name === target) ?? names[names.length - 1];
  tell({ kind: "columns", names, target: chosen });
  return { ...options, target: chosen, task, drop: drop.filter((name) => name !== chosen && names.includes(name)) };
}

/** A file's bytes, and the share of it that lies before a line. The reader fetches far ahead of its current line. */
function metered(file: File): { stream: ReadableStream<Uint8Array>; shareAt(line: number): number } {
  let bytes = 0;
  let lines = 1;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      bytes += chunk.length;
      for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) lines++;
      controller.enqueue(chunk);
    },
  });
  return {
    stream: file.stream().pipeThrough(meter),
    shareAt: (line) => (bytes / file.size) * Math.min(1, line / lines),
  };
}

async function run({ source, reading, newton, paced }: Settings): Promise<void> {
  const file = source instanceof File ? source : sampleFile(source);
  const { stream, shareAt } = metered(file);
  const table = await openTable(stream, await fitted(file, reading));
  const current = new Race(table, newton);
  race = current;
  let line = 0;
  const show = (): void =>
    tell({
      kind: "results",
      results: current.results(),
      progress: shareAt(line),
      saveable: [...current.models.keys()],
    });

  let sliceEnd = performance.now() + SLICE_MS;
  let frameRows = paced ? 20 : Number.POSITIVE_INFINITY;
  try {
    for await (const batch of table.batches()) {
      while (!stopped && batch.next()) {
        current.learn(batch);
        line = batch.line;
        if (current.rows < frameRows && performance.now() < sliceEnd) continue;
        show();
        await new Promise((resolve) => setTimeout(resolve, current.rows < frameRows ? 0 : FRAME_MS));
        if (paced) frameRows = current.rows * FRAME_GROWTH + 5;
        sliceEnd = performance.now() + SLICE_MS;
      }
      if (stopped) break;
    }
  } finally {
    // After a bad row too, so that the page shows the very models that it offers for download.
    current.finish();
    if (current.rows > 0) show();
  }
  if (current.rows === 0) throw new Error(`${file.name} has no good row with a value for the target.`);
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
