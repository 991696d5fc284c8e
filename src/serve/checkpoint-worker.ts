/** The entry of the thread that writes checkpoints. `checkpoint-thread.ts` is the other end. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Connection, isDatabaseError, type Statement, WRITING } from "./connection.js";

/** Null once it is ready, and after each checkpoint that it has written. */
export type Report = { readonly message: string; readonly code: string } | null;

/** Enough for the main thread to end a commit's reads, and little to lose to a user's long query. */
const PATIENCE_MS = 100;

const port = parentPort as MessagePort;
const connection = new Connection(workerData);
const send = (report: Report): void => port.postMessage(report);

/** The main thread is nearly always reading, so SQLite's own attempts, which do not wait, would let the log grow for ever. */
function copyLog(): void {
  try {
    connection.copyLog("FULL", PATIENCE_MS);
  } catch (error) {
    // The checkpoint is safe in the log.
    if (!isDatabaseError(error)) throw error;
  }
}

connection.exec(`${WRITING} PRAGMA wal_autocheckpoint = 0`);
port.on("message", (statements: readonly Statement[] | null) => {
  if (statements === null) {
    connection.close();
    port.close();
    return;
  }
  try {
    connection.apply(statements);
    copyLog();
    send(null);
  } catch (error) {
    if (!isDatabaseError(error)) throw error;
    send({ message: error.message, code: error.code });
  }
});
send(null);
