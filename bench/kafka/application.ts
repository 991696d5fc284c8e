/** The other side of the topics: what an application would write and read. */
import { setTimeout as sleep } from "node:timers/promises";
import {
  Admin,
  type BaseOptions,
  compatibilityPartitioner,
  FetchIsolationLevels,
  ListOffsetTimestamps,
  Producer,
} from "@platformatic/kafka";
import { createTopic } from "../../src/kafka/client/admin.js";
import { Channel } from "../../src/kafka/client/channel.js";
import { Cluster } from "../../src/kafka/client/cluster.js";
import { isOutage } from "../../src/kafka/client/failures.js";
import { checkAccess } from "../../src/kafka/client/options.js";
import { Reader } from "../../src/kafka/client/reader.js";
import type { Fetched } from "../../src/kafka/client/records.js";
import { REQUESTS } from "../../src/kafka/client/requests.js";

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

/** Waits for a condition. While brokers cannot tell, it does not hold. */
export async function until(what: string, holds: () => unknown, seconds = 180): Promise<void> {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(50)) {
    try {
      if (await holds()) return;
    } catch (error) {
      if (!isOutage(error)) throw error;
    }
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

export function clientOptions(brokers: readonly string[]): BaseOptions {
  return { clientId: "application", bootstrapBrokers: [...brokers], timeout: 30_000, retries: 200, retryDelay: 100 };
}

export class Application {
  readonly options: BaseOptions;
  readonly admin: Admin;
  readonly cluster: Cluster;
  private readonly channel: Channel;
  private readonly producer: Producer;

  constructor(...brokers: string[]) {
    this.options = clientOptions(brokers);
    this.admin = new Admin(this.options);
    this.producer = new Producer({ ...this.options, idempotent: true, partitioner: compatibilityPartitioner });
    this.cluster = new Cluster(checkAccess({ brokers }));
    this.channel = new Channel(this.cluster);
  }

  async create(name: string, partitions = 1, configs: Record<string, string> = {}, replicas = 1): Promise<void> {
    await createTopic(this.cluster, { name, partitions, replicas }, configs);
    await until(`${name} has leaders`, () => this.ends(name));
  }

  async send(topic: string, records: readonly Sent[], atOnce = 2000): Promise<void> {
    for (let at = 0; at < records.length; at += atOnce) {
      const messages = records.slice(at, at + atOnce).map(({ key, value, time }) => ({
        topic,
        key: bytes(key),
        value: bytes(value),
        timestamp: time === undefined ? undefined : BigInt(time),
      }));
      await this.producer.send({ messages });
    }
  }

  /** Each partition's end, or where its first open transaction begins. */
  async ends(name: string, isolation: number = FetchIsolationLevels.READ_UNCOMMITTED): Promise<bigint[]> {
    const end = async (partitionIndex: number): Promise<bigint> => {
      const partitions = [{ partitionIndex, currentLeaderEpoch: -1, timestamp: ListOffsetTimestamps.LATEST }];
      const { topics } = await this.channel.to(this.cluster.leader(name, partitionIndex), (link) =>
        link.send(REQUESTS.listOffsets, -1, isolation, [{ name, partitions }]),
      );
      return topics[0].partitions[0].offset;
    };
    const { partitions } = await this.cluster.topic(name);
    return Promise.all(Array.from({ length: partitions }, (_, partition) => end(partition)));
  }

  /** How many records of a topic the group has yet to commit. */
  async lag(groupId: string, topic: string): Promise<number> {
    const { groups } = await this.channel.to(this.cluster.coordinator("GROUP", groupId), (link) =>
      link.send(REQUESTS.offsetFetch, [{ groupId, memberEpoch: -1, topics: null }], false),
    );
    const partitions = groups[0].topics.find(({ name }) => name === topic)?.partitions ?? [];
    const committed = partitions.reduce((sum, { committedOffset }) => sum + Number(committedOffset), 0);
    return (await this.ends(topic)).reduce((sum, end) => sum + Number(end), 0) - committed;
  }

  caughtUp(group: string, topic: string): Promise<void> {
    return until(`${group} has caught up`, async () => (await this.lag(group, topic)) === 0);
  }

  /** Every committed record, partition after partition. */
  async read(name: string): Promise<Fetched[]> {
    const topic = await this.cluster.topic(name);
    const pages: Fetched[][] = [];
    for (let partition = 0; partition < topic.partitions; partition++) {
      const reader = new Reader(this.cluster, partition);
      await reader.readToEnd(topic, 0n, (records) => pages.push(records)).finally(() => reader.close());
    }
    return pages.flat();
  }

  async close(): Promise<void> {
    this.channel.close();
    this.cluster.close();
    await Promise.all([this.admin.close(), this.producer.close()]);
  }
}
