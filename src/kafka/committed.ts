import type { fetchV13, RecordsBatch } from "@platformatic/kafka";

/** A record of a topic. */
export interface Fetched {
  readonly offset: bigint;
  /** Milliseconds since 1970. */
  readonly time: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
}

// Bits of a batch's attributes.
const LOG_APPEND_TIME = 1 << 3;
const TRANSACTIONAL = 1 << 4;
const CONTROL = 1 << 5;

/** A marker's key is a version and then a type, of which 0 is abort. Compaction may leave its batch empty. */
function isAbortMarker(batch: RecordsBatch): boolean {
  return batch.records[0]?.key?.readInt16BE(2) === 0;
}

/**
 * The records of a fetch from offset `from` on, less those of aborted transactions, which a broker leaves to its
 * reader. The client's own filter will not do: it lets aborted records through when their marker comes in a later
 * fetch or a producer aborts twice, and it throws on a marker whose transaction began before the fetch.
 */
export function committedRecords(
  {
    records: batches = [],
    abortedTransactions,
  }: Pick<fetchV13.FetchResponsePartition, "records" | "abortedTransactions">,
  from: bigint,
): Fetched[] {
  const upcoming = [...abortedTransactions].sort((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint>();
  const kept: Fetched[] = [];
  for (const batch of batches) {
    const { attributes, producerId, firstOffset } = batch;
    const lastOffset = firstOffset + BigInt(batch.lastOffsetDelta);
    for (let next = upcoming.at(-1); next && next.firstOffset <= lastOffset; next = upcoming.at(-1)) {
      aborting.add(next.producerId);
      upcoming.pop();
    }
    if (attributes & CONTROL) {
      if (isAbortMarker(batch)) aborting.delete(producerId);
    } else if (!(attributes & TRANSACTIONAL && aborting.has(producerId))) {
      for (const { offsetDelta, timestampDelta, key, value } of batch.records) {
        const offset = firstOffset + BigInt(offsetDelta);
        const time = attributes & LOG_APPEND_TIME ? batch.maxTimestamp : batch.firstTimestamp + timestampDelta;
        if (offset >= from) kept.push({ offset, time: Number(time), key, value });
      }
    }
  }
  return kept;
}
