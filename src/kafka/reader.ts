import {
  type BaseOptions,
  Consumer,
  FetchIsolationLevels,
  fetchV13,
  ListOffsetTimestamps,
  NetworkError,
} from "@platformatic/kafka";
import { InputError, quote } from "../core/errors.js";
import { disconnect, guarded } from "./client.js";
import { committedRecords, type Fetched } from "./committed.js";
import { isAnswer } from "./failures.js";
import { acceptFramedSnappy } from "./snappy.js";
import { Store } from "./store.js";
import { findTopic, type Topic } from "./topics.js";

acceptFramedSnappy();

/** The most that one fetch brings, and so the most input in one transaction. A larger batch still comes whole. */
export const FETCH_BYTES = 4 * 1024 * 1024;
const WAIT_MS = 500;

type Answer = Pick<fetchV13.FetchResponsePartition, "records" | "abortedTransactions" | "lastStableOffset">;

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
  private readonly client: Consumer;

  constructor(
    options: BaseOptions,
    private readonly partition: number,
    group = "unused",
  ) {
    // It never joins the group, and only asks for its offsets.
    this.client = guarded(new Consumer({ ...options, groupId: group }));
  }

  /** The next records, after a short wait if there are none. */
  async read(topic: Topic, from: bigint): Promise<Page> {
    try {
      const answer = await this.fetch(topic, from);
      const batch = answer.records?.at(-1);
      const next = batch ? batch.firstOffset + BigInt(batch.lastOffsetDelta + 1) : from;
      return { records: committedRecords(answer, from), from, next, last: next >= answer.lastStableOffset };
    } catch (error) {
      if (!isAnswer(error, "OFFSET_OUT_OF_RANGE")) throw error;
      const earliest = await this.earliest(topic);
      if (from < earliest) return this.read(topic, earliest);
      if (from <= (await this.latest(topic))) throw error;
      throw new InputError(
        `Partition ${this.partition} of ${quote(topic.name)} ends before offset ${from}, which was already read. ` +
          "The cluster has lost records: send the events to a new input topic.",
      );
    }
  }

  /** A state topic from an offset to its end. It stops only between transactions. */
  async readState(topic: Topic, from: bigint, signal?: AbortSignal): Promise<Store> {
    const store = new Store(topic.name);
    const end = await this.latest(topic);
    for (let next = from, done = from >= end; !done; ) {
      signal?.throwIfAborted();
      const page = await this.read(topic, next);
      store.add(page.records);
      next = page.next;
      done = page.last && next >= end;
    }
    return store;
  }

  /** The group's committed offset, or else the first that the topic holds. */
  async start(topic: Topic): Promise<bigint> {
    const topics = [{ topic: topic.name, partitions: [this.partition] }];
    const committed = (await this.client.listCommittedOffsets({ topics })).get(topic.name)?.[this.partition] ?? -1n;
    return committed >= 0n ? committed : this.earliest(topic);
  }

  close(): void {
    disconnect(this.client);
  }

  private earliest(topic: Topic): Promise<bigint> {
    return this.offset(topic, ListOffsetTimestamps.EARLIEST);
  }

  private latest(topic: Topic): Promise<bigint> {
    return this.offset(topic, ListOffsetTimestamps.LATEST);
  }

  private async offset({ name }: Topic, timestamp: bigint): Promise<bigint> {
    const offsets = await this.client.listOffsets({
      topics: [name],
      partitions: { [name]: [this.partition] },
      timestamp,
      isolationLevel: FetchIsolationLevels.READ_UNCOMMITTED,
    });
    return (offsets.get(name) as bigint[])[this.partition];
  }

  private async fetch(topic: Topic, fetchOffset: bigint): Promise<Answer> {
    const { partition, client } = this;
    const now = await findTopic(client, topic.name);
    if (now.id !== topic.id || now.partitions !== topic.partitions) {
      throw new InputError(
        `The topic ${quote(topic.name)} was made anew or given more partitions while it was being read. ` +
          "Start again on a topic with the original number of partitions.",
      );
    }
    const leader = now.leaders[partition];
    if (leader === undefined) throw new NetworkError(`${quote(topic.name)} has no leader for this partition.`);
    const wanted = {
      partition,
      fetchOffset,
      partitionMaxBytes: FETCH_BYTES,
      currentLeaderEpoch: -1,
      lastFetchedEpoch: -1,
    };
    const topics = [{ topicId: topic.id, partitions: [wanted] }];
    const connection = await client.connections.get(leader);
    const isolation = FetchIsolationLevels.READ_COMMITTED;
    // The session 0 with the epoch -1 asks the broker to keep no fetch session.
    const answer = await fetchV13.api.async(connection, WAIT_MS, 1, FETCH_BYTES, isolation, 0, -1, topics, [], "");
    // A broker that throttles a client answers with nothing.
    return answer.responses[0]?.partitions[0] ?? { abortedTransactions: [], lastStableOffset: fetchOffset + 1n };
  }
}
