/**
 * Events per second through a real broker: workers beside a bare consume-and-produce loop on the same client.
 *
 *     npm run bench:kafka -- [--events 100000] [--rounds 3]
 *
 * A round's events are written in one transaction, so that they appear all at once to processes that are already
 * running. The clock runs from that commit until the group has committed the last of them.
 */
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { Consumer, type Message, Producer } from "@platformatic/kafka";
import { FETCH_BYTES } from "../../src/kafka/client/reader.js";
import { uniform } from "../speed/data.js";
import { Application, clientOptions, until } from "./application.js";
import { Broker } from "./broker.js";
import { Command } from "./command.js";

const PARTITIONS = 4;
const FEATURES = 9;
/** As many of the bare loop's records as safely fit under the broker's limit of 1 MB on a batch. */
const BARE_BATCH = 5000;
/** The least share of the bare loop that one worker should reach. */
const TARGET = 0.5;

interface Case {
  readonly name: string;
  /** None means the bare loop. */
  readonly workers: number;
  readonly keys: number;
  /** Whether labels come apart, half a round after their predictions. */
  readonly late?: boolean;
  /** The share of `--events` in each of its rounds, for a slow case. */
  readonly scale?: number;
}

const CASES: readonly Case[] = [
  { name: "Bare loop", workers: 0, keys: 1000 },
  { name: "One worker, 1,000 keys", workers: 1, keys: 1000 },
  { name: "Two workers, 1,000 keys", workers: 2, keys: 1000 },
  { name: "One worker, 1,000 keys, late labels", workers: 1, keys: 1000, late: true },
  { name: "One worker, 50,000 keys", workers: 1, keys: 50_000, scale: 0.2 },
];

/** At least once, with no parsing, state or transaction. It answers each event with the same ready-made prediction. */
async function bareLoop(address: string, group: string): Promise<void> {
  const options = clientOptions([address]);
  const consumer = new Consumer({ ...options, groupId: group, autocommit: false, maxWaitTime: 500 });
  const producer = new Producer({ ...options, idempotent: true });
  const probabilities = { false: 1 / 3, true: 2 / 3 };
  const value = Buffer.from(JSON.stringify({ offset: 100_000, prediction: true, probabilities }));
  const sizes = {
    maxBytes: PARTITIONS * FETCH_BYTES,
    maxBytesPerPartition: FETCH_BYTES,
    highWaterMark: 4 * BARE_BATCH,
  };
  const stream = await consumer.consume({ topics: [`${group}-in`], mode: "earliest", ...sizes });
  process.once("disconnect", () => process.exit()).send?.("ready");
  for await (const first of stream) {
    const batch: Message[] = [first];
    while (batch.length < BARE_BATCH && stream.readableLength > 0) batch.push(stream.read());
    await producer.send({
      messages: batch.map(({ key, partition }) => ({ topic: `${group}-out`, partition, key, value })),
    });
    const last = new Map<number, Message>();
    for (const message of batch) last.set(message.partition, message);
    await Promise.all([...last.values()].map((message) => message.commit()));
  }
}

/** Gives one event after another. Keys are drawn evenly, which is the worst case for saving state. */
function source({ keys, late }: Case, delay: number): () => { shop: number; event: object } {
  const random = uniform(1);
  const waiting: { shop: number; event: object }[] = [];
  let labelled = 0;
  return () => {
    if (waiting.length - labelled > delay / 2) return waiting[labelled++];
    const shop = Math.floor(random() * keys);
    const values = Array.from({ length: FEATURES }, () => Math.round(random() * 1e4) / 100);
    const features = Object.fromEntries(values.map((value, i) => [`x${i}`, value]));
    const label = values[0] + 50 * random() > values[1] + (shop % 50);
    if (!late) return { shop, event: { features, label } };
    const id = waiting.length;
    waiting.push({ shop, event: { id, label } });
    return { shop, event: { id, features } };
  };
}

