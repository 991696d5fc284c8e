/** Starts the threads that read large files. It loads next to nothing, so a command can start one before it loads the rest. */
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";

/** From this many bytes on, parsing takes longer than a thread takes to start. Packed bytes hold more rows. */
const LARGE_FILE = 6_000_000;
const LARGE_PACKED_FILE = 1_000_000;

/** The blocks in shared memory that a thread fills in turn. They bound how far the reading runs ahead. */
export const RING = 16;
/** Waking a thread is slow, so it gets its blocks back so many at a time. */
export const FREED_TOGETHER = 8;

let spare: Worker | undefined;

export function deservesThread(path: string, size: number): boolean {
  return size >= (/\.(?:gz|parquet|pq)$/i.test(path) ? LARGE_PACKED_FILE : LARGE_FILE) && availableParallelism() > 1;
}

/** A thread that waits for its job. */
export function takeReader(): Worker {
  // The program's own flags, such as --input-type and --import, are not meant for this thread.
  const worker = spare ?? new Worker(new URL("./read-worker.js", import.meta.url), { execArgv: [] });
  spare = undefined;
  worker.ref();
  // An error that comes before or after its job concerns nobody but a spare.
  return worker.on("error", () => {
    if (spare === worker) spare = undefined;
  });
}

/** Starts a thread for a file that is about to be read. Whatever is wrong with the file is reported when it is opened. */
export function prepareReader(path: string): void {
  try {
    if (spare !== undefined || !deservesThread(path, statSync(path).size)) return;
    spare = takeReader();
    spare.unref();
  } catch {}
}
