import { InputError, printable } from "../core/errors.js";
import type { LogLine } from "../models/off-policy/index.js";
import type { DecisionRow } from "./archive.js";
import { Database, unstored } from "./database.js";
import { replay } from "./journal.js";
import { kindOf } from "./kinds.js";
import type { Settings } from "./settings.js";
import { ServiceState } from "./state.js";

/** A choice that a served bandit has learned, with its reward. `evaluatePolicy` takes a list of them. */
export interface ServedDecision extends LogLine {
  readonly key: string;
  readonly id: string;
  /** When it was learned, in milliseconds since 1970. */
  readonly time: number;
}

/** What has happened since the last checkpoint, which only the journal holds, and how many choices wait after that. */
function latest(database: Database, settings: Settings): [rows: DecisionRow[], waiting: number] {
  // Replaying needs every key's model in memory.
  if (!database.isBehind) {
    return [[], database.get<[number]>("SELECT coalesce(sum(waiting), 0) FROM ledgers")?.[0] ?? 0];
  }
  const state = new ServiceState(database, settings, kindOf(settings, database.meta("start")));
  replay(database, state);
  return [state.archive.decisions, state.processor.waiting];
}

function decisionOf([time, key, id, line]: DecisionRow): ServedDecision {
  return { ...JSON.parse(line), key: unstored(key), id: unstored(id), time };
}

/** @internal `readDecisions`. `heldBack` hears how many choices a default label keeps out of the log until their time. */
export function* readLog(folder: string, heldBack?: (count: number) => void): Generator<ServedDecision> {
  const database = Database.read(folder);
  try {
    const settings: Settings | null = JSON.parse(database.meta("settings") ?? "null");
    if (settings?.task !== "bandit") {
      throw new InputError(`${printable(folder)} is not the folder of a bandit.`, { code: "not-a-bandit" });
    }
    for (const row of database.scan<DecisionRow>("decisions", "time, key, id, line")) yield decisionOf(row);
    const [rows, waiting] = latest(database, settings);
    for (const row of rows) yield decisionOf(row);
    if (settings.defaultLabel !== undefined) heldBack?.(waiting);
  } finally {
    database.close();
  }
}

/** The log of a bandit's folder, oldest first. A server may be running on it, or have been killed. */
export function readDecisions(folder: string): Generator<ServedDecision> {
  return readLog(folder);
}