/** Starts a case's processes, and gives a function that ends them. */
async function launch({ workers }: Case, address: string, group: string): Promise<() => unknown> {
  if (workers === 0) {
    const child = fork(process.argv[1], ["--bare", group, "--brokers", address]);
    await once(child, "message");
    return () => child.kill();
  }
  const flags = { brokers: address, input: `${group}-in`, output: `${group}-out`, group, task: "binary" };
  const commands = Array.from({ length: workers }, () => new Command(flags));
  await until("the workers share the partitions", () =>
    commands.every(({ partitions }) => partitions.length === PARTITIONS / workers),
  );
  return Command.killAll;
}

/** The rate of each round but the first, which warms up. */
async function measure(item: Case, address: string, group: string, events: number, rounds: number): Promise<number[]> {
  const application = new Application(address);
  const producer = new Producer({ ...application.options, idempotent: true, transactionalId: group, timeout: 600_000 });
  const topic = `${group}-in`;
  for (const name of [topic, `${group}-out`]) await application.create(name, PARTITIONS);
  const next = source(item, events / 2);
  const stop = await launch(item, address, group);
  const rates: number[] = [];
  try {
    for (let round = 0; round <= rounds; round++) {
      const transaction = await producer.beginTransaction();
      for (let sent = 0; sent < events; sent += 2000) {
        const messages = Array.from({ length: Math.min(2000, events - sent) }, next).map(({ shop, event }) => ({
          topic,
          partition: shop % PARTITIONS,
          key: Buffer.from(`shop-${shop}`),
          value: Buffer.from(JSON.stringify(event)),
        }));
        await transaction.send({ messages });
      }
      await transaction.commit();
      const start = performance.now();
      // The bare loop's offsets stop short of each partition's commit marker.
      await until("the round is done", async () => (await application.lag(group, topic)) <= PARTITIONS, 900);
      rates.push((1000 * events) / (performance.now() - start));
    }
    const refused = item.workers > 0 ? await application.read(`${group}-dead-letter`) : [];
    if (refused.length > 0) throw new Error(`${refused.length} events were refused, and so not learned.`);
    return rates.slice(1).sort((a, b) => a - b);
  } finally {
    await stop();
    await producer.close();
    await application.close();
  }
}

async function compare(events: number, rounds: number): Promise<void> {
  const [broker] = await Broker.start(1, { heap: "1g" });
  const whole = (rate: number): string => (Math.round(rate / 100) * 100).toLocaleString("en");
  try {
    console.log(
      `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, ${rounds} rounds of ${events} events\n`,
    );
    console.log("| Case | Events per second | Range | Share of the bare loop |\n|---|---|---|---|");
    const medians: number[] = [];
    for (const [index, item] of CASES.entries()) {
      const count = Math.ceil(events * (item.scale ?? 1));
      const rates = await measure(item, broker.address, `bench-${index}`, count, rounds);
      const median = rates[rates.length >> 1];
      medians.push(median);
      const range = `${whole(rates[0])} to ${whole(rates[rates.length - 1])}`;
      console.log(`| ${item.name} | ${whole(median)} | ${range} | ${(median / medians[0]).toFixed(2)} |`);
    }
    const met = medians[1] >= TARGET * medians[0];
    console.log(`\nOne worker ${met ? "reaches" : "misses"} the target of ${TARGET} of the bare loop.`);
    if (!met) process.exitCode = 1;
  } finally {
    await Command.killAll();
    await broker.stop();
  }
}

const { values } = parseArgs({
  options: {
    events: { type: "string", default: "100000" },
    rounds: { type: "string", default: "3" },
    // These two are how this file starts the bare loop in a process of its own.
    bare: { type: "string" },
    brokers: { type: "string" },
  },
});
if (values.bare && values.brokers) await bareLoop(values.brokers, values.bare);
else await compare(Number(values.events), Number(values.rounds));
