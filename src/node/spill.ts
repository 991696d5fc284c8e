import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Spill } from "../table/deck.js";
import { onFile } from "./files.js";

/** A temporary file, made when it is first needed. It loses its name at once, so a killed run leaves nothing behind. */
export class SpillFile implements Spill {
  private readonly path = join(tmpdir(), `online-newton-${randomUUID()}`);
  private descriptor: number | undefined = undefined;

  append(bytes: Uint8Array): void {
    onFile("write", this.path, () => {
      if (this.descriptor === undefined) {
        this.descriptor = openSync(this.path, "wx+", 0o600);
        unlinkSync(this.path);
      }
      writeFileSync(this.descriptor, bytes);
    });
  }

  read(bytes: Uint8Array, offset: number): void {
    onFile("read", this.path, () => readSync(this.descriptor as number, bytes, 0, bytes.length, offset));
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
