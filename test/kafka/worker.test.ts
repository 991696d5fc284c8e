import { Consumer } from "@platformatic/kafka";
import { LinearRegression, LogisticRegression, load, Newton, Regressor, save } from "online-newton";
import { runWorker } from "online-newton/kafka";
import { describe, expect, test } from "vitest";
import { until } from "../../bench/kafka/application.js";
import { application, lesson, optionsFor, regressorAfter, stateOf, texts, useBroker, work } from "./one-broker.js";

useBroker();

describe("a worker", () => {
  test("answers each kind of event, and keeps waiting rows across a restart", async () => {
    await application.create("kinds-in");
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
    await application.create("changed-in");
    await work("changed", [lesson("a"), lesson("b"), lesson("c")]);
    const before = (await application.read("changed-state")).length;
    await work("changed", [lesson("b"), lesson("b"), { key: "c", value: { id: 1, features: { size: 1 } } }]);
    const written = (await texts("changed-state", "key")).slice(before);
    expect(written).toEqual(['["model","b"]', '["id","c","1"]', '["checkpoint"]']);
  });

  test("sends each bad event to the dead letters with its reason, and goes on", async () => {
    await application.create("bad-in");
    await application.create("bad-dead-letter", 1, { "max.message.bytes": "32768" });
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
      [{ key: "a", value: { key: "b", features: { size: 1 } } }, /"key" is "b"/],
      [lesson("second"), /past the limit of 1 keys/],
      [{ key: "a", value: "x".repeat(200_000) }, /not JSON/],
    ];
    await work("bad", [lesson("a", 2), ...bad.map(([event]) => event), lesson("a", 3)], { maxKeys: 1 });

    const consumer = new Consumer({ ...application.options, groupId: "bad-reader", maxWaitTime: 100 });
    const letters = [];
    for await (const letter of await consumer.consume({ topics: ["bad-dead-letter"], mode: "earliest" })) {
      const headers = Object.fromEntries([...letter.headers].map((header) => header.map(String)));
      if (letters.push({ ...headers, value: String(letter.value) }) === bad.length) break;
    }
    await consumer.close(true);
    expect(letters.map(({ reason }) => reason)).toEqual(bad.map(([, reason]) => expect.stringMatching(reason)));
    expect(letters[12].code).toBe("unknown-id");
    expect(letters[4]).toMatchObject({ code: "malformed-event", value: "{oops", source: "bad-in:0@5" });
    expect(letters.filter(({ truncated }) => truncated)).toEqual([letters.at(-1)]);
    expect(await texts("bad-out")).toHaveLength(2);
    expect(save((await stateOf("bad")).models.get("a"))).toBe(regressorAfter(2, 3));
  });

  test("splits models and rows that pass the message limit, and clears the parts that they no longer need", async () => {
    await application.create("large-in");
    await application.create("large-state", 1, { "cleanup.policy": "compact", "max.message.bytes": "32768" });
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
    const latest = new Map((await application.read("large-state")).map(({ key, value }) => [String(key), value]));
    expect(latest.get('["id","a","1"]#1')).toBeNull();
  });

  test("writes a large model to a topic whose broker compresses it with Snappy, which makes it grow", async () => {
    await application.create("snappy-in");
    const configs = { "cleanup.policy": "compact", "compression.type": "snappy", "max.message.bytes": "4194304" };
    await application.create("snappy-state", 1, configs);
    const create = () => new LinearRegression({ optimizer: new Newton({ eps: 1 }) });
    const features = Array.from({ length: 1300 }, (_, i) => Math.sin(i * i));
    await work("snappy", [{ key: "a", value: { features, label: 1 } }], { create });
    const direct = create();
    direct.learnOne(features, 1);
    expect(save(direct).length).toBeGreaterThan(8e6);
    expect(save((await stateOf("snappy")).models.get("a")) === save(direct)).toBe(true);
  });

  test("with a default label, learns each row once when its time runs out, in their order and across restarts", async () => {
    await application.create("default-in");
    const start = Date.now();
    const at = (after, value) => ({ key: "a", time: start + after, value });
    const view = (size) => at(size, { id: size, features: { size } });
    const options = { defaultLabel: 0, maxAge: 100 };
    await work("default", [view(1), view(2), view(3), at(10, { id: 2, label: 5, weight: 2 })], options);
    await work("default", [at(20, { id: 3, label: "five" }), at(500, { features: { size: "large" } })], options);
    expect((await stateOf("default")).models.size).toBe(0);

    await work("default", [at(500, { features: { size: 1 } }), at(501, { id: 1, label: 5 })], options);
    const direct = new LinearRegression();
    direct.learnOne({ size: 1 }, 0);
    direct.learnOne({ size: 2 }, 5, 2);
    direct.learnOne({ size: 3 }, 0);
    const { models, counts } = await stateOf("default");
    expect(save(models.get("a"))).toBe(save(direct));
    expect(JSON.parse((await texts("default-out")).at(-1)).prediction).toBe(direct.predictOne({ size: 1 }));
    expect(counts).toMatchObject({ learned: 1, defaulted: 2, expired: 1, deadLetters: 3 });

    // A label that is held is not lost when the default is taken away.
    await work("default", [at(600, { id: 4, features: { size: 4 } }), at(601, { id: 4, label: 7 })], options);
    await work("default", [at(900, { features: { size: 1 } })], { maxAge: 100 });
    direct.learnOne({ size: 4 }, 7);
    const after = await stateOf("default");
    expect([save(after.models.get("a")), after.counts.learned]).toEqual([save(direct), 2]);
  });

  test("learns nothing twice when the group's offsets are lost", async () => {
    await application.create("lost-in");
    await work("lost", [lesson("a", 1)]);
    await application.admin.deleteGroups({ groups: ["lost"] });
    await work("lost", [lesson("a", 2)]);
    expect(save((await stateOf("lost")).models.get("a"))).toBe(regressorAfter(1, 2));
  });

  test("says so when events were deleted before it read them", async () => {
    await application.create("gap-in");
    await work("gap", [lesson("a", 1)]);
    await application.send("gap-in", [lesson("a", 2), lesson("a", 3)]);
    await application.admin.deleteRecords({ topics: [{ name: "gap-in", partitions: [{ partition: 0, offset: 3n }] }] });
    expect(await work("gap", [lesson("a", 4)])).toMatch(/offsets 1 to 2 were deleted before they were read/);
    expect(save((await stateOf("gap")).models.get("a"))).toBe(regressorAfter(1, 4));
  });

  test("keeps its models on a new input topic", async () => {
    for (const topic of ["moved-in", "moved-new"]) await application.create(topic);
    await work("moved", [lesson("a", 1), lesson("a", 2)]);
    await application.send("moved-new", [lesson("a", 3)]);
    const stop = new AbortController();
    const worker = runWorker({ ...optionsFor("moved"), input: "moved-new", signal: stop.signal });
    await application.caughtUp("moved", "moved-new").finally(() => stop.abort());
    await worker;
    expect(save((await stateOf("moved")).models.get("a"))).toBe(regressorAfter(1, 2, 3));
  });

  test("stops when its input gains partitions, and refuses to start on them", async () => {
    await application.create("grown-in");
    await application.send("grown-in", [lesson("a")]);
    const grow = (name) => application.admin.createPartitions({ topics: [{ name, count: 2, assignments: null }] });
    const worker = runWorker(optionsFor("grown"));
    await application.caughtUp("grown", "grown-in");
    await Promise.all([expect(worker).rejects.toThrow(/given more partitions/), grow("grown-in")]);
    await expect(runWorker(optionsFor("grown"))).rejects.toThrow(/has 2 partitions, but the state .* is for 1/);
    await grow("grown-state");
    await until("the broker knows of it", async () => {
      const { topics } = await application.admin.metadata({ topics: ["grown-state"], forceUpdate: true });
      return topics.get("grown-state").partitionsCount === 2;
    });
    await expect(runWorker(optionsFor("grown"))).rejects.toThrow(/has 2 partitions, but the state .* is for 1/);
  });

  test("refuses topics and models that would lose or mix up state", async () => {
    await application.create("wrong-in");
    await application.create("wrong-deleting");
    await application.create("wrong-tiny", 1, { "max.message.bytes": "1000" });
    await application.create("wrong-foreign", 1, { "cleanup.policy": "compact" });
    await application.send("wrong-foreign", [{ key: "user-1", value: "Ada" }]);
    await work("wrong", [lesson("a")]);
    class Unsaved extends Regressor {}
    const cases = [
      [{ input: "wrong-absent" }, "no-such-topic", /"wrong-absent" does not exist/],
      [{ input: "__consumer_offsets" }, "internal-topic", /one of Kafka's own topics/],
      [{ output: "wrong-in" }, "same-topic", /four different topics/],
      [{ output: "wrong-tiny" }, "message-limit", /max.message.bytes=1000. Raise it/],
      [{ output: "wrong-new", replicationFactor: 2 }, "kafka-refused", /Lower replicationFactor/],
      [{ state: "wrong-deleting" }, "cleanup-policy", /cleanup.policy=delete/],
      [{ deadLetter: "wrong-foreign" }, "cleanup-policy", /dead-letter topic "wrong-foreign" is compacted/],
      [{ state: "wrong-foreign" }, "not-a-state-topic", /is not a state topic/],
      [{ state: "wrong-state", group: "other" }, "state-of-another-group", /holds the state of the group "wrong"/],
      [{ create: () => new LogisticRegression() }, "state-of-another-task", /holds regressors/],
      [{ defaultLabel: "none" }, "invalid-value", /^defaultLabel: .*must be a number/],
      [{ create: () => new Unsaved() }, expect.any(String), /cannot be saved/],
    ];
    for (const [options, code, message] of cases) {
      const refusal = { code, message: expect.stringMatching(message) };
      await expect(runWorker({ ...optionsFor("wrong"), ...options })).rejects.toMatchObject(refusal);
    }
    const [stored] = await texts("wrong-state");
    expect(save(load(stored))).toBe(regressorAfter(1));
  });
});
