import { quote } from "../core/errors.js";
import type { Source } from "./options.js";
import { Problem } from "./problems.js";

type Chunk = Uint8Array | string;

/** Large chunks are cut to this many bytes or characters, so that no batch holds up its caller. */
const CHUNK_SIZE = 1 << 16;
const FED = Symbol();

/** A source's chunks, and a way to release it that works even while a read is waiting. */
export interface Chunks {
  chunks: AsyncIterable<Chunk> | Iterable<Chunk>;
  release(): void;
}

export function openSource(source: Source): Chunks {
  if (typeof source === "string" || source instanceof Uint8Array) {
    return { chunks: [source as Chunk], release() {} };
  }
  if (!("getReader" in source)) {
    return { chunks: source, release: () => (source as { destroy?(): void }).destroy?.() };
  }
  // Not every browser can iterate over a ReadableStream.
  const reader = source.getReader();
  const next = (): Promise<IteratorResult<Chunk>> => reader.read() as Promise<IteratorResult<Chunk>>;
  return {
    chunks: { [Symbol.asyncIterator]: () => ({ next }) },
    release: () => void reader.cancel().catch(() => {}),
  };
}

/** Small chunks, of which the first is long enough to show the gzip signature. */
async function* resize(chunks: Chunks["chunks"]): AsyncGenerator<Chunk> {
  let head: Uint8Array | undefined = new Uint8Array();
  for await (let chunk of chunks) {
    if (typeof chunk !== "string" && head !== undefined) {
      if (head.length > 0) chunk = Uint8Array.from([...head, ...chunk]);
      head = chunk.length < 2 ? Uint8Array.from(chunk) : undefined;
      if (head !== undefined) continue;
    }
    for (let at = 0; at < chunk.length; at += CHUNK_SIZE) {
      const end = at + CHUNK_SIZE;
      yield typeof chunk === "string" ? chunk.slice(at, end) : chunk.subarray(at, end);
    }
  }
  if (head !== undefined) yield head;
}

/**
 * Feeds the decompressor only while its output is awaited. A plain `pipeThrough` would not do:
 * Node queues thousands of chunks on both sides, so memory would grow with the file.
 */
async function* gunzip(first: Chunk, rest: AsyncIterator<Chunk>): AsyncGenerator<Chunk> {
  const stream = new DecompressionStream("gzip");
  const writer = stream.writable.getWriter();
  const reader = stream.readable.getReader();
  const damaged = (): never => {
    throw new Problem("the gzip data is damaged or cut short. Copy or compress the file again.");
  };
  let ended = false;
  const feed = async (input: IteratorResult<Chunk>): Promise<typeof FED> => {
    ended = input.done === true;
    await (ended ? writer.close() : writer.write(input.value)).catch(damaged);
    return FED;
  };
  let feeding = feed({ value: first });
  let reading = reader.read().catch(damaged);
  for (;;) {
    const result = await Promise.race([reading, feeding]);
    if (result === FED) {
      feeding = ended ? new Promise(() => {}) : rest.next().then(feed);
    } else if (result.done) {
      return;
    } else {
      yield result.value;
      reading = reader.read().catch(damaged);
    }
  }
}

async function* prepend(first: Chunk, rest: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
  yield first;
  yield* rest;
}

function decoderFor(encoding: string): (bytes?: Uint8Array) => string {
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new Problem(`--encoding ${quote(encoding)} is unknown. Try windows-1252 or utf-16le.`);
  }
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw new Problem(
        `this is not ${decoder.encoding} text. Pass --encoding, such as windows-1252 or utf-16le, or save it as CSV in UTF-8.`,
      );
    }
  };
}

/** The text of the chunks, decompressed and decoded, with "\n" for every kind of line end. */
export async function* readText(chunks: Chunks["chunks"], encoding = "utf-8"): AsyncGenerator<string> {
  const decode = decoderFor(encoding);
  const input = resize(chunks);
  try {
    const { value: first = "" } = await input.next();
    const zipped = first[0] === 0x1f && first[1] === 0x8b;
    let afterReturn = false;
    for await (const chunk of zipped ? gunzip(first, input) : prepend(first, input)) {
      let text = typeof chunk === "string" ? chunk : decode(chunk);
      if (text === "") continue;
      if (afterReturn && text.startsWith("\n")) text = text.slice(1);
      afterReturn = text.endsWith("\r");
      yield text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
    }
    decode();
  } finally {
    input.return(undefined).catch(() => {});
  }
}
