import {
  AclOperations,
  AclPermissionTypes,
  Consumer,
  NetworkError,
  Producer,
  ResourcePatternTypes,
  ResourceTypes,
} from "@platformatic/kafka";
import { LinearRegression, LogisticRegression, load, Newton, Regressor, save } from "online-newton";
import { readState, runWorker } from "online-newton/kafka";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { disconnect } from "../../src/kafka/client.js";
import { Group } from "../../src/kafka/group.js";
import { Partition } from "../../src/kafka/partition.js";
import { Reader } from "../../src/kafka/reader.js";
import { settle } from "../../src/kafka/settings.js";
import { findTopic, prepareTopics } from "../../src/kafka/topics.js";
import { Writer } from "../../src/kafka/writer.js";
import { ACCOUNT, Broker } from "./broker.js";
import { Cluster, until } from "./cluster.js";
import { Command } from "./command.js";

let broker: Broker;
let cluster: Cluster;

beforeAll(async () => {
  broker = await Broker.start();
  cluster = new Cluster(broker.address);
});

afterEach(Command.killAll);

afterAll(async () => {
  cluster?.close();
  await broker?.stop();
});

const names = (group) => ({ input: `${group}-in`, output: `${group}-out`, group });
const optionsFor = (group) => ({ brokers: [broker.address], ...names(group), create: () => new LinearRegression() });
const stateOf = (group) => readState({ brokers: [broker.address], state: `${group}-state` });
const texts = async (topic, part = "value") => (await cluster.read(topic)).map((record) => String(record[part]));
const lesson = (key, size = 1) => ({ key, value: { features: { size }, label: 5 } });

/** Sends events, and runs a worker until it has committed them. Gives its log. */
async function work(group, events, options = {}) {
  await cluster.send(`${group}-in`, events);
  const stop = new AbortController();
  const log = [];
  const worker = runWorker({ ...optionsFor(group), ...options, signal: stop.signal, log: (line) => log.push(line) });
  await Promise.race([worker, cluster.caughtUp(group, `${group}-in`)]).finally(() => stop.abort());
  await worker;
  return log.join("\n");
}

function regressorAfter(...sizes) {
  const model = new LinearRegression();
  for (const size of sizes) model.learnOne({ size }, 5);
  return save(model);
}

