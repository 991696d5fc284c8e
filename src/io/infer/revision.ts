/** How later rows may overrule what was inferred from the first. */
import { type InputError, quote } from "../../core/errors.js";
import { classKey } from "../cells/labels.js";
import { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { orNothing, type Reopen } from "../reopen.js";
import { type Column, narrowed, type Schema, type Task } from "../schema.js";
import type { Table } from "../table.js";
import { inferTarget, looksLikeCounts } from "./target.js";

/** Past so many different values, a target's kind is plain. */
const MOST_VALUES = 1000;
/** The task is inferred from about so many cells, in the shares of the whole target. */
const SAMPLE_CELLS = 10_000;
/** A third value in fewer rows than this is likelier a slip than a class. */
const LEAST_CLASS_ROWS = 3;

/**
 * The task that the whole target shows, if `error` comes of its first rows having been taken for binary. `schema` is
 * what was inferred from them, with these `options`.
 */
export async function revisedTask(
  error: InputError,
  { positive, negative, ...schema }: Schema,
  options: TableOptions,
  reopen: Reopen,
): Promise<Task | undefined> {
  if (error.code !== "third-class" || (options.task ?? options.positive) !== undefined) return undefined;
  const counts = await reopen(narrowed({ ...schema, task: "multiclass" }, []))
    .then(countLabels)
    .catch(orNothing);
  return counts && taskOf(schema.target as string, counts, options);
}

async function countLabels(table: Table): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for await (const batch of table.batches()) {
    while (counts.size <= MOST_VALUES && batch.next()) {
      if (typeof batch.label === "string") counts.set(batch.label, (counts.get(batch.label) ?? 0) + 1);
    }
    if (counts.size > MOST_VALUES) break;
  }
  return counts;
}

function taskOf(name: string, counts: ReadonlyMap<string, number>, options: TableOptions): Task | undefined {
  if (looksLikeCounts(name, new Map([...counts].map(([cell, count]) => [Number(cell), count])))) return "regression";
  const byClass = new Map<string, number>();
  for (const [cell, count] of counts) byClass.set(classKey(cell), (byClass.get(classKey(cell)) ?? 0) + count);
  const [first = 0, second = 0, ...rest] = [...byClass.values()].sort((a, b) => b - a);
  const others = rest.reduce((sum, count) => sum + count, 0);
  if (others < LEAST_CLASS_ROWS) return undefined;
  const share = Math.min(1, SAMPLE_CELLS / (first + second + others));
  const cells = [...counts].flatMap(([cell, count]) => Array<string>(Math.ceil(share * count)).fill(cell));
  const { task } = inferTarget(name, cells, options, new Notes());
  return task === "binary" ? undefined : task;
}

function kindOf({ type, unit, dateOrder, words }: Column): string {
  return [type, unit, dateOrder, words].join();
}

/** What a schema from more rows reads in another way than the one in use, in words for a note. */
export function misread(used: Schema, better: Schema): string | undefined {
  if (used.task !== better.task || used.positive !== better.positive) return "the target";
  const kinds = new Map(used.columns.map((column) => [column.name, kindOf(column)]));
  const column = better.columns.find((own) => (kinds.get(own.name) ?? kindOf(own)) !== kindOf(own));
  return column && quote(column.name);
}
