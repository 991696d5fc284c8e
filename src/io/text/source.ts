import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import type { Source } from "../options.js";
import { ReadError } from "../problems.js";
import { gunzip } from "./gzip.js";

export type Chunk = Uint8Array | string;
export type Chunks = AsyncIterableIterator<Chunk>;

/** Large chunks are cut to this many bytes or characters, so that no batch holds up its caller. */
export const CHUNK_SIZE: number = 1 << 18;
const SIGNATURE_SIZE = 16;

/** Bytes that can be read in any order, as a `Blob`'s can. */
export interface Sliceable {
  readonly size: number;
  slice(start: number, end?: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

/** One file of a folder. */
export interface Part {
  /** From the folder on, with "/" between its steps. */
  readonly path: string;
  readonly file: Sliceable;
}

/** The Parquet files of a folder, which are one table. */
export class Folder {
  constructor(readonly parts: readonly Part[]) {}
}

function isSliceable(source: unknown): source is Sliceable {
  return typeof (source as Sliceable).size === "number" && typeof (source as Sliceable).slice === "function";
}

/** A source of any kind. It can be released even while a read is waiting. */
export class ByteSource {
  /** The whole input, if it can be read in any order. */
  whole: Sliceable | undefined;
  release: () => void;
  /** The share that has been read, where that is not the share of the chunks. */
  progress: (() => number) | undefined = undefined;
  private readonly size: number | undefined;
  private taken = 0;
  private readonly chunks: AsyncIterable<Chunk> | Iterable<Chunk>;

  constructor(source: Source | Chunk) {
    this.whole = isSliceable(source) ? source : undefined;
    this.size = this.whole?.size;
    const stream = source instanceof Blob ? source.stream() : source;
    if (typeof stream === "string" || stream instanceof Uint8Array) {
      this.chunks = [stream as Chunk];
      this.release = () => {};
    } else if ("getReader" in stream) {
      // Not every browser can iterate over a ReadableStream.
      const reader = stream.getReader();
      const next = (): Promise<IteratorResult<Chunk>> => reader.read() as Promise<IteratorResult<Chunk>>;
      this.chunks = { [Symbol.asyncIterator]: () => ({ next }) };
      this.release = () => void reader.cancel().catch(() => {});
    } else {
      this.chunks = stream;
      this.release = () => (stream as { destroy?(): void }).destroy?.();
    }
  }

  /** The share of the input that has been taken, if its size is known. */
  get share(): number | undefined {
    return this.progress?.() ?? (this.size ? Math.min(1, this.taken / this.size) : undefined);
  }

  /** The chunks, decompressed, and the first few of their bytes. */
  async open(): Promise<[signature: Uint8Array, chunks: Chunks]> {
    const input = this.pieces();
    const { release } = this;
    this.release = () => {
      release();
      input.return(undefined).catch(() => {});
    };
    const [signature, chunks] = await peek(input);
    if (signature[0] !== 0x1f || signature[1] !== 0x8b) return [signature, chunks];
    this.whole = undefined;
    return peek(gunzip(chunks as AsyncIterator<Uint8Array>));
  }

  private async *pieces(): AsyncGenerator<Chunk> {
    for await (const chunk of this.chunks) {
      for (let at = 0; at < chunk.length; at += CHUNK_SIZE) {
        const end = at + CHUNK_SIZE;
        const piece = typeof chunk === "string" ? chunk.slice(at, end) : chunk.subarray(at, end);
        this.taken += piece.length;
        yield piece;
      }
    }
  }
}

/** Looks no further than the first line's end, where a pipe may pause. */
async function peek(chunks: Chunks): Promise<[signature: Uint8Array, chunks: Chunks]> {
  const held: Chunk[] = [];
  const signature: number[] = [];
  while (signature.length < SIGNATURE_SIZE && !signature.includes(10) && !signature.includes(13)) {
    const { value, done } = await chunks.next();
    if (done) break;
    // A source may refill its buffer for the next chunk.
    held.push(typeof value !== "string" && value.length < SIGNATURE_SIZE ? Uint8Array.from(value) : value);
    if (typeof value === "string") break;
    signature.push(...value.subarray(0, SIGNATURE_SIZE));
  }
  async function* all(): Chunks {
    yield* held;
    yield* chunks;
  }
  return [Uint8Array.from(signature), all()];
}

const OTHER_ENCODINGS = phrase`${setting("encoding", "windows-1252")} or ${setting("encoding", "utf-16le")}`;

export function wrongEncoding(encoding: string, advice = OTHER_ENCODINGS): ReadError {
  return new ReadError("wrong-encoding", phrase`this is not ${encoding} text. Use ${advice}, or save it in UTF-8.`);
}

function decoderFor(encoding: string): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    const message = phrase`the encoding ${quote(encoding)} is unknown. Try ${OTHER_ENCODINGS}.`;
    throw new ReadError("unknown-encoding", message);
  }
}

/** The chunks in UTF-8. Bytes that are said to be UTF-8 pass as they are, and are checked where they become text. */
export async function* inUtf8(chunks: Chunks, encoding = "utf-8"): AsyncGenerator<Uint8Array> {
  const decoder = decoderFor(encoding);
  const encoder = new TextEncoder();
  const decode = (bytes?: Uint8Array): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw wrongEncoding(decoder.encoding, phrase`another ${setting("encoding")}`);
    }
  };
  let halfPair = "";
  for await (const chunk of chunks) {
    if (typeof chunk !== "string" && decoder.encoding === "utf-8") {
      yield chunk;
      continue;
    }
    const text = halfPair + (typeof chunk === "string" ? chunk : decode(chunk));
    halfPair = /[\uD800-\uDBFF]/.test(text.slice(-1)) ? text.slice(-1) : "";
    yield encoder.encode(text.slice(0, text.length - halfPair.length));
  }
  decode();
}
