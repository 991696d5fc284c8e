import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { LockOptions } from "proper-lockfile";

/** A lock is touched every second. One left alone for this many milliseconds has lost its holder. */
export const STALE = 4000;

/** Each message asks for one try. As text, the program needs no file of its own beside a bundle. */
const PROGRAM = `
const { parentPort, workerData: { library, path, options } } = require("node:worker_threads");
parentPort.on("message", () => require(library).lock(path, { ...options, onCompromised() {} }).then(
  () => parentPort.postMessage(null),
  ({ message, code, errno }) => parentPort.postMessage({ message, code, errno }),
));`;

/**
 * Runs proper-lockfile on a thread of its own. There it keeps the lock fresh while the main thread is busy with a
 * long save, and its hooks on signals and on `fs` stay out of the user's program.
 */
export class LockKeeper {
  private readonly worker: Worker;

  constructor(path: string, lockfilePath: string) {
    const library = createRequire(import.meta.url).resolve("proper-lockfile");
    const options: LockOptions = { lockfilePath, realpath: false, stale: STALE, update: 1000 };
    this.worker = new Worker(PROGRAM, { eval: true, execArgv: [], workerData: { library, path, options } });
  }

  /** Takes the lock and keeps it fresh, or returns false if another has it. */
  async take(): Promise<boolean> {
    this.worker.postMessage(null);
    const [failure] = (await once(this.worker, "message")) as [NodeJS.ErrnoException | null];
    if (failure?.code === "ELOCKED") return false;
    if (failure) throw Object.assign(new Error(failure.message), failure);
    this.worker.unref();
    return true;
  }

  /** Leaves the lock where it is: by now it may be another's. */
  async stop(): Promise<void> {
    await this.worker.terminate();
  }
}