describe("a worker", () => {
  test("answers each kind of event, and keeps waiting rows across a restart", async () => {
    await cluster.create("kinds-in");
    await work("kinds", [
      { key: "a", value: { features: { size: 2 }, label: 5, id: null, weight: null } },
      { key: "a", value: { id: 7, features: { size: 1 } } },
      { key: "b", value: { features: { size: 1 } } },
    ]);
    const [first, second, third] = (await texts("kinds-out")).map((text) => JSON.parse(text));
    expect(first).toEqual({ offset: 0, prediction: 0 });
    // One step of SGD at 0.01 on the squared loss, whose slope is -10: the weight is 0.2 and the intercept 0.1.
    expect(second).toEqual({ id: 7, offset: 1, prediction: expect.closeTo(0.3, 12) });
    expect(third).toEqual({ offset: 2, prediction: 0 });
    expect(await texts("kinds-out", "key")).toEqual(["a", "a", "b"]);
    expect((await stateOf("kinds")).waiting).toBe(1);

    await work("kinds", [{ key: "a", value: { id: "7", label: 5 } }]);
    const { models, waiting } = await stateOf("kinds");
    expect([...models.keys()]).toEqual(["a"]);
    expect(save(models.get("a"))).toBe(regressorAfter(2, 1));
    expect(waiting).toBe(0);
  });

  test("writes only what changed, once in a transaction", async () => {
    await cluster.create("changed-in");
    await work("changed", [lesson("a"), lesson("b"), lesson("c")]);
    const before = (await cluster.read("changed-state")).length;
    await work("changed", [lesson("b"), lesson("b"), { key: "c", value: { id: 1, features: { size: 1 } } }]);
    const written = (await texts("changed-state", "key")).slice(before);
    expect(written).toEqual(['["model","b"]', '["id","c","1"]', '["checkpoint"]']);
  });

  test("sends each bad event to the dead letters with its reason, and goes on", async () => {
    await cluster.create("bad-in");
    await cluster.create("bad-dead-letter", 1, { "max.message.bytes": "32768" });
    const bad = [
      [{ value: lesson("a").value }, /has no key/],
      [{ key: "a", value: undefined }, /has no value/],
      [lesson(Buffer.of(0xff)), /key is not UTF-8/],
      [lesson("k".repeat(1001)), /at most 1000 characters/],
      [{ key: "a", value: "{oops" }, /not JSON/],
      [{ key: "a", value: "[1]" }, /must be an object/],
      [{ key: "a", value: { features: { size: 1 }, lable: 5 } }, /no field "lable"/],
      [{ key: "a", value: { label: 5 } }, /needs "features"/],
      [{ key: "a", value: { features: { size: 1 }, weight: 2 } }, /"weight" belongs/],
      [{ key: "a", value: { features: { size: { cm: 1 } } } }, /"size" must be a number/],
      [{ key: "a", value: { features: { size: 1 }, label: "five" } }, /target y/],
      [{ key: "a", value: '{"id":12345678901234567890,"label":5}' }, /The ID must be a string/],
      [{ key: "a", value: { id: "nobody", label: 5 } }, /"nobody" is unknown/],
      [lesson("second"), /past the limit of 1 keys/],
      [{ key: "a", value: "x".repeat(200_000) }, /not JSON/],
    ];
    await work("bad", [lesson("a", 2), ...bad.map(([event]) => event), lesson("a", 3)], { maxKeys: 1 });

    const consumer = new Consumer({ ...cluster.options, groupId: "bad-reader", maxWaitTime: 100 });
    const letters = [];
    for await (const letter of await consumer.consume({ topics: ["bad-dead-letter"], mode: "earliest" })) {
      const headers = Object.fromEntries([...letter.headers].map((header) => header.map(String)));
      if (letters.push({ ...headers, value: String(letter.value) }) === bad.length) break;
    }
    await consumer.close(true);
    expect(letters.map(({ reason }) => reason)).toEqual(bad.map(([, reason]) => expect.stringMatching(reason)));
    expect(letters[4]).toMatchObject({ value: "{oops", source: "bad-in:0@5" });
    expect(letters.filter(({ truncated }) => truncated)).toEqual([letters.at(-1)]);
    expect(await texts("bad-out")).toHaveLength(2);
    expect(save((await stateOf("bad")).models.get("a"))).toBe(regressorAfter(2, 3));
  });

  test("splits models and rows that pass the message limit, and clears the parts that they no longer need", async () => {
    await cluster.create("large-in");
    await cluster.create("large-state", 1, { "cleanup.policy": "compact", "max.message.bytes": "32768" });
    const create = () => new LinearRegression({ optimizer: new Newton({ eps: 1 }) });
    const features = Array.from({ length: 200 }, (_, i) => Math.sin(i));
    const note = { ["é".repeat(50_000)]: 1 };
    await work(
      "large",
      [
        { key: "a", value: { features, label: 1 } },
        { key: "a", value: { id: 1, features: note } },
      ],
      { create },
    );
    await work("large", [{ key: "a", value: { id: 1, label: 2 } }], { create });
    const direct = create();
    direct.learnOne(features, 1);
    direct.learnOne(note, 2);
    expect(save(direct).length).toBeGreaterThan(5 * 32768);
    expect(save((await stateOf("large")).models.get("a"))).toBe(save(direct));
    const latest = new Map((await cluster.read("large-state")).map(({ key, value }) => [String(key), value]));
    expect(latest.get('["id","a","1"]#1')).toBeNull();
  });

  test("learns nothing twice when the group's offsets are lost", async () => {
    await cluster.create("lost-in");
    await work("lost", [lesson("a", 1)]);
    await cluster.admin.deleteGroups({ groups: ["lost"] });
    await work("lost", [lesson("a", 2)]);
    expect(save((await stateOf("lost")).models.get("a"))).toBe(regressorAfter(1, 2));
  });

  test("says so when events were deleted before it read them", async () => {
    await cluster.create("gap-in");
    await work("gap", [lesson("a", 1)]);
    await cluster.send("gap-in", [lesson("a", 2), lesson("a", 3)]);
    await cluster.admin.deleteRecords({ topics: [{ name: "gap-in", partitions: [{ partition: 0, offset: 3n }] }] });
    expect(await work("gap", [lesson("a", 4)])).toMatch(/offsets 1 to 2 were deleted before they were read/);
    expect(save((await stateOf("gap")).models.get("a"))).toBe(regressorAfter(1, 4));
  });

  test("keeps its models on a new input topic", async () => {
    for (const topic of ["moved-in", "moved-new"]) await cluster.create(topic);
    await work("moved", [lesson("a", 1), lesson("a", 2)]);
    await cluster.send("moved-new", [lesson("a", 3)]);
    const stop = new AbortController();
    const worker = runWorker({ ...optionsFor("moved"), input: "moved-new", signal: stop.signal });
    await cluster.caughtUp("moved", "moved-new").finally(() => stop.abort());
    await worker;
    expect(save((await stateOf("moved")).models.get("a"))).toBe(regressorAfter(1, 2, 3));
  });

  test("stops when its input gains partitions, and refuses to start on them", async () => {
    await cluster.create("grown-in");
    await cluster.send("grown-in", [lesson("a")]);
    const grow = (name) => cluster.admin.createPartitions({ topics: [{ name, count: 2, assignments: null }] });
    const worker = runWorker(optionsFor("grown"));
    await cluster.caughtUp("grown", "grown-in");
    await Promise.all([expect(worker).rejects.toThrow(/given more partitions/), grow("grown-in")]);
    await expect(runWorker(optionsFor("grown"))).rejects.toThrow(/has 2 partitions, but the state .* is for 1/);
    await grow("grown-state");
    await until("the broker knows of it", async () => {
      const { topics } = await cluster.admin.metadata({ topics: ["grown-state"], forceUpdate: true });
      return topics.get("grown-state").partitionsCount === 2;
    });
    await expect(runWorker(optionsFor("grown"))).rejects.toThrow(/has 2 partitions, but the state .* is for 1/);
  });

  test("refuses topics and models that would lose or mix up state", async () => {
    await cluster.create("wrong-in");
    await cluster.create("wrong-deleting");
    await cluster.create("wrong-tiny", 1, { "max.message.bytes": "1000" });
    await cluster.create("wrong-foreign", 1, { "cleanup.policy": "compact" });
    await cluster.send("wrong-foreign", [{ key: "user-1", value: "Ada" }]);
    await work("wrong", [lesson("a")]);
    class Unsaved extends Regressor {}
    const cases = [
      [{ input: "wrong-absent" }, /"wrong-absent" does not exist/],
      [{ output: "wrong-in" }, /four different topics/],
      [{ output: "wrong-tiny" }, /max.message.bytes=1000. Raise it/],
      [{ state: "wrong-deleting" }, /cleanup.policy=delete/],
      [{ deadLetter: "wrong-foreign" }, /dead-letter topic "wrong-foreign" is compacted/],
      [{ state: "wrong-foreign" }, /is not a state topic/],
      [{ state: "wrong-state", group: "other" }, /holds the state of the group "wrong"/],
      [{ create: () => new LogisticRegression() }, /holds regressors/],
      [{ create: () => new Unsaved() }, /cannot be saved/],
      [{ brokers: undefined }, /brokers must list/],
    ];
    for (const [options, message] of cases) {
      await expect(runWorker({ ...optionsFor("wrong"), ...options })).rejects.toThrow(message);
    }
    const [stored] = await texts("wrong-state");
    expect(save(load(stored))).toBe(regressorAfter(1));
  });
});

