/**
 * Java's producer writes Snappy as a header and then blocks, each after its length, and 1.x of the client reads only
 * one bare block. It takes no codec as an option, so ours stands in while one of our own answers is parsed. Parsing
 * is synchronous, so no other user of the client ever meets it.
 */
import { compressionsAlgorithms, createAPI, type fetchV13 } from "@platformatic/kafka";

type Decompress = (typeof compressionsAlgorithms)["snappy"]["decompressSync"];

const MAGIC: Buffer = Buffer.from("\x82SNAPPY\0", "latin1");
/** The magic, and two version numbers. */
const HEADER_BYTES = 16;

function framed(bare: Decompress): Decompress {
  return (data) => {
    if (!Buffer.isBuffer(data) || !MAGIC.equals(data.subarray(0, MAGIC.length))) return bare(data);
    const blocks: Buffer[] = [];
    for (let at = HEADER_BYTES; at < data.length; ) {
      const end = at + 4 + data.readUInt32BE(at);
      blocks.push(bare(data.subarray(at + 4, end)));
      at = end;
    }
    return Buffer.concat(blocks);
  };
}

function readsFrames(): boolean {
  const { compressSync, decompressSync } = compressionsAlgorithms.snappy;
  const block = compressSync(Buffer.from("x"));
  try {
    const frame = Buffer.concat([MAGIC, Buffer.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, block.length), block]);
    return String(decompressSync(frame)) === "x";
  } catch {
    return false;
  }
}

/** A version of Fetch that reads Java's Snappy. It is the client's own where that does. */
export function fetchApi({ api, createRequest, parseResponse }: typeof fetchV13): typeof api {
  if (readsFrames()) return api;
  const snappy: { decompressSync: Decompress } = compressionsAlgorithms.snappy;
  return createAPI(api.key, api.version, createRequest, (...answer) => {
    const bare = snappy.decompressSync;
    snappy.decompressSync = framed(bare);
    try {
      return parseResponse(...answer);
    } finally {
      snappy.decompressSync = bare;
    }
  });
}
