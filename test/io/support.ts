import { openTable, type Source, type TableOptions } from "online-newton/stream";
import { worded } from "../../src/cli/wording.js";
import { printable } from "../../src/core/errors.js";

export function bytes(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** Reads a whole input with the target "y". A string is given as UTF-8 bytes. Messages name flags. */
export function read(input: string | Source, options: TableOptions = {}) {
  return readAll(input, options).catch((error) => {
    throw Object.assign(error, { message: printable(worded(error)) });
  });
}

async function readAll(input: string | Source, options: TableOptions) {
  const table = await openTable(typeof input === "string" ? [bytes(input)] : input, { target: "y", ...options });
  const rows: Record<string, number | string>[] = [];
  const labels = [];
  const lines = [];
  for await (const batch of table.batches()) {
    while (batch.next()) {
      rows.push(Object.fromEntries(batch.row.entries()));
      labels.push(batch.label);
      lines.push(batch.line);
    }
  }
  return { table, rows, labels, lines, schema: table.schema, notes: table.codedNotes.map(worded).join("\n") };
}

/** A file with the cells in column "x", and a target of alternating 0 and 1. */
export function columnFile(cells: readonly string[], delimiter = ","): string {
  const rows = cells.map((cell, index) => `${cell.includes(delimiter) ? `"${cell}"` : cell}${delimiter}${index % 2}\n`);
  return `x${delimiter}y\n${rows.join("")}`;
}

/** The values that the cells of one column are read as. */
export async function column(cells: readonly string[], options: TableOptions = {}, delimiter = ",") {
  return (await read(columnFile(cells, delimiter), options)).rows.map((row) => row.x);
}

/** A file with these labels as its target. */
export function targetFile(labels: readonly (string | number)[], name = "y"): string {
  return `x,${name}\n${labels.map((label, index) => `${index},${label}\n`).join("")}`;
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Cuts bytes into chunks whose sizes cycle through `sizes`. */
export function* chunked(data: Uint8Array, sizes: readonly number[]): Generator<Uint8Array> {
  for (let at = 0, turn = 0; at < data.length; turn++) {
    const size = sizes[turn % sizes.length];
    yield data.subarray(at, at + size);
    at += size;
  }
}

/** A source that repeats `chunk` after `start` for ever, and counts the characters taken from it. */
export function endless(start: string, chunk: string) {
  const source = {
    taken: 0,
    *[Symbol.iterator]() {
      for (let text = start; ; text = chunk) {
        source.taken += text.length;
        yield text;
      }
    },
  };
  return source;
}
