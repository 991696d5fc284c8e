import { load, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { until } from "../../bench/kafka/application.js";
import { Command } from "../../bench/kafka/command.js";
import { MAJORS, program } from "./clients.js";
import { expectOneProcess } from "./exact.js";
import { application, broker, flagsFor, lesson, stateOf, texts, useBroker } from "./one-broker.js";
import format1 from "./release/state-1.json";
import format2 from "./release/state-2.json";
import { eventStream } from "./stream.js";

useBroker();

describe("the command", () => {
  test("on SIGTERM commits what it has learned and leaves the group", async () => {
    await application.create("term-in");
    await application.send(
      "term-in",
      Array.from({ length: 60_000 }, (_, i) => lesson(`key-${i % 500}`, i % 7)),
    );
    const command = new Command(flagsFor("term"));
    await until("it is under way", async () => (await application.lag("term", "term-in")) < 60_000);
    expect(await command.signal("SIGTERM").exited).toBe(0);
    const done = (await application.read("term-out")).length;
    expect(command.output).toContain(`released at offset ${done}, with events ${done},`);
    await until("the group has that offset", async () => (await application.lag("term", "term-in")) === 60_000 - done);
    expect((await application.admin.describeGroups({ groups: ["term"] })).get("term").members.size).toBe(0);
  });

  test("on SIGTERM does not wait for a broker that hangs", async () => {
    await application.create("hung-in");
    const command = new Command(flagsFor("hung"));
    await until("it is reading", () => command.output.includes("restored"));
    broker.signal("SIGSTOP");
    const status = await command.signal("SIGTERM").exited.finally(() => broker.signal("SIGCONT"));
    expect([status, command.output]).toEqual([0, expect.not.stringContaining("timed out")]);
  });

  test("goes on from its checkpoint when the client changes major", async () => {
    await application.create("majors-in");
    for (const major of MAJORS) {
      await application.send("majors-in", [lesson("a")]);
      const command = new Command(flagsFor("majors"), {}, program(major));
      await application.caughtUp("majors", "majors-in");
      await command.signal("SIGTERM").exited;
      await application.admin.deleteGroups({ groups: ["majors"] });
    }
    expect(await texts("majors-out")).toHaveLength(2);
  });

  test("with --model boosted and a default label, is one in-process run through kills, under a small message limit", async () => {
    await application.create("trees-in");
    await application.create("trees-state", 1, { "cleanup.policy": "compact", "max.message.bytes": "32768" });
    const flags = { ...flagsFor("trees"), task: "binary", model: "boosted", "default-label": "false", "max-age": 0.5 };
    const next = eventStream(1, Date.now() - 3_600_000);
    const events = [];
    for (const counts of [[3000, 10, 10], [10, 1000, 10], [10]]) {
      const command = new Command({ ...flags, "session-timeout": 5 });
      for (const count of counts) {
        events.push(...Array.from({ length: count }, next));
        await application.send("trees-in", events.slice(-count));
        await application.caughtUp("trees", "trees-in");
      }
      await command.signal("SIGKILL").exited;
    }
    const join = { maxWaiting: 1000, maxAge: 500, defaultLabel: false };
    await expectOneProcess(application, "trees", 1, { events, join, boosted: true });
    const names = await texts("trees-state", "key");
    expect(names).toEqual(expect.arrayContaining(['["model","shop-0"]#2', '["lessons","shop-0",1]']));
  });

  test("with --max-classes refuses a class past it", async () => {
    await application.create("classes-in");
    const events = ["a", "b", "c", "d"].map((label) => ({ key: "a", value: { features: { size: 1 }, label } }));
    await application.send("classes-in", events);
    new Command({ ...flagsFor("classes"), task: "multiclass", "max-classes": 3 });
    await application.caughtUp("classes", "classes-in");
    expect(await texts("classes-dead-letter")).toEqual([JSON.stringify(events[3].value)]);
  });

  test("with --task binary reads each spelling of yes and no, and refuses a third class", async () => {
    await application.create("binary-in");
    const labels = [1, "no", "maybe", true, undefined];
    await application.send(
      "binary-in",
      labels.map((label) => ({ key: "a", value: { features: { size: 1 }, label } })),
    );
    new Command({ ...flagsFor("binary"), task: "binary" });
    await application.caughtUp("binary", "binary-in");
    const answers = (await texts("binary-out")).map((text) => JSON.parse(text));
    expect(answers.map(({ offset }) => offset)).toEqual([0, 1, 3, 4]);
    expect(answers[0].probabilities).toEqual({ false: 0.5, true: 0.5 });
    expect(Object.keys(answers[3].probabilities)).toEqual(["false", "true"]);
    expect(await texts("binary-dead-letter")).toEqual([expect.stringContaining("maybe")]);
  });
});

describe.each([
  [1, format1],
  [2, format2],
])("a state topic of format %i", (format, release) => {
  const latest = new Map([...new Map(release.records)].filter(([, value]) => value !== null));
  const stored = (name) =>
    load([...latest].flatMap(([key, value]) => (key.split("#")[0] === name ? [value] : [])).join(""));

  /** The topic as it was, beside an input that has as many events, none of which may be read again. */
  async function replay(group, configs) {
    await application.create(`${group}-in`, 1, { "retention.ms": "-1" });
    await application.send(`${group}-in`, Array(release.counts.events).fill({ key: "shop-0", value: "handled" }));
    await application.create(`${group}-state`, 1, { "cleanup.policy": "compact", ...configs });
    const inputId = (await application.cluster.topic(`${group}-in`)).id;
    const records = release.records.map(([key, value]) => ({
      key,
      value: key === '["checkpoint"]' ? { ...JSON.parse(value), group, inputId } : (value ?? undefined),
    }));
    await application.send(`${group}-state`, records, 1);
    return records.at(-1);
  }

  async function compact(topic, checkpoint) {
    await until("only each key's last record is left", async () => {
      // The newest segment is never compacted, and only a write starts another.
      await application.send(topic, [checkpoint]);
      const keys = (await texts(topic, "key")).filter((key) => key !== checkpoint.key);
      return keys.length === latest.size - 1;
    });
  }

  test.each([
    ["written", {}],
    ["compacted", { "segment.ms": "200", "min.cleanable.dirty.ratio": "0.001", "delete.retention.ms": "0" }],
  ])("as %s, is restored whole and goes on", async (how, configs) => {
    const group = `${how}-${format}`;
    const checkpoint = await replay(group, configs);
    if (how === "compacted") await compact(`${group}-state`, checkpoint);
    const before = await stateOf(group);
    expect(before).toMatchObject({ waiting: release.waiting, counts: release.counts });
    for (const [key, chances] of Object.entries(release.predictions)) {
      const model = before.models.get(key);
      expect(save(model), key).toBe(save(stored(`["model","${key}"]`)));
      // It predicts by today's rules, which for a row like those that it learned are near the release's.
      const chanceOf = (probe) => model.predictProbaOne(release.probes[probe]).get(true);
      if (key !== "wide") {
        expect(chanceOf(0), key).toBeCloseTo(chances[0], 1);
        continue;
      }
      // With few rows for its features, this one fell back on even odds, and now falls back on the class's share.
      expect(chances[3]).toBeCloseTo(0.5, 1);
      expect(chanceOf(3)).toBeCloseTo(model.snapshot().state.constant[0], 1);
    }

    // A label for every ID that it knows, and a new row for every model, beside the same in this process.
    const models = new Map(Object.keys(release.predictions).map((key) => [key, stored(`["model","${key}"]`)]));
    const events = [];
    const { time, probes } = release;
    for (const name of [...latest.keys()].filter((key) => key.startsWith('["id"'))) {
      const [, key, id] = JSON.parse(name);
      const { holds } = stored(name);
      events.push({ key, time, value: { id, label: true } });
      if (typeof holds !== "string") models.get(key).learnPending(holds, true);
    }
    const finished = events.length - release.waiting;
    const expected = [...models].map(([key, model]) => {
      events.push({ key, time, value: { features: probes[0], label: false } });
      const chance = model.predictProbaOne(probes[0]).get(true);
      model.learnOne(probes[0], false);
      return chance;
    });
    await application.send(`${group}-in`, events);
    new Command({ ...flagsFor(group), task: "binary" });
    await application.caughtUp(group, `${group}-in`);

    const after = await stateOf(group);
    for (const [key, model] of models) expect(save(after.models.get(key)), key).toBe(save(model));
    expect((await texts(`${group}-out`)).map((text) => JSON.parse(text).probabilities.true)).toEqual(expected);
    expect(after.waiting).toBe(0);
    expect(after.counts).toMatchObject({
      events: release.counts.events + events.length,
      learned: release.counts.learned + release.waiting,
      deadLetters: release.counts.deadLetters + finished,
    });
  });
});
