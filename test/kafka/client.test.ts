/** What needs no broker: doing without the client, and what the worker mends in it. */
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { compressionsAlgorithms, Writer } from "@platformatic/kafka";
import { readState } from "online-newton/kafka";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json";
import { committedRecords } from "../../src/kafka/client/committed.js";
import { checkAccess } from "../../src/kafka/client/options.js";
import { REQUESTS } from "../../src/kafka/client/requests.js";
import { fetchApi } from "../../src/kafka/client/snappy.js";
import { MAJORS, runScript } from "./clients.js";
import { FRAMED_SNAPPY } from "./snappy-sample.js";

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

test("only src/kafka/client imports the client", () => {
  const files = readdirSync("src", { recursive: true }).filter((file) => file.endsWith(".ts"));
  const users = files.filter((file) => readFileSync(join("src", file), "utf8").includes('from "@platformatic/kafka"'));
  expect(new Set(users.map((file) => join(file, "..")))).toEqual(new Set([join("kafka", "client")]));
});

test.each(MAJORS)("%i.x of the client has the flaws that are worked around", async (major) => {
  const expected = {
    cannotReadJavasSnappy: major === 1,
    throwsOnADepartedBroker: major === 1,
    takesSilenceForARefusedLogin: true,
  };
  expect(await runScript(major, "flaws.ts", expected)).toEqual(expected);
});

test("Snappy is read both as Java frames it and bare, and the client's codec is left as it was", () => {
  const { snappy } = compressionsAlgorithms;
  const own = snappy.decompressSync;
  const { bytes, text } = FRAMED_SNAPPY;
  const parseResponse = () =>
    [bytes, snappy.compressSync(Buffer.from(text))].map((data) => snappy.decompressSync(data));
  let parsed = [];
  const send = (_key, _version, _request, parse) => {
    parsed = parse();
  };
  fetchApi({ api: REQUESTS.fetchByName, parseResponse })({ send });
  expect(parsed.map(String)).toEqual([text, text]);
  expect(snappy.decompressSync).toBe(own);
  expect(() => own(bytes)).toThrow();
});

test("an address is a name or an IP address, with a port", () => {
  expect(checkAccess({ brokers: ["kafka-1.example:9092", "[::1]:19092"] }).seeds).toEqual([
    { host: "kafka-1.example", port: 9092 },
    { host: "::1", port: 19092 },
  ]);
  for (const broker of ["::1:9092", "[::1]", "[name]:1", "name", "name:70000", "kafka://name:1", 9092]) {
    expect(() => checkAccess({ brokers: [broker] }), broker).toThrow(/^brokers must list .*\[address\]:port for IPv6/);
  }
  expect(() => checkAccess({})).toThrow("brokers must list");
});

/** A server that gives every request the same answer, or hangs up. */
async function answering(body) {
  const server = createServer((socket) => {
    socket.on("error", () => {});
    socket.on("data", (request) => {
      if (body === undefined) return socket.end();
      socket.write(Writer.create().appendInt32(request.readInt32BE(8)).append(body).prependLength().buffer);
    });
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  return [`127.0.0.1:${server.address().port}`];
}

/** ApiVersions v3, of a broker that takes these versions of FindCoordinator. */
function versions(min, max) {
  const range = (writer, { key }) =>
    writer
      .appendInt16(key)
      .appendInt16(key === 10 ? min : 0)
      .appendInt16(key === 10 ? max : 20);
  return Writer.create().appendInt16(0).appendArray(Object.values(REQUESTS), range).appendInt32(0).appendInt8(0).buffer;
}

test.each([
  ["as old as 2.8", versions(0, 3), /FindCoordinator v4. online-newton needs Kafka 3.0 or later/],
  ["older than 2.4", Buffer.of(0, 35, 0, 0, 0, 1, 0, 18, 0, 0, 0, 2), /needs Kafka 3.0 or later/],
  ["that has dropped a version", versions(5, 9), /FindCoordinator v4. Upgrade online-newton/],
])("a broker %s is refused, with the remedy", async (_name, body, message) => {
  const refusal = { code: "kafka-unsupported", message: expect.stringMatching(message) };
  await expect(readState({ brokers: await answering(body), state: "state" })).rejects.toMatchObject(refusal);
});

test("a broker that hangs up in the middle of a login has not refused it", async () => {
  const options = { brokers: await answering(), sasl: { mechanism: "PLAIN", username: "a", password: "b" } };
  await expect(readState({ ...options, state: "state" })).rejects.toMatchObject({ code: "kafka-unavailable" });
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
