/** The other side of the topics: what an application would write and read. */
import { setTimeout as sleep } from "node:timers/promises";
import {
  Admin,
  type BaseOptions,
  Consumer,
  compatibilityPartitioner,
  FetchIsolationLevels,
  Producer,
} from "@platformatic/kafka";
import { clientOptions, disconnect } from "../../src/kafka/client.js";
import type { Fetched } from "../../src/kafka/committed.js";
import { Reader } from "../../src/kafka/reader.js";
import { findTopic } from "../../src/kafka/topics.js";

/** A value that is neither bytes nor text is sent as JSON. */
export interface Sent {
  readonly key?: string | Buffer;
  readonly value: unknown;
  readonly time?: number;
}

function bytes(value: unknown): Buffer | undefined {
  if (value === undefined || Buffer.isBuffer(value)) return value;
  return Buffer.from(typeof value === "string" ? value : JSON.stringify(value));
}

export async function until(what: string, holds: () => unknown, seconds = 180): Promise<void> {
  for (const deadline = Date.now() + seconds * 1000; !(await holds()); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
  }
}

export class Cluster {
  readonly options: BaseOptions;
  readonly admin: Admin;
  private readonly producer: Producer;
  private readonly consumer: Consumer;

  constructor(address: string) {
    this.options = { ...clientOptions({ brokers: [address] }), timeout: 30_000, retries: 60 };
    this.admin = new Admin(this.options);
    this.producer = new Producer({ ...this.options, idempotent: true, partitioner: compatibilityPartitioner });
    this.consumer = new Consumer({ ...this.options, groupId: "observer" });
  }

  async create(name: string, partitions = 1, configs: Record<string, string> = {}): Promise<void> {
    const list = Object.entries(configs).map(([name, value]) => ({ name, value }));
    await this.admin.createTopics({ topics: [name], partitions, configs: list });
    await until(`${name} has leaders`, () => this.ends(name).catch(() => false));
  }

  async send(topic: string, records: readonly Sent[]): Promise<void> {
    for (let at = 0; at < records.length; at += 2000) {
      const messages = records.slice(at, at + 2000).map(({ key, value, time }) => ({
        topic,
        key: bytes(key),
        value: bytes(value),
        timestamp: time === undefined ? undefined : BigInt(time),
      }));
      await this.producer.send({ messages });
    }
  }

  /** Each partition's end, or where its first open transaction begins. */
  async ends(topic: string, isolationLevel: number = FetchIsolationLevels.READ_UNCOMMITTED): Promise<bigint[]> {
    return (await this.consumer.listOffsets({ topics: [topic], isolationLevel })).get(topic) as bigint[];
  }

  /** How many records of a topic the group has yet to commit. */
  async lag(group: string, topic: string): Promise<number> {
    const [{ topics }] = await this.admin.listConsumerGroupOffsets({ groups: [group] });
    const partitions = topics.find(({ name }) => name === topic)?.partitions ?? [];
    const committed = partitions.reduce((sum, { committedOffset }) => sum + Number(committedOffset), 0);
    return (await this.ends(topic)).reduce((sum, end) => sum + Number(end), 0) - committed;
  }

  caughtUp(group: string, topic: string): Promise<void> {
    return until(`${group} has caught up`, async () => (await this.lag(group, topic)) === 0);
  }

  /** Every committed record, partition after partition. */
  async read(name: string): Promise<Fetched[]> {
    const topic = await findTopic(this.admin, name);
    const pages: Fetched[][] = [];
    for (const [partition, end] of (await this.ends(name)).entries()) {
      const reader = new Reader(this.options, partition);
      for (let next = 0n; next < end; ) {
        const page = await reader.read(topic, next);
        pages.push(page.records);
        next = page.next;
      }
      reader.close();
    }
    return pages.flat();
  }

  close(): void {
    for (const client of [this.admin, this.producer, this.consumer]) disconnect(client);
  }
}
