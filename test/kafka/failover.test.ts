/** Three brokers, of which one at a time fails. A group on each major of the client reads the same events. */
import { readState } from "online-newton/kafka";
import { afterAll, beforeAll, expect, onTestFailed, onTestFinished, test } from "vitest";
import { Application, until } from "../../bench/kafka/application.js";
import { Broker } from "../../bench/kafka/broker.js";
import { Command } from "../../bench/kafka/command.js";
import { topicConfigs } from "../../src/kafka/client/admin.js";
import { addressText } from "../../src/kafka/client/options.js";
import { REQUESTS } from "../../src/kafka/client/requests.js";
import { MAJORS, program, runScript } from "./clients.js";
import { expectOneProcess } from "./exact.js";
import { javaProducer } from "./java.js";
import { eventStream } from "./stream.js";

const PARTITIONS = 3;
/** What each major's group runs, as flags and as the library's options. */
const RUNS = {
  1: { flags: { "max-waiting": 5, "max-age": 2 }, join: { maxWaiting: 5, maxAge: 2000 } },
  2: {
    flags: { "max-waiting": 8, "max-age": 2, "default-label": "false", "no-drift": true },
    join: { maxWaiting: 8, maxAge: 2000, defaultLabel: false },
    model: { drift: false },
  },
};
const RECOVERY_SECONDS = 60;

let brokers: Broker[];
let addresses: string[];
let application: Application;

beforeAll(async () => {
  // A broker that returns soon gets its partitions back, so leaders also move while all is well.
  brokers = await Broker.start(3, { properties: { "leader.imbalance.check.interval.seconds": 3 } });
  addresses = brokers.map(({ address }) => address);
  application = new Application(...addresses);
  await until("the brokers know each other", async () => (await metadata([])).brokers.length === 3);
  await application.create("events", PARTITIONS, { "min.insync.replicas": "2" }, 3);
});

afterAll(async () => {
  await Command.killAll();
  await Promise.all(brokers?.map((broker) => broker.stop()) ?? []);
  await application?.close();
});

const metadata = (topics) => application.cluster.ask((link) => link.send(REQUESTS.metadata, topics, false, false));
const holder = async (role) => brokers[addresses.indexOf(addressText(await role.locate()))];

async function shapeOf(topic) {
  const configs = await topicConfigs(application.cluster, topic, ["min.insync.replicas"]);
  return [(await application.cluster.topic(topic)).replicas, configs.get("min.insync.replicas").value];
}

async function started(group, flags = {}) {
  const topics = { input: "events", output: `${group}-out` };
  const worker = new Command({ brokers: addresses.join(), ...topics, group, task: "binary", ...flags });
  await until("it has started", () => worker.partitions.length > 0 || !worker.running);
  await worker.signal("SIGTERM").exited;
  return worker.output;
}

test("new topics are replicated as the input is, or as asked, and a state topic that is less safe gets a warning", async () => {
  expect(await started("like")).not.toContain("Warning");
  for (const topic of ["like-state", "like-out", "like-dead-letter"]) expect(await shapeOf(topic)).toEqual([3, "2"]);

  const single = await started("single", { "replication-factor": 1 });
  expect(single).toContain(
    '"single-state" is less safe than the input: its replication factor is 1, and the input\'s 3',
  );
  expect(await shapeOf("single-state")).toEqual([1, "1"]);

  await application.create(
    "lax-state",
    PARTITIONS,
    { "cleanup.policy": "compact", "unclean.leader.election.enable": "true" },
    3,
  );
  expect(await started("lax")).toMatch(/min.insync.replicas=1, and the input 2.*\n.*election.enable=true/);
  expect(await started("many", { "replication-factor": 4 })).toMatch(/cannot be created.*Lower --replication-factor/);
});

