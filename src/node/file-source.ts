import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { CHUNK_SIZE, type Sliceable } from "../io/text/source.js";
import { onFile } from "./files.js";

/** A regular file's bytes: in order through one reused buffer, or by slices, as Parquet needs them. */
export class FileSource implements AsyncIterable<Uint8Array>, Sliceable {
  private descriptor: number | undefined;

  constructor(
    private readonly path: string,
    readonly size: number,
    private readonly signal?: AbortSignal,
  ) {
    this.descriptor = onFile("read", path, () => openSync(path, "r"));
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    // A Buffer is searched by memchr, and a plain Uint8Array byte by byte.
    const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
    for (let position = 0; ; ) {
      const length = await this.read(buffer, position);
      if (length === 0) return;
      position += length;
      yield buffer.subarray(0, length);
    }
  }

  slice(start: number, end: number = this.size): { arrayBuffer(): Promise<ArrayBuffer> } {
    return {
      arrayBuffer: async () => {
        const bytes = new Uint8Array(Math.max(0, Math.min(end, this.size) - start));
        await this.read(bytes, start);
        return bytes.buffer;
      },
    };
  }

  destroy(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  /** Gives signals their turn, then reads on this thread: the pool's would wait for a core that the run keeps busy. */
  private async read(into: Uint8Array, position: number): Promise<number> {
    await setImmediate(undefined, { signal: this.signal });
    const { descriptor } = this;
    if (descriptor === undefined) return 0;
    return onFile("read", this.path, () => readSync(descriptor, into, 0, into.length, position));
  }
}
