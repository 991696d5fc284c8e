import { closeSync, fstatSync, fsyncSync, openSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import type { Writable } from "node:stream";
import { InputError, printable } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { onFile, STANDARD, systemError } from "./files.js";

/** How long a reader may take over a batch once the run is told to stop, in milliseconds. */
const PATIENCE = 1000;

/** Opens a file for writing after its first `keep` bytes. */
function openAfter(path: string, keep: number): number {
  if (keep === 0) return openSync(path, "w");
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined || (stats.isFile() && stats.size < keep)) {
    const remedy = phrase`Give that run's file, or leave out ${setting("predictions")}.`;
    throw new InputError(phrase`${printable(path)} lacks the interrupted run's predictions. ${remedy}`, {
      code: "predictions-lacking",
      place: { file: path },
    });
  }
  // By name, because Windows cannot truncate a file that was opened to append.
  if (stats.isFile()) truncateSync(path, keep);
  return openSync(path, "a");
}

/** Collects lines, and writes them to a file, a pipe or standard output a batch at a time. */
export class Sink {
  /** The bytes that the file should hold. After a failure it holds fewer, so that a resumed run finds out. */
  bytes: number;
  /** Whether a write has failed, or was given up. Later lines are then dropped, so that the run can still save. */
  failed = false;
  private readonly pieces: (string | Uint8Array)[] = [];
  /** A descriptor, or a stream for a pipe: a plain write to a full pipe would keep signals from being heard. */
  private readonly target: number | Writable;

  /**
   * Opens `path`, keeping its first `keep` bytes: those that an interrupted run had written by its last save.
   * Once `signal` aborts, a reader that stalls is no longer waited for.
   */
  constructor(
    private readonly path: string,
    keep = 0,
    private readonly signal?: AbortSignal,
  ) {
    this.bytes = keep;
    if (path === STANDARD) {
      // Node's own stream for a file takes a short write, as on a disk that fills, for a whole one.
      this.target = fstatSync(1).isFile() ? 1 : process.stdout;
      return;
    }
    const fd = onFile("write", path, () => openAfter(path, keep));
    // A stream's failure also reaches the callback of the write.
    this.target = fstatSync(fd).isFIFO() ? new Socket({ fd, readable: false }).on("error", () => {}) : fd;
  }

  /** Bytes are not copied, so they must stay as they are until `flush` has ended. */
  add(piece: string | Uint8Array): void {
    const { pieces } = this;
    const last = pieces.length - 1;
    if (typeof piece === "string" && typeof pieces[last] === "string") pieces[last] += piece;
    else if (piece.length > 0) pieces.push(piece);
  }

  /** Writes what was collected, and waits for a slow reader, so that memory stays constant. */
  async flush(): Promise<void> {
    const { target } = this;
    const pieces = this.pieces.splice(0);
    for (const piece of pieces) this.bytes += Buffer.byteLength(piece);
    for (const piece of pieces) {
      await this.attempt(() => (typeof target === "number" ? writeFileSync(target, piece) : this.send(target, piece)));
    }
  }

  /** Makes sure that a model saved after this never counts on lines that a power cut has lost. */
  async persist(): Promise<void> {
    await this.flush();
    const { target } = this;
    if (typeof target === "number" && fstatSync(target).isFile()) await this.attempt(() => fsyncSync(target));
  }

  close(): void {
    if (this.path === STANDARD) return;
    if (typeof this.target === "number") closeSync(this.target);
    else this.target.destroy();
  }

  private async attempt(write: () => unknown): Promise<void> {
    if (this.failed) return;
    try {
      await write();
    } catch (error) {
      this.failed = true;
      if (this.path !== STANDARD) throw systemError("write", this.path, error);
      // A reader that has had enough, as `head` does, is no fault to report.
      throw (error as NodeJS.ErrnoException).code === "EPIPE" ? error : systemError("write", "standard output", error);
    }
  }

  private send(stream: Writable, piece: string | Uint8Array): Promise<void> {
    const { signal } = this;
    let timer: NodeJS.Timeout | undefined;
    return new Promise<void>((resolve, reject) => {
      const countDown = (): void => {
        timer = setTimeout(() => {
          this.failed = true;
          resolve();
        }, PATIENCE);
      };
      if (signal?.aborted) countDown();
      else signal?.addEventListener("abort", countDown);
      stream.write(piece, (error) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", countDown);
        if (error) reject(error);
        else resolve();
      });
    });
  }
}
