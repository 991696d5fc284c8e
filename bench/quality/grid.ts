/** A CSV as cells of text, for the cases that learn an altered copy of it. */
import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { temporary } from "../speed/temporary.js";
import type { Dataset } from "./datasets.js";

export interface Grid {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export const MISSING: RegExp = /^(NA|\?|)$/;

const path: string = temporary("altered.csv");

export function readGrid(dataset: Dataset): Grid {
  const text = gunzipSync(readFileSync(dataset.path)).toString();
  const [header, ...rows] = parse(text, { skipEmptyLines: true });
  return { header, rows };
}

/** The rows that have a target, and its column. */
export function withTargets(dataset: Dataset): Grid & { column: number } {
  const { header, rows } = readGrid(dataset);
  const column = header.indexOf(dataset.target as string);
  return { header, column, rows: rows.filter((cells) => !MISSING.test(cells[column])) };
}

/** The dataset with these cells in place of its own. It lasts until the next call. */
export function altered(dataset: Dataset, { header, rows }: Grid): Dataset {
  const quoted = (cell: string): string => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  writeFileSync(path, [header, ...rows].map((cells) => `${cells.map(quoted)}\n`).join(""));
  return { ...dataset, path };
}
