import { Producer } from "@platformatic/kafka";
import { save } from "online-newton";
import { runWorker } from "online-newton/kafka";
import { describe, expect, test, vi } from "vitest";
import { until } from "../../bench/kafka/application.js";
import { KafkaError } from "../../src/kafka/client/failures.js";
import { Group } from "../../src/kafka/client/group.js";
import { Reader } from "../../src/kafka/client/reader.js";
import { Writer } from "../../src/kafka/client/writer.js";
import { Partition } from "../../src/kafka/partition.js";
import { settle } from "../../src/kafka/settings.js";
import { prepareTopics } from "../../src/kafka/topics.js";
import { application, lesson, optionsFor, regressorAfter, stateOf, texts, useBroker, work } from "./one-broker.js";

useBroker();

describe("transactions", () => {
  const { commit } = Writer.prototype;
  test.each([
    ["before", async () => {}],
    ["after", (writer, ...given) => commit.apply(writer, given)],
  ])("a connection lost just %s a commit costs no restore, and the event is learned once", async (when, act) => {
    await application.create(`${when}-in`);
    await work(when, [lesson("a", 1)]);
    const spy = vi.spyOn(Writer.prototype, "commit").mockImplementationOnce(async function (...given) {
      await application.send(`${when}-in`, [lesson("a", 3)]);
      await act(this, ...given);
      throw new KafkaError("Connection closed");
    });
    const log = await work(when, [lesson("a", 2)]);
    spy.mockRestore();
    expect(log.match(/restored|resumed at offset \d/g)).toEqual([
      "restored",
      `resumed at offset ${when === "after" ? 2 : 1}`,
    ]);
    expect(await texts(`${when}-out`)).toHaveLength(3);
    expect(save((await stateOf(when)).models.get("a"))).toBe(regressorAfter(1, 2, 3));
  });

  test("a worker whose partition moved on without it restores, and does not trust its memory", async () => {
    await application.create("behind-in");
    const stop = new AbortController();
    const log = [];
    const spy = vi.spyOn(Writer.prototype, "commit").mockImplementationOnce(async function (batch, claim) {
      // Another worker, in this one's name, gets two events further.
      const other = new Partition(cluster, settings, topics, undefined, 0, claim.member);
      const run = other.run();
      await application.send("behind-in", [lesson("a", 2), lesson("a", 3)]);
      await application.caughtUp("behind", "behind-in").finally(() => other.release());
      await run;
      await application.send("behind-in", [lesson("a", 4)]);
      return commit.call(this, batch, claim);
    });
    const { cluster } = application;
    const settings = settle(optionsFor("behind"));
    const topics = await prepareTopics(cluster, settings);
    await application.send("behind-in", [lesson("a", 1)]);
    const worker = runWorker({ ...optionsFor("behind"), signal: stop.signal, log: (line) => log.push(line) });
    await until("all is answered", async () => (await stateOf("behind")).counts.events === 4).finally(() =>
      stop.abort(),
    );
    await worker;
    spy.mockRestore();
    expect(log.join("\n")).toMatch(/PRODUCER_FENCED.*\n.*restored 1 models, at offset 3/);
    expect(await texts("behind-out")).toHaveLength(4);
    expect(save((await stateOf("behind")).models.get("a"))).toBe(regressorAfter(1, 2, 3, 4));
  });

  test("a leader that shows an early end of the state cannot make an event count twice", async () => {
    await application.create("stale-in");
    await work("stale", [lesson("a", 1)]);
    const [early] = await application.ends("stale-state");
    await work("stale", [lesson("a", 2)]);
    const { readToEnd } = Reader.prototype;
    const spy = vi.spyOn(Reader.prototype, "readToEnd").mockImplementationOnce(async function (topic, from, take) {
      await readToEnd.call(this, topic, from, (records) => take(records.filter(({ offset }) => offset < early)));
      return early;
    });
    const log = await work("stale", [lesson("a", 3)]);
    spy.mockRestore();
    expect(log).toMatch(/restored 1 models, at offset 1.\n.*but ended at.*\n.*restored 1 models, at offset 2/);
    expect(await texts("stale-out")).toHaveLength(3);
    expect(save((await stateOf("stale")).models.get("a"))).toBe(regressorAfter(1, 2, 3));
  });

  test("aborted records are never read, wherever a fetch begins or ends", async () => {
    await application.create("aborts");
    const producers = ["p", "q"].map(
      (id) => new Producer({ ...application.options, idempotent: true, transactionalId: id }),
    );
    const write = (transaction, key, size = 1) =>
      transaction.send({ messages: [{ topic: "aborts", key: Buffer.from(key), value: Buffer.alloc(size) }] });
    const around = await producers[1].beginTransaction();
    await write(around, "kept-0");
    // One producer aborts twice within a fetch, and then once with more than a fetch holds.
    const script = [["lost-1"], ["kept-2"], ["lost-3"], ["kept-4"], ["lost-5", 6], ["kept-6"]];
    for (const [key, megabytes = 0] of script) {
      const transaction = await producers[0].beginTransaction();
      await write(transaction, key);
      for (let i = 0; i < megabytes; i++) await write(transaction, key, 1_000_000);
      await (key.startsWith("kept") ? transaction.commit() : transaction.abort());
    }
    await around.commit();
    await Promise.all(producers.map((producer) => producer.close()));
    const all = await application.read("aborts");
    expect(all.map(({ key }) => String(key))).toEqual(["kept-0", "kept-2", "kept-4", "kept-6"]);

    const reader = new Reader(application.cluster, 0);
    const topic = await application.cluster.topic("aborts");
    for (let from = 0n, [end] = await application.ends("aborts"); from < end; from++) {
      const { records, next } = await reader.read(topic, from);
      expect(records).toEqual(all.filter(({ offset }) => offset >= from && offset < next));
    }
    reader.close();
  });

  test("a deposed writer commits nothing, whether its generation or its epoch has passed", async () => {
    await application.create("fence-in");
    const { cluster } = application;
    const settings = settle(optionsFor("fence"));
    const topics = await prepareTopics(cluster, settings);
    const leave = new AbortController();
    const members = [];
    const attendance = [
      new Group(cluster, settings, topics.input, (_, member) => members.push(member)).attend(leave.signal),
    ];
    await until("the first member has joined", () => members.length === 1);
    const batch = (text) => ({ output: [{ value: Buffer.from(text) }], deadLetter: [], state: [], next: 1n });
    const claim = (member) => ({ member, confirmed: () => Promise.reject(new Error("stale generation")) });
    const [old, successor] = [new Writer(cluster, topics, 0), new Writer(cluster, topics, 0)];
    await old.open();
    await old.commit(batch("rightful"), claim(members[0]));

    attendance.push(new Group(cluster, settings, topics.input, () => {}).attend(leave.signal));
    await until("the group has rebalanced", () => members.length === 2);
    await expect(old.commit(batch("old generation"), claim(members[0]))).rejects.toThrow("stale generation");
    await successor.open();
    const failure = await old.commit(batch("old epoch"), claim(members[1])).catch((error) => error);
    expect(failure.answer).toBe("PRODUCER_FENCED");
    await successor.commit(batch("successor"), claim(members[1]));

    leave.abort();
    await Promise.all(attendance);
    for (const writer of [old, successor]) writer.close();
    expect(await texts("fence-out")).toEqual(["rightful", "successor"]);
  });
});
