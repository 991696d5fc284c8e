import { fstatSync, writeFileSync } from "node:fs";
import { Writable } from "node:stream";
import { printable } from "../core/errors.js";
import type { Note, Phrase } from "../core/phrase.js";
import { plural } from "../core/words.js";
import type { Table } from "../io/table.js";
import { systemError } from "../node/files.js";
import { worded } from "./wording.js";

/**
 * Where standard output is a file, Node's stream takes a short write for a whole one, so a disk that fills during the
 * last write goes unnoticed. This one writes every byte or fails, for all that a command prints.
 */
export function checkWritesToFile(): void {
  if (!fstatSync(1).isFile()) return;
  const stream = new Writable({
    write(chunk: Buffer, _, done): void {
      try {
        writeFileSync(1, chunk);
        done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
  Object.defineProperty(process, "stdout", { value: stream });
}

/** Resolves once a result is written, or its reader has seen enough, as `head` has. */
export function printed(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(`${text}\n`, (error?: NodeJS.ErrnoException | null) =>
      error && error.code !== "EPIPE" ? reject(systemError("write", "standard output", error)) : resolve(),
    );
  });
}

/** Remarks go to standard error, so that standard output holds only results. */
export function remark(message: string | Phrase | Note | Error): void {
  process.stderr.write(`${printable(worded(message))}\n`);
}

/** Says what the reader inferred after its first `said` notes, and which rows it skipped. */
export function remarkOn({ codedNotes, skipped }: Pick<Table, "codedNotes" | "skipped">, said = 0): void {
  codedNotes.slice(said).forEach(remark);
  if (skipped.count === 0) return;
  remark(
    `Skipped ${plural(skipped.count, "bad row")}${skipped.count > skipped.messages.length ? ", among them" : ""}:`,
  );
  for (const error of skipped.errors) remark(["  ", ...error.phrase]);
}

/** Lines of columns: the first `textColumns` set to the left, and the rest to the right. */
export function aligned(rows: readonly (readonly string[])[], textColumns = 1): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0].map((_, i) => cells.reduce((widest, row) => Math.max(widest, row[i].length), 0));
  return cells.map((row) =>
    row
      .map((cell, i) => (i < textColumns ? cell.padEnd(widths[i]) : cell.padStart(widths[i])))
      .join("  ")
      .trimEnd(),
  );
}
