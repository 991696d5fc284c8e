import { once } from "node:events";
import { readSync, rmSync, statSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { printable } from "../core/errors.js";
import type { Saveable } from "../core/state.js";
import { writeSaved } from "../snapshot/save.js";
import { fileError, onFile, realPath, systemError, writePieces } from "./files.js";
import { LOCK_THREAD } from "./lock-thread.generated.js";
import { saveAside, saveFile } from "./model-file.js";
import { removeTemporaries, withOpen } from "./replace.js";

/** The sole right to write a model file, from before it is loaded until after it is last saved. */
export interface ModelLock {
  save(value: Saveable): void;
  release(): Promise<void>;
}

/** What the lock's thread is given. */
export interface LockJob {
  readonly path: string;
  /** The lock itself. */
  readonly folder: string;
  /** 1 while the folder is this run's, in memory that both threads share. */
  readonly held: Int32Array;
}

/** Tells one saved model from another by its size and its last bytes, which hold its checksum. */
function fingerprint(path: string): string | undefined {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) return undefined;
  const end = Buffer.alloc(Math.min(size, 64));
  withOpen(path, "r", (descriptor) => readSync(descriptor, end, 0, end.length, size - end.length));
  return `${size} ${end.toString("hex")}`;
}

/**
 * Saves only over the file that was there at first, or that it last wrote. No lock is proof against a run that was
 * suspended and overtaken, or a program that takes none, so this is what keeps either side's rows from being lost.
 */
function carefulSaver(path: string): ModelLock["save"] {
  let known = fingerprint(path);
  const replaced = new Error("The file was replaced.");
  return (value) => {
    try {
      writePieces(path, (write) => {
        writeSaved(value, write);
        if ((fingerprint(path) ?? known) !== known) throw replaced;
      });
      known = onFile("write", path, () => fingerprint(path));
    } catch (error) {
      if (error !== replaced) throw error;
      const aside = saveAside(path, value);
      const reason = `another run has taken it over. This run's model is saved as ${printable(aside)}`;
      throw fileError("write", path, reason, "lock-lost");
    }
  };
}

/** Locks a model file, which need not exist yet. Refuses if another run has it. */
export async function lockModel(path: string): Promise<ModelLock> {
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    return { save: (value) => saveFile(path, value), release: async () => {} };
  }
  const real = onFile("write", path, () => realPath(path));
  const job: LockJob = { path: real, folder: `${real}.lock`, held: new Int32Array(new SharedArrayBuffer(4)) };
  const thread = new Worker(LOCK_THREAD, { eval: true, execArgv: [], workerData: job });
  const unlock = (): void => {
    if (Atomics.load(job.held, 0) === 1) rmSync(job.folder, { recursive: true, force: true });
  };
  const release = async (): Promise<void> => {
    process.off("exit", unlock);
    await thread.terminate();
    unlock();
  };
  process.once("exit", unlock);
  try {
    const [isTaken] = await once(thread, "message");
    if (!isTaken) {
      const reason = `another run is using that model, and holds ${printable(job.folder)}. Wait for it to end, or save under another name`;
      throw fileError("write", path, reason, "model-locked");
    }
    thread.unref();
    removeTemporaries(real);
    return { save: carefulSaver(path), release };
  } catch (error) {
    await release();
    throw systemError("write", path, error);
  }
}
