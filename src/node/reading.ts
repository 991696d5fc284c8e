import type { ReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { openTable } from "../io/open.js";
import type { TableOptions } from "../io/options.js";
import type { Table } from "../io/table.js";
import { openFile } from "./files.js";

/** How far a run has come. */
export interface Progress {
  /** The rows that this run has taken. */
  readonly rows: number;
  /** The share of the input that has been read, unless it is a pipe. */
  readonly share: number | undefined;
}

/** The options of `openTable` that are the caller's to give. */
export type ReadOptions = Omit<
  TableOptions,
  "name" | "schema" | "numbersOnly" | "live" | "onSkip" | "track" | "resume"
>;

export interface OpenedTable {
  readonly table: Table;
  share(): number | undefined;
}

/** Opens a file, or standard input for "-", as a table. An abort ends the reading with an error. */
export async function openTableFile(path: string, options: TableOptions, signal?: AbortSignal): Promise<OpenedTable> {
  const { name, stream, size } = openFile(path);
  if (signal) addAbortSignal(signal, stream);
  try {
    const table = await openTable(stream, { ...options, name, live: size === undefined });
    return { table, share: () => (size ? (stream as ReadStream).bytesRead / size : undefined) };
  } catch (error) {
    stream.destroy();
    throw error;
  }
}
