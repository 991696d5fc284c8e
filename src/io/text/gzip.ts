import { ReadError } from "../problems.js";

const FED = Symbol();
const OUTPUT_SIZE = 1 << 18;

interface Inflater {
  write(bytes: Uint8Array): Promise<unknown>;
  end(): Promise<unknown>;
  read(): Promise<{ done?: boolean; value?: Uint8Array }>;
  /** What to do about data that it refuses. */
  readonly refusal: string;
}

/** A gzip file may have several members (RFC 1952). zlib reads them all, and `DecompressionStream` need not. */
function newInflater(): Inflater {
  const zlib = globalThis.process?.getBuiltinModule?.("node:zlib");
  if (zlib !== undefined) {
    const stream = zlib.createGunzip({ chunkSize: OUTPUT_SIZE });
    const output = stream[Symbol.asyncIterator]();
    return {
      write: (bytes) => new Promise((resolve) => stream.write(bytes, resolve)),
      end: async () => stream.end(),
      read: () => output.next(),
      refusal: "the gzip data is damaged or cut short. Copy or compress the file again.",
    };
  }
  const stream = new DecompressionStream("gzip");
  const writer = stream.writable.getWriter();
  const reader = stream.readable.getReader();
  return {
    write: (bytes) => writer.write(bytes as Uint8Array<ArrayBuffer>),
    end: () => writer.close(),
    read: () => reader.read(),
    refusal: "the gzip data is damaged, cut short, or in several parts, which a browser does not read. Unpack it.",
  };
}

/**
 * Feeds the decompressor only while its output is awaited. A plain `pipeThrough` would not do:
 * Node queues thousands of chunks on both sides, so memory would grow with the file.
 */
export async function* gunzip(input: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  const inflater = newInflater();
  const damaged = (): never => {
    throw new ReadError("damaged-gzip", inflater.refusal);
  };
  let ended = false;
  const feed = async ({ done, value }: IteratorResult<Uint8Array>): Promise<typeof FED> => {
    ended = done === true;
    await (ended ? inflater.end() : inflater.write(value)).catch(damaged);
    return FED;
  };
  let feeding: Promise<typeof FED> | undefined = input.next().then(feed);
  let reading = inflater.read().catch(damaged);
  for (;;) {
    const result: typeof FED | Awaited<typeof reading> = await (feeding ? Promise.race([reading, feeding]) : reading);
    if (result === FED) {
      feeding = ended ? undefined : input.next().then(feed);
    } else if (result.done) {
      return;
    } else {
      yield result.value as Uint8Array;
      reading = inflater.read().catch(damaged);
    }
  }
}
