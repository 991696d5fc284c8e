import type { fetchV13, RecordsBatch } from "@platformatic/kafka";
import type { Fetched } from "./records.js";

export type Answer = fetchV13.FetchResponsePartition;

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
 * reader.
 */
export function committedRecords(
  { records: batches, abortedTransactions }: Pick<Answer, "records" | "abortedTransactions">,
  from: bigint,
): Fetched[] {
  // For an empty list, 1.x gives an array or nothing, and 2.x may give null.
  const upcoming = (abortedTransactions ?? []).toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint>();
  const kept: Fetched[] = [];
  for (const batch of batches ?? []) {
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
