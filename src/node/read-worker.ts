/** The entry of the thread that decompresses and parses a large file. `read-thread.ts` is the other end. */
import { on } from "node:events";
import { type MessagePort, parentPort } from "node:worker_threads";
import { InputError } from "../core/errors.js";
import type { Block } from "../io/block.js";
import { emptyBlock } from "../io/block-reader.js";
import { openBlocks } from "../io/open.js";
import { toRefusal } from "../io/problems.js";
import { FileSource } from "./file-source.js";
import type { ReadJob, Report } from "./read-thread.js";
import { FREED_TOGETHER, RING } from "./reader-pool.js";

const port = parentPort as MessagePort;
const send = (report: Report): void => port.postMessage(report);

async function serve(): Promise<void> {
  const messages = on(port, "message");
  const [{ path, size, options }]: ReadJob[] = (await messages.next()).value;
  const reader = await openBlocks(new FileSource(path, size), options);
  send({ kind: "opening", opening: reader.opening });
  const ring: Block[] = [];
  for (let turn = 0; ; turn++) {
    if (turn < RING) ring.push(emptyBlock(SharedArrayBuffer));
    else if (turn % FREED_TOGETHER === 0) await messages.next();
    const block = await reader.next(ring[turn % RING]);
    send({ kind: "block", block, share: reader.share });
    if (block === undefined) return;
  }
}

serve().catch((error) => {
  if (!(error instanceof InputError)) throw error;
  send({ kind: "refusal", refusal: toRefusal(error) });
});
