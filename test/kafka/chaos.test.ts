import { setTimeout as sleep } from "node:timers/promises";
import { FetchIsolationLevels } from "@platformatic/kafka";
import { AdaptiveClassifier, keyed, LabelJoin, save } from "online-newton";
import { readState } from "online-newton/kafka";
import { afterAll, beforeAll, expect, onTestFailed, test } from "vitest";
import { Broker } from "./broker.js";
import { Cluster, until } from "./cluster.js";
import { Command } from "./command.js";
import { eventStream } from "./stream.js";

const KEYS = 1000;
// Tight enough that many rows are dropped by each bound.
const LIMITS = { maxWaiting: 2, maxAge: 4000 };

let broker: Broker;
let cluster: Cluster;

beforeAll(async () => {
  broker = await Broker.start();
  cluster = new Cluster(broker.address);
});

afterAll(async () => {
  await Command.killAll();
  cluster?.close();
  await broker?.stop();
});

/** The same events through the library alone, with nothing saved or loaded. */
function runInProcess(events) {
  const model = keyed({ by: "key", create: () => new AdaptiveClassifier({ classes: [false, true], maxClasses: 2 }) });
  const joins = new Map();
  const predictions = [];
  let refused = 0;
  for (const { key, value, time } of events) {
    const { id, features, label } = value;
    if (!joins.has(key)) joins.set(key, new LabelJoin({ model, ...LIMITS }));
    if (typeof value === "string") {
      refused++;
    } else if (features === undefined) {
      if (joins.get(key).label(id, label, { time }).status !== "learned") refused++;
    } else {
      const x = { ...features, key };
      const said = label === undefined ? joins.get(key).predict(id, x, { time }) : model.predictPending(x);
      predictions.push({
        key,
        id,
        prediction: said.prediction,
        probabilities: Object.fromEntries(said.probabilities),
      });
      if (label !== undefined) model.learnOne(x, label);
    }
  }
  return { model, joins: [...joins.values()], predictions, refused };
}

test("through kills, a pause, rebalances and a broker's crash, the result is one in-process run's, bit for bit", async () => {
  await cluster.create("events", 4);
  // Small segments, so that workers restore from a log that is being compacted under them.
  const compacted = { "cleanup.policy": "compact", "segment.ms": "2000", "min.cleanable.dirty.ratio": "0.01" };
  await cluster.create("chaos-state", 4, compacted);
  const next = eventStream(KEYS, Date.now() - 3_600_000);
  const events = [];
  const workers: Command[] = [];
  onTestFailed(() => console.error(workers.map(({ output }, i) => `Worker ${i}\n${output}`).join("\n")));

  async function feed(count) {
    const more = Array.from({ length: count }, next);
    events.push(...more);
    await cluster.send("events", more);
  }

  function start() {
    const flags = { brokers: broker.address, input: "events", output: "predictions", group: "chaos", task: "binary" };
    const limits = { "max-waiting": LIMITS.maxWaiting, "max-age": LIMITS.maxAge / 1000, "session-timeout": 5 };
    workers.push(new Command({ ...flags, ...limits }));
    return workers[workers.length - 1];
  }

  function shared(...members) {
    const owned = () => members.flatMap(({ partitions }) => partitions).sort();
    const fair = () => members.every(({ partitions }) => partitions.length > 0) && owned().join() === "0,1,2,3";
    return until(`${members.length} workers share the partitions`, fair);
  }

  async function inTransaction(worker) {
    const ends = await cluster.ends("chaos-state");
    const stable = await cluster.ends("chaos-state", FetchIsolationLevels.READ_COMMITTED);
    return worker.partitions.some((partition) => stable[partition] < ends[partition]);
  }

  /** Pauses a worker at a moment when it has written and not committed. */
  function freeze(worker) {
    return until("a worker is caught in a transaction", async () => {
      await feed(300);
      for (let looks = 0; looks < 100; looks++) {
        if (!(await inTransaction(worker))) continue;
        worker.signal("SIGSTOP");
        await sleep(300);
        if (await inTransaction(worker)) return true;
        worker.signal("SIGCONT");
      }
      return false;
    });
  }

  await feed(8000);
  const first = start();
  await shared(first);
  const second = start();
  await feed(4000);
  await shared(first, second);

  await freeze(first);
  first.signal("SIGKILL");
  const third = start();
  await feed(2000);
  await shared(second, third);

  await freeze(second);
  await shared(third);
  await feed(2000);
  await cluster.caughtUp("chaos", "events");
  second.signal("SIGCONT");
  await feed(2000);
  await shared(second, third);

  await cluster.caughtUp("chaos", "events");
  await freeze(third);
  const restarted = broker.restart();
  third.signal("SIGCONT");
  await restarted;
  await feed(2000);
  await cluster.caughtUp("chaos", "events");

  const fourth = start();
  await feed(2000);
  await shared(second, third, fourth);
  await freeze(third);
  third.signal("SIGKILL");
  await feed(2000);
  expect(await second.signal("SIGTERM").exited).toBe(0);
  await feed(2000);
  await cluster.caughtUp("chaos", "events");
  expect(await fourth.signal("SIGTERM").exited).toBe(0);

  const expected = runInProcess(events);
  const { models, counts, waiting } = await readState({ brokers: [broker.address], state: "chaos-state" });
  expect((await cluster.read("chaos-state"))[0].offset, "the log was compacted").toBeGreaterThan(0n);
  expect(models.size).toBe(KEYS);
  expect([...models].filter(([key, model]) => save(model) !== save(expected.model.get(key)))).toEqual([]);

  // A stable sort, so each key's predictions keep their order.
  const lines = (list) => list.sort((a, b) => a.key.localeCompare(b.key)).map((item) => JSON.stringify(item));
  const committed = (await broker.readWithJava("predictions")).map(([key, value]) => {
    const { id, prediction, probabilities } = JSON.parse(value);
    return { key, id, prediction, probabilities };
  });
  expect(lines(committed)).toEqual(lines(expected.predictions));
  const written = await broker.readWithJava("predictions", "read_uncommitted");
  expect(written.length, "some predictions were aborted").toBeGreaterThan(committed.length);
  expect(await cluster.read("chaos-dead-letter")).toHaveLength(expected.refused);

  const total = (count) => expected.joins.reduce((sum, join) => sum + count(join), 0);
  expect(waiting).toBe(total((join) => join.waiting));
  expect(counts).toMatchObject({ events: events.length, deadLetters: expected.refused });
  for (const name of ["learned", "unknown", "repeated", "expired", "dropped"]) {
    expect(counts[name], name).toBe(total((join) => join.counts[name]));
    expect(counts[name], name).toBeGreaterThan(0);
  }
}, 900_000);