describe("transactions", () => {
  const { commit } = Writer.prototype;
  test.each([
    ["before", async () => {}],
    ["after", (writer, ...given) => commit.apply(writer, given)],
  ])("a connection lost just %s a commit costs no restore, and the event is learned once", async (when, act) => {
    await cluster.create(`${when}-in`);
    await work(when, [lesson("a", 1)]);
    const spy = vi.spyOn(Writer.prototype, "commit").mockImplementationOnce(async function (...given) {
      await cluster.send(`${when}-in`, [lesson("a", 3)]);
      await act(this, ...given);
      throw new NetworkError("Connection closed");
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
    await cluster.create("behind-in");
    const stop = new AbortController();
    const log = [];
    const spy = vi.spyOn(Writer.prototype, "commit").mockImplementationOnce(async function (batch, claim) {
      // Another worker, in this one's name, gets two events further.
      const other = new Partition(settings, topics, undefined, 0, claim.member);
      const run = other.run();
      await cluster.send("behind-in", [lesson("a", 2), lesson("a", 3)]);
      await cluster.caughtUp("behind", "behind-in").finally(() => other.release());
      await run;
      await cluster.send("behind-in", [lesson("a", 4)]);
      return commit.call(this, batch, claim);
    });
    const settings = settle(optionsFor("behind"));
    const topics = await prepareTopics(settings);
    await cluster.send("behind-in", [lesson("a", 1)]);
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

  test("aborted records are never read, wherever a fetch begins or ends", async () => {
    await cluster.create("aborts");
    const producers = ["p", "q"].map(
      (id) => new Producer({ ...cluster.options, idempotent: true, transactionalId: id }),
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
    producers.forEach(disconnect);
    const all = await cluster.read("aborts");
    expect(all.map(({ key }) => String(key))).toEqual(["kept-0", "kept-2", "kept-4", "kept-6"]);

    const reader = new Reader(cluster.options, 0);
    const topic = await findTopic(cluster.admin, "aborts");
    for (let from = 0n, [end] = await cluster.ends("aborts"); from < end; from++) {
      const { records, next } = await reader.read(topic, from);
      expect(records).toEqual(all.filter(({ offset }) => offset >= from && offset < next));
    }
    reader.close();
  });

  test("a deposed writer commits nothing, whether its generation or its epoch has passed", async () => {
    await cluster.create("fence-in");
    const settings = settle(optionsFor("fence"));
    const topics = await prepareTopics(settings);
    const leave = new AbortController();
    const members = [];
    const attendance = [new Group(settings, (_, member) => members.push(member)).attend(leave.signal)];
    await until("the first member has joined", () => members.length === 1);
    const batch = (text) => ({ output: [{ value: Buffer.from(text) }], deadLetter: [], state: [], next: 1n });
    const claim = (member) => ({ member, confirmed: () => Promise.reject(new Error("stale generation")) });
    const [old, successor] = [new Writer(settings, topics, 0), new Writer(settings, topics, 0)];
    await old.open();
    await old.commit(batch("rightful"), claim(members[0]));

    attendance.push(new Group(settings, () => {}).attend(leave.signal));
    await until("the group has rebalanced", () => members.length === 2);
    await expect(old.commit(batch("old generation"), claim(members[0]))).rejects.toThrow("stale generation");
    await successor.open();
    const failure = await old.commit(batch("old epoch"), claim(members[1])).catch((error) => error);
    expect(failure.findBy("apiId", "PRODUCER_FENCED")).not.toBeNull();
    await successor.commit(batch("successor"), claim(members[1]));

    leave.abort();
    await Promise.all(attendance);
    for (const writer of [old, successor]) writer.close();
    expect(await texts("fence-out")).toEqual(["rightful", "successor"]);
  });
});

describe("the command", () => {
  const flagsFor = (group) => ({ brokers: broker.address, ...names(group), task: "regression" });
  const secureFlags = (group) => ({
    ...flagsFor(group),
    brokers: broker.secureAddress,
    "tls-ca": broker.certificate,
    sasl: "plain",
  });
  const login = { KAFKA_USERNAME: ACCOUNT.username, KAFKA_PASSWORD: ACCOUNT.password };

  test("on SIGTERM commits what it has learned and leaves the group", async () => {
    await cluster.create("term-in");
    await cluster.send(
      "term-in",
      Array.from({ length: 60_000 }, (_, i) => lesson(`key-${i % 500}`, i % 7)),
    );
    const command = new Command(flagsFor("term"));
    await until("it is under way", async () => (await cluster.lag("term", "term-in")) < 60_000);
    expect(await command.signal("SIGTERM").exited).toBe(0);
    const done = 60_000 - (await cluster.lag("term", "term-in"));
    expect(command.output).toContain(`released at offset ${done}, with events ${done},`);
    expect(await cluster.read("term-out")).toHaveLength(done);
    expect((await cluster.admin.describeGroups({ groups: ["term"] })).get("term").members.size).toBe(0);
  });

  test("with --task binary reads each spelling of yes and no, and refuses a third class", async () => {
    await cluster.create("binary-in");
    const labels = [1, "no", "maybe", true, undefined];
    await cluster.send(
      "binary-in",
      labels.map((label) => ({ key: "a", value: { features: { size: 1 }, label } })),
    );
    new Command({ ...flagsFor("binary"), task: "binary" });
    await cluster.caughtUp("binary", "binary-in");
    const answers = (await texts("binary-out")).map((text) => JSON.parse(text));
    expect(answers.map(({ offset }) => offset)).toEqual([0, 1, 3, 4]);
    expect(answers[0].probabilities).toEqual({ false: 0.5, true: 0.5 });
    expect(Object.keys(answers[3].probabilities)).toEqual(["false", "true"]);
    expect(await texts("binary-dead-letter")).toEqual([expect.stringContaining("maybe")]);
  });

  test("works over TLS and SASL with only the documented rights, and prints no secret", async () => {
    await cluster.create("secure-in");
    await cluster.send("secure-in", [lesson("a")]);
    const { READ, WRITE, CREATE, DESCRIBE_CONFIGS } = AclOperations;
    const grant = (resourceType, resourceName, operation, resourcePatternType = ResourcePatternTypes.LITERAL) => ({
      ...{ resourceType, resourceName, operation, resourcePatternType },
      principal: `User:${ACCOUNT.username}`,
      host: "*",
      permissionType: AclPermissionTypes.ALLOW,
    });
    const { TOPIC, GROUP, TRANSACTIONAL_ID } = ResourceTypes;
    const reading = [grant(TOPIC, "secure-in", READ), grant(TOPIC, "secure-state", READ), grant(GROUP, "secure", READ)];
    const writing = ["secure-out", "secure-state", "secure-dead-letter"].flatMap((topic) =>
      [WRITE, CREATE, DESCRIBE_CONFIGS].map((operation) => grant(TOPIC, topic, operation)),
    );
    await cluster.admin.createAcls({ creations: [...reading, ...writing] });
    const denied = new Command(secureFlags("secure"), login);
    expect(await denied.exited).toBe(1);
    expect(denied.output).toContain("TRANSACTIONAL_ID_AUTHORIZATION_FAILED");

    const transacting = grant(TRANSACTIONAL_ID, "secure-state", WRITE, ResourcePatternTypes.PREFIXED);
    await cluster.admin.createAcls({ creations: [transacting] });
    const command = new Command({ ...secureFlags("secure"), sasl: "scram-sha-512" }, login);
    await cluster.caughtUp("secure", "secure-in");
    expect(await command.signal("SIGTERM").exited).toBe(0);
    expect(await texts("secure-out", "key")).toEqual(["a"]);
    expect(denied.output + command.output).not.toContain(ACCOUNT.password);
  });

  test.each([
    ["a wrong password", () => ({}), { KAFKA_PASSWORD: `${ACCOUNT.password}-wrong` }, /SASL authentication failed/],
    ["no password", () => ({}), { KAFKA_PASSWORD: "" }, /environment variable KAFKA_PASSWORD/],
    ["an untrusted certificate", () => ({ "tls-ca": undefined, tls: true }), {}, /self-signed certificate/],
    [
      "a password in the address",
      () => ({ brokers: `learner:${ACCOUNT.password}@${broker.secureAddress}` }),
      {},
      /host:port/,
    ],
  ])("given %s, names the cause and prints no secret", async (_name, flags, environment, message) => {
    const command = new Command({ ...secureFlags("secure"), ...flags() }, { ...login, ...environment });
    expect(await command.exited).toBe(1);
    expect(command.output).toMatch(message);
    expect(command.output).not.toContain(ACCOUNT.password);
  });
});
