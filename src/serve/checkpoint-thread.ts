import { Worker } from "node:worker_threads";
import type { Checkpoint } from "./checkpoint.js";
import type { Report } from "./checkpoint-worker.js";

/**
 * Writes checkpoints while the main thread takes events. It is never ready where a thread cannot start, as in a program
 * whose bundler left its file behind.
 */
export class CheckpointThread {
  isReady = false;
  private readonly worker: Worker | undefined = undefined;
  private readonly exited: Promise<unknown> | undefined = undefined;
  private writing: { resolve(report: Report): void; reject(error: Error): void } | undefined = undefined;

  constructor(path: string) {
    const resourceLimits = { maxYoungGenerationSizeMb: 4 };
    const entry = new URL("./checkpoint-worker.js", import.meta.url);
    try {
      this.worker = new Worker(entry, { workerData: path, execArgv: [], resourceLimits });
    } catch {
      return;
    }
    const { worker } = this;
    this.exited = new Promise((resolve) => worker.on("exit", resolve));
    worker.on("message", (report: Report) => {
      worker.unref();
      this.isReady = true;
      this.writing?.resolve(report);
      this.writing = undefined;
    });
    worker.on("error", (error) => {
      this.isReady = false;
      this.writing?.reject(error);
    });
  }

  /** Gives why SQLite refused it, or null. Rejects if the thread has died, and so nobody knows whether it was written. */
  write({ statements }: Checkpoint): Promise<Report> {
    this.worker?.ref();
    this.worker?.postMessage(statements);
    return new Promise((resolve, reject) => {
      this.writing = { resolve, reject };
    });
  }

  async close(): Promise<void> {
    this.worker?.removeAllListeners("message").ref();
    this.worker?.postMessage(null);
    await this.exited;
  }
}
