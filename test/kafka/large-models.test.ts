/** How much a partition writes for large models, and that a new owner gets them back. It needs no broker. */
import { AdaptiveClassifier, AdaptiveRegressor, save } from "online-newton";
import { expect, test } from "vitest";
import { uniform } from "../../bench/speed/data.js";
import { recordBytes } from "../../src/kafka/client/records.js";
import { settle } from "../../src/kafka/settings.js";
import { Shard } from "../../src/kafka/shard.js";
import { Store } from "../../src/kafka/store.js";

const create = () => new AdaptiveRegressor();
const random = uniform(3);
const row = (width) => Object.fromEntries(Array.from({ length: width }, (_, i) => [`x${i}`, random()]));

/** A partition whose state topic is compacted at once. */
class Owner {
  readonly topic = new Map();
  shard: Shard;

  constructor(
    private readonly room: number,
    private readonly make = create,
    private readonly join = {},
  ) {}

  read() {
    const store = new Store("state");
    store.add([...this.topic].map(([key, value]) => ({ key: Buffer.from(key), value })));
    return store;
  }

  async restore() {
    const sink = { name: "unused", id: "", partitions: 1, replicas: 1, room: this.room };
    const names = { brokers: ["unused:0"], input: "in", output: "out", group: "group" };
    const settings = settle({ ...names, create: this.make, ...this.join });
    this.shard = new Shard(settings, { input: sink, output: sink, state: sink, deadLetter: sink }, 0);
    await this.shard.restore(this.read(), new AbortController().signal);
  }

  handle(key, event, time = 0) {
    const value = Buffer.from(typeof event === "string" ? event : JSON.stringify(event));
    this.shard.handle({ offset: 0n, time, key: Buffer.from(key), value });
  }

  /** Gives the bytes of state that were written. */
  async commit() {
    const { state } = await this.shard.flush(0n);
    for (const { key, value } of state) {
      expect(recordBytes({ key, value })).toBeLessThanOrEqual(this.room);
      if (value) this.topic.set(String(key), value);
      else this.topic.delete(String(key));
    }
    return state.reduce((sum, record) => sum + recordBytes(record), 0);
  }
}

test("a large model is seldom written whole, and every new owner gets it bit for bit", async () => {
  const owner = new Owner(32_000);
  const direct = create();
  await owner.restore();
  const first = row(90);
  owner.handle("a", { features: first, label: 1 });
  direct.learnOne(first, 1);
  const whole = await owner.commit();
  const sizes = [];
  for (let i = 0; i < 60; i++) {
    const [features, label] = [row(20), random()];
    if (i % 3 === 0) {
      owner.handle("a", { id: i, features });
      owner.handle("a", { id: i, label, weight: 2 });
      direct.learnPending(direct.predictPending(features), label, 2);
    } else {
      owner.handle("a", `{"features": ${JSON.stringify(features)},\n"label": ${label}, "weight": null}\n`);
      direct.learnOne(features, label);
    }
    owner.handle("a", { features, label: "refused" });
    sizes.push(await owner.commit());
    if (i % 11 > 0) continue;
    const { model } = [...owner.read().drain([])].find((stored) => stored.model);
    expect(save(model) === save(direct), `after ${i} rows`).toBe(true);
    await owner.restore();
  }
  const rewrites = sizes.filter((size) => size > whole / 2).length;
  expect(rewrites).toBeGreaterThan(0);
  expect(rewrites).toBeLessThan(6);
  const lessons = [...owner.topic.keys()].filter((name) => name.startsWith('["lessons"'));
  expect(lessons).toHaveLength(sizes.length - 1 - sizes.findLastIndex((size) => size > whole / 2));
});

test("a transaction ends by the sizes of its own models, however small those of the last were", async () => {
  const room = 2000;
  const owner = new Owner(room);
  await owner.restore();
  const keys = Array.from({ length: 40 }, (_, i) => `wide-${i}`);
  for (const key of keys) owner.handle(key, { features: row(30), label: 1 });
  const all = await owner.commit();
  owner.handle("narrow", { features: row(1), label: 1 });
  await owner.commit();
  for (const key of keys) if (!owner.shard.full) owner.handle(key, { features: row(30), label: 1 });
  expect(owner.shard.full).toBe(true);
  expect(await owner.commit()).toBeLessThan(128 * room * 1.1 + all / keys.length);
});

test("a new owner reads the dates and labels of lessons as they were first read", async () => {
  const owner = new Owner(32_000, () => new AdaptiveClassifier());
  const direct = new AdaptiveClassifier();
  await owner.restore();
  for (let i = 0; i < 6; i++) {
    const features = { ...row(i === 0 ? 90 : 2), at: new Date(Date.UTC(2024, 0, 1 + i)) };
    const label = 5 + (i % 2);
    const spelt = i < 2 ? label : String(label);
    if (i % 3 === 2) {
      owner.handle("a", { id: i, features });
      owner.handle("a", { id: i, label: spelt });
      direct.learnPending(direct.predictPending(features), label);
    } else {
      owner.handle("a", { features, label: spelt });
      direct.learnOne(features, label);
    }
    await owner.commit();
  }
  expect([...owner.topic.keys()].filter((name) => name.startsWith('["lessons"'))).toHaveLength(5);
  const { model } = [...owner.read().drain([])].find((stored) => stored.model);
  expect(save(model) === save(direct)).toBe(true);
});

test.each([undefined, 0])("an ID that came with its label teaches a new owner no more (default %s)", async (given) => {
  const owner = new Owner(32_000, create, { defaultLabel: given, maxAge: 10 });
  const whole = { id: 1, features: { size: 2 }, label: 5 };
  await owner.restore();
  owner.handle("a", whole);
  await owner.commit();
  await owner.restore();
  for (const event of [{ ...whole, label: null }, { id: 1, label: 5 }, whole]) owner.handle("a", event);
  owner.handle("a", { id: 2, label: 5 }, 20);
  await owner.commit();
  const direct = create();
  direct.learnOne(whole.features, whole.label);
  expect([...owner.read().drain([])].map(({ model }) => save(model))).toEqual([save(direct)]);
});
