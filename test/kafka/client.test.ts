/** What the worker mends in its client, on input that needs no broker. */
import { compressionsAlgorithms } from "@platformatic/kafka";
import "online-newton/kafka";
import { expect, test } from "vitest";
import { committedRecords } from "../../src/kafka/committed.js";

test("Snappy is read both as Java frames it and bare", () => {
  const { compressSync, decompressSync } = compressionsAlgorithms.snappy;
  const text = `${"a".repeat(1024)}tail`;
  // Written by snappy-java's SnappyOutputStream, in blocks of 1,024 bytes.
  const framed =
    "glNOQVBQWQAAAAABAAAAAQAAADSACABh/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA/gEA+gEAAAAABgQMdGFpbA==";
  expect(String(decompressSync(Buffer.from(framed, "base64")))).toBe(text);
  expect(String(decompressSync(compressSync(Buffer.from(text))))).toBe(text);
});

const batch = (firstOffset, attributes, records) => ({
  ...{ firstOffset, attributes, records },
  ...{ producerId: 1n, lastOffsetDelta: 0, firstTimestamp: 100n, maxTimestamp: 900n },
});
const record = { offsetDelta: 0, timestampDelta: 5n, key: null, value: null };

test("a record's time is the broker's where the topic stamps its records", () => {
  const records = [batch(0n, 0, [record]), batch(1n, 0b1000, [record])];
  expect(committedRecords({ records, abortedTransactions: [] }, 0n).map(({ time }) => time)).toEqual([105, 900]);
});

test("a marker that compaction has emptied is passed over", () => {
  const records = [batch(0n, 0b110000, []), batch(1n, 0b10000, [record]), batch(2n, 0b10000, [record])];
  const kept = committedRecords({ records, abortedTransactions: [{ producerId: 1n, firstOffset: 2n }] }, 0n);
  expect(kept.map(({ offset }) => offset)).toEqual([1n]);
});
