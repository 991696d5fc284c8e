/** What only a file's whole target shows, found by reading the file once more. */
import { statSync } from "node:fs";
import { InputError } from "../core/errors.js";
import { looksLikeCounts } from "../io/infer/target.js";
import type { TableOptions } from "../io/options.js";
import type { Schema } from "../io/schema.js";
import type { TableLabel } from "../io/table.js";
import { LabelOrder } from "../table/label-order.js";
import { STANDARD } from "./files.js";
import { openTableFile, type ReadOptions } from "./reading.js";

/** Rare events have few different counts. */
const MOST_COUNTS = 1000;

export function canReread(path: string): boolean {
  if (path === STANDARD) return false;
  const stats = statSync(path);
  return stats.isFile() || stats.isDirectory();
}

/** Gives each label to `take` while that returns true. True if it came to the end, as it never does for a pipe. */
async function readLabels(
  path: string,
  options: TableOptions,
  take: (label: TableLabel) => boolean,
  signal?: AbortSignal,
): Promise<boolean> {
  if (!canReread(path)) return false;
  try {
    const { table } = await openTableFile(path, { ...options, onError: "skip" }, signal);
    for await (const batch of table.batches()) {
      while (batch.next()) if (batch.label !== undefined && !take(batch.label)) return false;
    }
    return true;
  } catch (error) {
    // The run itself meets the same fault, and says where.
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** Whether the rows stand class by class. Rows in any other order show it within the first few changes of class. */
export async function isSortedByClass(
  path: string,
  reading: ReadOptions,
  schema: Schema,
  signal?: AbortSignal,
): Promise<boolean> {
  if (schema.task !== "binary" && schema.task !== "multiclass") return false;
  const { task, positive, keep, drop, categorical, numeric, text, ...dialect } = reading;
  const columns = schema.columns.map(({ name }) => ({ name, type: "ignored" as const }));
  const order = new LabelOrder(false);
  const take = (label: TableLabel): boolean => {
    order.add(label);
    return order.hasFewRuns();
  };
  return (await readLabels(path, { ...dialect, schema: { ...schema, columns } }, take, signal)) && order.isSorted();
}

/** Whether the target counts rare events, which its first rows need not show. */
export async function holdsCounts(path: string, reading: ReadOptions, signal?: AbortSignal): Promise<boolean> {
  const counts = new Map<number, number>();
  const take = (label: TableLabel): boolean => {
    counts.set(label as number, (counts.get(label as number) ?? 0) + 1);
    return counts.size <= MOST_COUNTS;
  };
  const ended = await readLabels(path, { ...reading, task: "regression" }, take, signal);
  return ended && looksLikeCounts(reading.target ?? "", counts);
}
