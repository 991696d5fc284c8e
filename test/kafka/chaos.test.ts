import { describeTransactionsV0, FetchIsolationLevels } from "@platformatic/kafka";
import { afterAll, beforeAll, expect, onTestFailed, test } from "vitest";
import { Application, until } from "../../bench/kafka/application.js";
import { Broker } from "../../bench/kafka/broker.js";
import { Command } from "../../bench/kafka/command.js";
import { expectOneProcess } from "./exact.js";
import { readWithJava } from "./java.js";
import { eventStream } from "./stream.js";

const KEYS = 1000;
// Tight enough that many rows are dropped by each bound.
const LIMITS = { maxWaiting: 2, maxAge: 4000 };

let broker: Broker;
let application: Application;

beforeAll(async () => {
  [broker] = await Broker.start();
  application = new Application(broker.address);
});

afterAll(async () => {
  await Command.killAll();
  await application?.close();
  await broker?.stop();
});

test("through kills, a pause, rebalances and a broker's crash, the result is one in-process run's, bit for bit", async () => {
  await application.create("events", 4);
  // Small segments, so that workers restore from a log that is being compacted under them.
  const compacted = { "cleanup.policy": "compact", "segment.ms": "2000", "min.cleanable.dirty.ratio": "0.01" };
  await application.create("chaos-state", 4, compacted);
  const next = eventStream(KEYS, Date.now() - 3_600_000);
  const events = [];
  const workers: Command[] = [];
  onTestFailed(() => console.error(workers.map(({ output }, i) => `Worker ${i}\n${output}`).join("\n")));

  async function feed(count) {
    const more = Array.from({ length: count }, next);
    events.push(...more);
    await application.send("events", more);
  }

  function start() {
    const flags = { brokers: broker.address, input: "events", output: "chaos-out", group: "chaos", task: "binary" };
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
    const ends = await application.ends("chaos-state");
    const stable = await application.ends("chaos-state", FetchIsolationLevels.READ_COMMITTED);
    const ids = worker.partitions.filter((index) => stable[index] < ends[index]).map((index) => `chaos-state-${index}`);
    // The log alone does not tell an open transaction from one that has ended and is still being marked.
    const { transactionStates } = await application.cluster.ask((link) => link.send(describeTransactionsV0.api, ids));
    return transactionStates.some(({ transactionState }) => transactionState === "Ongoing");
  }

  /** Pauses a worker at a moment when it has written and not committed. */
  function freeze(worker) {
    return until("a worker is caught in a transaction", async () => {
      await feed(300);
      for (let looks = 0; looks < 100; looks++) {
        if (!(await inTransaction(worker))) continue;
        worker.signal("SIGSTOP");
        let caught = false;
        try {
          caught = await inTransaction(worker);
        } finally {
          if (!caught) worker.signal("SIGCONT");
        }
        if (caught) return true;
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
  await application.caughtUp("chaos", "events");
  second.signal("SIGCONT");
  await feed(2000);
  await shared(second, third);

  await application.caughtUp("chaos", "events");
  await freeze(third);
  await broker.kill();
  third.signal("SIGCONT");
  await broker.launch();
  await feed(2000);
  await application.caughtUp("chaos", "events");

  await until("the state has been compacted", async () => {
    await feed(100);
    return (await application.read("chaos-state"))[0].offset > 0n;
  });
  const fourth = start();
  await feed(2000);
  await shared(second, third, fourth);
  await freeze(third);
  third.signal("SIGKILL");
  await feed(2000);
  expect(await second.signal("SIGTERM").exited).toBe(0);
  await feed(2000);
  await application.caughtUp("chaos", "events");
  expect(await fourth.signal("SIGTERM").exited).toBe(0);

  const expected = await expectOneProcess(application, "chaos", 1, { events, join: LIMITS });
  expect(Object.keys(expected.models)).toHaveLength(KEYS);
  for (const name of ["learned", "unknown", "repeated", "expired", "dropped"]) {
    expect(expected.counts[name], name).toBeGreaterThan(0);
  }
  const written = await readWithJava([broker.address], "chaos-out", "read_uncommitted");
  expect(written.length, "some predictions were aborted").toBeGreaterThan(expected.predictions.length);
}, 900_000);
