import { createReadStream, type ReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { InputError, quote } from "../core/errors.js";
import { phrase } from "../core/phrase.js";
import { openBlocks, openTable } from "../io/open.js";
import type { TableOptions } from "../io/options.js";
import { OpenTable, type Table } from "../io/table.js";
import { FileSource } from "./file-source.js";
import { inputSize, isFolder, STANDARD } from "./files.js";
import { openOnThread } from "./read-thread.js";
import { deservesThread } from "./reader-pool.js";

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

async function openRegularFile(path: string, size: number, given: TableOptions, signal?: AbortSignal): Promise<Table> {
  const { onSkip, ...options } = { ...given, name: path };
  const blocks = deservesThread(path, size) ? await openOnThread({ path, size, options }, signal) : undefined;
  return new OpenTable(blocks ?? (await openBlocks(new FileSource(path, size, signal), options)), {
    ...options,
    onSkip,
  });
}

export function nameOf(path: string): string {
  return path === STANDARD ? "standard input" : path;
}

export function streamOf(path: string, signal?: AbortSignal): ReadStream | typeof process.stdin {
  const stream = path === STANDARD ? process.stdin : createReadStream(path);
  return signal ? addAbortSignal(signal, stream) : stream;
}

/** Opens a file, a folder of Parquet, or standard input for "-", as a table. An abort ends the reading with an error. */
export async function openTableFile(path: string, options: TableOptions, signal?: AbortSignal): Promise<OpenedTable> {
  if (isFolder(path)) {
    const named = { ...options, name: path };
    const { openFolder } = await import("./folder-source.js");
    const table = new OpenTable(await openBlocks(openFolder(path, signal), named), named);
    return { table, share: () => table.share };
  }
  const size = inputSize(path);
  if (path !== STANDARD && size !== undefined) {
    const table = await openRegularFile(path, size, options, signal);
    return { table, share: () => table.share };
  }
  const stream = streamOf(path, signal);
  const table = await openTable(stream, { ...options, name: nameOf(path), live: size === undefined });
  return { table, share: () => (size ? stream.bytesRead / size : undefined) };
}

export function nothingLearned({ schema, skipped }: Table): InputError {
  const first = skipped.count > 0 ? phrase` The first of ${skipped.count} bad rows: ${skipped.errors[0].phrase}` : "";
  const message = phrase`There is nothing to learn: no good row has a value for the target ${quote(schema.target)}.${first}`;
  return new InputError(message, { code: "nothing-to-learn" });
}
