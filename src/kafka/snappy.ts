import { type CompressionAlgorithmSpecification, compressionsAlgorithms } from "@platformatic/kafka";

const MAGIC: Buffer = Buffer.from("\x82SNAPPY\0", "latin1");
/** The magic, and two version numbers. */
const HEADER_BYTES = 16;

/**
 * Java's producer writes Snappy as a header and then blocks, each after its length, and the client fails on all but
 * one bare block. This teaches it the framing, and leaves what it could already read as it was.
 */
export function acceptFramedSnappy(): void {
  const snappy: CompressionAlgorithmSpecification = compressionsAlgorithms.snappy;
  const bare = snappy.decompressSync;
  snappy.decompressSync = (data) => {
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
