import { on } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { InputError } from "../core/errors.js";
import type { Block } from "../io/block.js";
import type { Blocks, Opening } from "../io/block-reader.js";
import type { TableOptions } from "../io/options.js";
import { fromRefusal, type Refusal } from "../io/problems.js";
import { FREED_TOGETHER, takeReader } from "./reader-pool.js";

export interface ReadJob {
  readonly path: string;
  readonly size: number;
  readonly options: Omit<TableOptions, "onSkip">;
}

/**
 * Given a job, the worker sends the opening, then blocks, and last an undefined block or a refusal. Any further message
 * to it frees `FREED_TOGETHER` blocks.
 */
export type Report =
  | { kind: "opening"; opening: Opening }
  | { kind: "block"; block: Block | undefined; share: number | undefined }
  | { kind: "refusal"; refusal: Refusal };

type Reports = AsyncIterator<Report[]>;

/** Undefined once the reports have been closed. */
async function receive<Kind extends Report["kind"]>(reports: Reports): Promise<(Report & { kind: Kind }) | undefined> {
  const report = (await reports.next()).value?.[0];
  if (report?.kind === "refusal") throw fromRefusal(report.refusal);
  return report;
}

/** The blocks that a worker thread fills. */
class ThreadBlocks implements Blocks {
  share: number | undefined = 0;
  private taken = 0;

  constructor(
    readonly opening: Opening,
    private readonly worker: Worker,
    private readonly reports: Reports,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async next(): Promise<Block | undefined> {
    if (this.taken > 0 && this.taken % FREED_TOGETHER === 0) this.worker.postMessage(null);
    // While the worker is ahead, nothing else here would give signals their turn.
    await setImmediate(undefined, { signal: this.signal });
    const report = await receive<"block">(this.reports);
    this.taken++;
    this.share = report?.share;
    return report?.block;
  }

  close(): void {
    void this.reports.return?.();
    void this.worker.terminate();
  }
}

/**
 * Opens a file on a worker thread. Undefined if that thread cannot start, as in a program whose bundler left its file
 * behind, or under Node's permission model.
 */
export async function openOnThread(job: ReadJob, signal?: AbortSignal): Promise<Blocks | undefined> {
  let worker: Worker | undefined;
  try {
    worker = takeReader();
    worker.postMessage(job);
    const reports = on(worker, "message", { signal });
    const report = await receive<"opening">(reports);
    return report && new ThreadBlocks(report.opening, worker, reports, signal);
  } catch (error) {
    void worker?.terminate();
    if (error instanceof InputError || signal?.aborted) throw error;
    return undefined;
  }
}
