import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { InputError, printable } from "../core/errors.js";
import { onFile, STANDARD } from "./files.js";

/** Collects lines, and writes them to a file or standard output a batch at a time. */
export class Sink {
  /** The bytes in the file. */
  bytes: number;
  private text = "";
  private readonly descriptor: number | undefined;

  /** Opens `path`, keeping its first `keep` bytes: those that an interrupted run had written by its last save. */
  constructor(
    private readonly path: string,
    keep = 0,
  ) {
    this.bytes = keep;
    this.descriptor = path === STANDARD ? undefined : onFile("write", path, () => openSync(path, keep ? "a" : "w"));
    if (this.descriptor === undefined || keep === 0 || !fstatSync(this.descriptor).isFile()) return;
    if (fstatSync(this.descriptor).size < keep) {
      this.close();
      throw new InputError(
        `${printable(path)} lacks the interrupted run's predictions. Give that run's file, or leave out --predictions.`,
      );
    }
    ftruncateSync(this.descriptor, keep);
  }

  add(text: string): void {
    this.text += text;
  }

  /** Writes what was collected, and waits for a slow reader, so that memory stays constant. */
  async flush(): Promise<void> {
    const { text, descriptor } = this;
    if (text === "") return;
    this.text = "";
    this.bytes += Buffer.byteLength(text);
    if (descriptor !== undefined) return onFile("write", this.path, () => writeFileSync(descriptor, text));
    await new Promise<void>((resolve, reject) =>
      process.stdout.write(text, (error) => (error ? reject(error) : resolve())),
    );
  }

  /** Makes sure that a model saved after this never counts on lines that a power cut has lost. */
  async persist(): Promise<void> {
    await this.flush();
    if (this.descriptor !== undefined && fstatSync(this.descriptor).isFile()) fsyncSync(this.descriptor);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }
}
