/**
 * The program of the thread that holds a model's lock. There the lock stays fresh while the main thread is busy with a
 * long save, and proper-lockfile's hooks on signals and on `fs` stay out of the user's program. The build bundles it
 * into the text in lock-thread.generated.ts, so that a user's bundler has no file to leave behind.
 */
import { statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { lock } from "proper-lockfile";
import type { LockJob } from "./model-lock.js";

/** A holder refreshes its lock every second. One left alone for this many milliseconds may be taken. */
const STALE = 4000;
/** A holder whose lock was touched by something else takes it back this soon, before any other run may. */
const RECLAIMED = 2000;
const POLL = 100;

const { path, folder, held }: LockJob = workerData;

async function tryLock(stale: number): Promise<boolean> {
  try {
    await lock(path, { lockfilePath: folder, realpath: false, stale, update: 1000, onCompromised: reclaim });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOCKED") return false;
    throw error;
  }
  Atomics.store(held, 0, 1);
  return true;
}

async function reclaim(): Promise<void> {
  Atomics.store(held, 0, 0);
  while (!(await tryLock(RECLAIMED).catch(() => false))) await setTimeout(POLL);
}

/** Waits for a killed run's lock to go stale, and gives up as soon as a living one refreshes its own. */
async function acquire(): Promise<boolean> {
  const refreshed = (): number | undefined => statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
  const first = refreshed();
  if (await tryLock(STALE)) return true;
  for (let waited = 0; first !== undefined && refreshed() === first && waited <= 2 * STALE; waited += POLL) {
    // An earlier try could fall in the moment for which a holder removes its lock, to take it back.
    if (Date.now() - first > STALE && (await tryLock(STALE))) return true;
    await setTimeout(POLL);
  }
  return false;
}

// The library's timer does not keep a thread alive, and a port that is open does.
parentPort?.ref();
void acquire().then((isTaken) => parentPort?.postMessage(isTaken));
