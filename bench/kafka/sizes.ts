/**
 * What a key costs a Kafka worker, in memory and in the state topic. It needs no broker.
 *
 *     npm run bench:kafka-sizes
 *
 * Each figure is the growth from a further 2,000 keys, or from ten more IDs for each key, so fixed costs drop out.
 */
import { setTimeout as sleep } from "node:timers/promises";
import {
  AdaptiveClassifier,
  LogisticRegression,
  type Model,
  Newton,
  pipeline,
  StandardScaler,
} from "../../src/index.js";
import { recordBytes } from "../../src/kafka/client/records.js";
import type { Sink } from "../../src/kafka/client/writer.js";
import { settle } from "../../src/kafka/settings.js";
import { Shard } from "../../src/kafka/shard.js";
import { uniform } from "../speed/data.js";

const KEYS = 2000;
const ROWS = 10;
const IDS = 10;

const adaptive = (): Model => new AdaptiveClassifier({ classes: [false, true], maxClasses: 2 });
const newton = (): Model => pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton() }));

async function memory(): Promise<number> {
  if (!globalThis.gc) throw new Error("Run Node with --expose-gc.");
  // These overflow the kernel's shared 32 MiB, so every matrix moves to an array of its own, as it does with many keys.
  const wide = Array.from({ length: 500 }, (_, i) => i + 1);
  for (let i = 0; i < 40; i++) new LogisticRegression({ optimizer: new Newton() }).learnOne(wide, true);
  // Buffers are freed a moment after the collection that finds them.
  for (let i = 0; i < 3; i++) {
    globalThis.gc();
    await sleep(100);
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** One partition's keys, fed directly. */
class Probe {
  private readonly shard: Shard;
  private readonly random: () => number = uniform(1);

  constructor(
    create: () => Model,
    private readonly features: number,
  ) {
    const sink: Sink = { name: "unused", id: "", partitions: 1, replicas: 1, room: 1_000_000 };
    const settings = settle({ brokers: ["unused:0"], input: "in", output: "out", group: "sizes", create });
    this.shard = new Shard(settings, { input: sink, output: sink, state: sink, deadLetter: sink }, 0);
  }

  row(): Record<string, number> {
    return Object.fromEntries(Array.from({ length: this.features }, (_, i) => [`x${i}`, 100 * this.random()]));
  }

  /** Sends `count` events to each of `KEYS` keys. Gives the bytes of the state records of one `kind`. */
  async feed(prefix: string, count: number, event: (id: string) => object, kind: "model" | "id"): Promise<number> {
    for (let key = 0; key < KEYS; key++) {
      for (let i = 0; i < count; i++) {
        // As long as a UUID.
        const value = Buffer.from(JSON.stringify(event(String(key * count + i).padStart(36, "0"))));
        this.shard.handle({ offset: 0n, time: Date.now(), key: Buffer.from(`${prefix}-${key}`), value });
      }
    }
    const { state, deadLetter } = await this.shard.flush(0n);
    if (deadLetter.length > 0) throw new Error(`${deadLetter.length} events were refused.`);
    const own = state.filter(({ key }) => String(key).startsWith(`["${kind}"`));
    return own.reduce((sum, record) => sum + recordBytes(record), 0);
  }

  learn(prefix: string): Promise<number> {
    return this.feed(prefix, ROWS, () => ({ features: this.row(), label: this.random() < 0.5 }), "model");
  }
}

function print(name: string, held: number, stored: number, count: number): void {
  const kilobytes = (bytes: number): string => `${(bytes / count / 1000).toFixed(2)} kB`;
  console.log(`| ${name} | ${kilobytes(held)} | ${kilobytes(stored)} |`);
}

async function measure(name: string, probe: Probe, withIds = false): Promise<void> {
  await probe.learn("first");
  const before = await memory();
  const models = await probe.learn("shop");
  const learned = await memory();
  print(name, learned - before, models, KEYS);
  if (!withIds) return;
  const rows = await probe.feed("shop", IDS, (id) => ({ id, features: probe.row() }), "id");
  print("One of its waiting rows", (await memory()) - learned, rows, KEYS * IDS);
  const ids = await probe.feed("shop", IDS, (id) => ({ id, label: true }), "id");
  print("One of its finished IDs", (await memory()) - learned, ids, KEYS * IDS);
}

// All are kept, so that freeing one does not count against the next.
const probes = [new Probe(adaptive, 9), new Probe(adaptive, 30), new Probe(newton, 9)];
console.log(`Node ${process.version}, ${process.arch}\n\n| Item | In memory | In the state topic |\n|---|---|---|`);
await measure("An adaptive binary model of 9 numbers", probes[0], true);
await measure("The same of 30 numbers", probes[1]);
await measure("A scaler and a logistic `Newton` of 9 numbers", probes[2]);