test("a killed coordinator, a killed leader and a paused first broker stop no worker, and change no bit", async () => {
  // Each broker has the only replica of one of its partitions.
  await application.create("unrelated", 3);
  const groupOf = (major) => `client-${major}`;
  const groups = MAJORS.map(groupOf);
  // The offsets have one partition, so every group has the same coordinator: that partition's first replica.
  const coordinating = application.cluster.coordinator("GROUP", groups[0]);
  await until("there is a coordinator", () => coordinating.locate());
  const coordinator = brokers[(await metadata(["__consumer_offsets"])).topics[0].partitions[0].replicaNodes[0]];
  const [leader, first] = brokers.filter((broker) => broker !== coordinator);
  const listed = [first, leader, coordinator].map(({ address }) => address);

  const producer = javaProducer(listed, "events");
  onTestFinished(producer.close);
  const next = eventStream(100, Date.now() - 3_600_000);
  const events = [];
  const workers: Command[] = [];
  onTestFailed(() => console.error(workers.map(({ output }, i) => `Worker ${i}\n${output}`).join("\n")));

  function feed(count) {
    const more = Array.from({ length: count }, next);
    events.push(...more);
    return producer.send(more);
  }

  function addWorkers() {
    for (const major of MAJORS) {
      const group = groupOf(major);
      const flags = { brokers: listed.join(), input: "events", output: `${group}-out`, group, task: "binary" };
      workers.push(new Command({ ...flags, ...RUNS[major].flags }, {}, program(major)));
    }
  }

  async function settled() {
    expect(workers.filter(({ running }) => !running)).toEqual([]);
    const lags = await Promise.all(groups.map((group) => application.lag(group, "events")));
    return lags.every((lag) => lag === 0) && workers.every(({ partitions }) => partitions.length > 0);
  }

  /** Strikes while the workers are busy. Events that come afterwards must be committed with the broker still away. */
  async function survive(name, strike) {
    await feed(1500);
    const struck = performance.now();
    await strike();
    await feed(1000);
    await until(`the workers have recovered from ${name}`, settled, RECOVERY_SECONDS);
    const seconds = (performance.now() - struck) / 1000;
    console.log(`Recovered from ${name} in ${seconds.toFixed(0)} s.`);
    expect(seconds).toBeLessThan(RECOVERY_SECONDS);
  }

  async function whole() {
    const written = groups.flatMap((group) => [`${group}-state`, `${group}-out`, `${group}-dead-letter`]);
    await until("every replica is in sync", async () => {
      const { topics } = await metadata(["events", "__consumer_offsets", "__transaction_state", ...written]);
      return topics.every(({ partitions }) => partitions.every(({ isrNodes }) => isrNodes.length === 3));
    });
  }

  const leads = async (broker) =>
    (await metadata(["events"])).topics[0].partitions.some(({ leaderId }) => brokers[leaderId] === broker);

  addWorkers();
  addWorkers();
  await feed(1000);
  await until("the workers are under way", settled);

  await until("it is the coordinator", async () => (await holder(coordinating)) === coordinator);
  await survive("a killed coordinator", () => coordinator.kill());

  // A third worker of each group starts, beside a topic that has lost a partition.
  const offline = { failsOnAnOfflinePartition: { address: first.address, topic: "unrelated" } };
  for (const major of MAJORS) {
    expect(await runScript(major, "flaws.ts", offline)).toEqual({ failsOnAnOfflinePartition: true });
  }
  addWorkers();
  await until("the new workers have partitions", settled);
  await coordinator.launch();
  await whole();

  await until("it leads a partition", () => leads(leader));
  await survive("a killed leader", () => leader.kill());
  await leader.launch();
  await whole();

  await until("it leads a partition", () => leads(first));
  await survive("a paused first broker", () => first.signal("SIGSTOP"));
  const { counts } = await readState({ brokers: listed, state: `${groups[0]}-state` });
  expect(counts.events).toBe(events.length);
  // The paused broker may be the controller, which the creation of topics has to go through.
  expect(await started("late", { brokers: listed.join() })).toContain("assigns the partitions [0, 1, 2]");
  // It wakes believing that it still leads, and with requests of before to answer.
  await survive("its return", () => first.signal("SIGCONT"));
  await whole();

  expect(await Promise.all(workers.map((worker) => worker.signal("SIGTERM").exited))).toEqual(workers.map(() => 0));
  const runs = await Promise.all(
    MAJORS.map((major) => expectOneProcess(application, groupOf(major), major, { events, ...RUNS[major] })),
  );
  expect(runs[1].counts.defaulted).toBeGreaterThan(100);
}, 900_000);
