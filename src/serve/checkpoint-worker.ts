/** The entry of the thread that writes checkpoints. `checkpoint-thread.ts` is the other end. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Connection, isDatabaseError, type Statement, WRITING } from "./connection.js";

/** Null once it is ready, and after each checkpoint that it has written. */
export type Report = { readonly message: string; readonly code: string } | null;

const port = parentPort as MessagePort;
const connection = new Connection(workerData);
const send = (report: Report): void => port.postMessage(report);

connection.exec(WRITING);
port.on("message", (statements: readonly Statement[] | null) => {
  if (statements === null) {
    connection.close();
    port.close();
    return;
  }
  try {
    connection.apply(statements);
    send(null);
  } catch (error) {
    if (!isDatabaseError(error)) throw error;
    send({ message: error.message, code: error.code });
  }
});
send(null);
