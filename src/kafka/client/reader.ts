import { FetchIsolationLevels, ListOffsetTimestamps } from "@platformatic/kafka";
import { InputError, quote } from "../../core/errors.js";
import { Channel } from "./channel.js";
import type { Cluster, Role, Topic } from "./cluster.js";
import { type Answer, committedRecords } from "./committed.js";
import { isAnswer } from "./failures.js";
import type { Fetched } from "./records.js";
import { FETCH_BY_ID, REQUESTS } from "./requests.js";

/** The most that one fetch brings, and so the most input in one transaction. A larger batch still comes whole. */
export const FETCH_BYTES = 4 * 1024 * 1024;
const WAIT_MS = 500;
/** The session 0 with the epoch -1 asks the broker to keep no fetch session. */
const NO_SESSION = [0, -1] as const;
const NOT_A_REPLICA = -1;

export interface Page {
  readonly records: Fetched[];
  /** Where the page begins: later than was asked if the topic no longer holds that offset. */
  readonly from: bigint;
  readonly next: bigint;
  /** Whether nothing more had been committed. */
  readonly last: boolean;
}

/** Reads the committed records of one partition number, in any topic, on connections of its own. */
export class Reader {
  private readonly channel: Channel;

  constructor(
    private readonly cluster: Cluster,
    private readonly partition: number,
  ) {
    this.channel = new Channel(cluster);
  }

  /** The next records, after a short wait if there are none. */
  async read(topic: Topic, from: bigint): Promise<Page> {
    try {
      const answer = await this.fetch(topic, from);
      // A broker that throttles a client answers with nothing.
      if (answer === undefined) return { records: [], from, next: from, last: false };
      const batch = answer.records?.at(-1);
      const next = batch ? batch.firstOffset + BigInt(batch.lastOffsetDelta + 1) : from;
      return { records: committedRecords(answer, from), from, next, last: next >= answer.lastStableOffset };
    } catch (error) {
      if (!isAnswer(error, "OFFSET_OUT_OF_RANGE")) throw error;
      const earliest = await this.offset(topic, ListOffsetTimestamps.EARLIEST);
      if (from < earliest) return this.read(topic, earliest);
      if (from <= (await this.end(topic))) throw error;
      throw new InputError(
        `Partition ${this.partition} of ${quote(topic.name)} ends before offset ${from}, which was already read. ` +
          "The cluster has lost records: send the events to a new input topic.",
        { code: "records-lost" },
      );
    }
  }

  /** Hands over the records from an offset to the end, and gives that end. It stops only between transactions. */
  async readToEnd(topic: Topic, from: bigint, take: (records: Fetched[]) => void): Promise<bigint> {
    const end = await this.end(topic);
    if (from >= end) return end;
    for (let page = await this.read(topic, from); ; page = await this.read(topic, page.next)) {
      take(page.records);
      if (page.last && page.next >= end) return page.next;
    }
  }

  /** The group's committed offset, or else the first that the topic holds. */
  async start(topic: Topic, groupId: string): Promise<bigint> {
    const wanted = { groupId, memberEpoch: -1, topics: [{ name: topic.name, partitionIndexes: [this.partition] }] };
    const { groups } = await this.channel.to(this.cluster.coordinator("GROUP", groupId), (link) =>
      link.send(REQUESTS.offsetFetch, [wanted], true),
    );
    const committed = groups[0].topics[0]?.partitions[0].committedOffset ?? -1n;
    return committed >= 0n ? committed : this.offset(topic, ListOffsetTimestamps.EARLIEST);
  }

  close(reason?: unknown): void {
    this.channel.close(reason);
  }

  private end(topic: Topic): Promise<bigint> {
    return this.offset(topic, ListOffsetTimestamps.LATEST);
  }

  private async offset(topic: Topic, timestamp: bigint): Promise<bigint> {
    const { topics } = await this.channel.to(this.leader(topic), (link, currentLeaderEpoch) =>
      link.send(REQUESTS.listOffsets, NOT_A_REPLICA, FetchIsolationLevels.READ_UNCOMMITTED, [
        { name: topic.name, partitions: [{ partitionIndex: this.partition, currentLeaderEpoch, timestamp }] },
      ]),
    );
    return topics[0].partitions[0].offset;
  }

  private async fetch(topic: Topic, fetchOffset: bigint): Promise<Answer | undefined> {
    const wanted = { partition: this.partition, fetchOffset, partitionMaxBytes: FETCH_BYTES, lastFetchedEpoch: -1 };
    const limits = [WAIT_MS, 1, FETCH_BYTES, FetchIsolationLevels.READ_COMMITTED] as const;
    const { responses } = await this.channel.to(this.leader(topic), (link, currentLeaderEpoch) => {
      const [api, topicId] = link.takes(FETCH_BY_ID) ? [FETCH_BY_ID, topic.id] : [REQUESTS.fetchByName, topic.name];
      const topics = [{ topicId, partitions: [{ ...wanted, currentLeaderEpoch }] }];
      return link.send(api, ...limits, ...NO_SESSION, topics, [], "");
    });
    return responses[0]?.partitions[0];
  }

  /** The partition's leader, for as long as the topic is still the one that was being read. */
  private leader({ name, id, partitions }: Topic): Role {
    const leader = this.cluster.leader(name, this.partition);
    const locate: Role["locate"] = async () => {
      const now = await this.cluster.topic(name);
      if (now.id === id && now.partitions <= partitions) return leader.locate();
      throw new InputError(
        `The topic ${quote(name)} was made anew or given more partitions while it was being read. ` +
          "Start again on a topic with the original number of partitions.",
        { code: "topic-changed" },
      );
    };
    return { ...leader, locate };
  }
}
