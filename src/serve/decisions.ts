import { InputError, printable } from "../core/errors.js";
import type { LogLine } from "../models/off-policy/index.js";
import { Database, unstored } from "./database.js";

/** A choice that a served bandit has learned, with its reward. `evaluatePolicy` takes a list of them. */
export interface ServedDecision extends LogLine {
  readonly key: string;
  readonly id: string;
  /** When it was learned, in milliseconds since 1970. */
  readonly time: number;
}

/** The log of a bandit's folder, oldest first. A server may be running on it. */
export function* readDecisions(folder: string): Generator<ServedDecision> {
  const database = Database.read(folder);
  try {
    if (JSON.parse(database.meta("settings") ?? "{}").task !== "bandit") {
      throw new InputError(`${printable(folder)} is not the folder of a bandit.`, { code: "not-a-bandit" });
    }
    // One snapshot, so that reading ends even while the server adds lines faster.
    database.exec("BEGIN");
    try {
      for (const [time, key, id, line] of database.scan<[number, string, string, string]>(
        "decisions",
        "time, key, id, line",
      )) {
        yield { ...JSON.parse(line), key: unstored(key), id: unstored(id), time };
      }
    } finally {
      database.exec("COMMIT");
    }
  } finally {
    database.close();
  }
}
