/** What needs no broker: doing without the client, and what the worker mends in it. */
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { compressionsAlgorithms } from "@platformatic/kafka";
import "online-newton/kafka";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json";
import { committedRecords } from "../../src/kafka/committed.js";

test("without the client, learn works and kafka says what to install", () => {
  const cwd = mkdtempSync(join(tmpdir(), "no-client-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const name of ["dist", "package.json"]) cpSync(name, join(cwd, name), { recursive: true });
  mkdirSync(join(cwd, "node_modules"));
  for (const name in manifest.dependencies) symlinkSync(resolve("node_modules", name), join(cwd, "node_modules", name));
  const run = (...words) => spawnSync(process.execPath, ["dist/cli/main.js", ...words], { cwd, encoding: "utf8" });

  expect(run("learn", resolve("data/phishing.csv"), "--target", "is_phishing").status).toBe(0);
  const kafka = run(..."kafka --brokers unused --input a --output b --group c --task binary".split(" "));
  expect([kafka.status, kafka.stderr]).toEqual([1, expect.stringContaining("npm install @platformatic/kafka@1")]);
});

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
