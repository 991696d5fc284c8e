import { type MessageRecord, NumericMap, ProduceAcks, type produceV9 } from "@platformatic/kafka";
import { quote } from "../../core/errors.js";
import { Channel } from "./channel.js";
import type { Cluster, Role, Topic } from "./cluster.js";
import { isStaleMembership, KafkaError } from "./failures.js";
import type { Member } from "./group.js";
import { type Outgoing, recordBytes } from "./records.js";
import { REQUESTS } from "./requests.js";

/** A topic that workers write to. */
export interface Sink extends Topic {
  /** How many bytes of records fit in one batch, each counted by `recordBytes`. */
  readonly room: number;
}

export interface Topics {
  readonly input: Topic;
  readonly output: Sink;
  readonly state: Sink;
  readonly deadLetter: Sink;
}

/** All that one transaction writes. */
export interface Changes {
  readonly output: readonly Outgoing[];
  readonly deadLetter: readonly Outgoing[];
  readonly state: readonly Outgoing[];
  /** The offset of the first event that it does not cover. */
  readonly next: bigint;
}

/** The right to write for a partition. */
export interface Claim {
  /** The worker as of the last generation that gave it the partition. */
  readonly member: Member;
  /** Waits for the group's next word, and throws if the partition is being given up. */
  confirmed(): Promise<void>;
}

const SINKS = ["output", "deadLetter", "state"] as const;
const TRANSACTION_TIMEOUT_MS = 60_000;
/** How long a leader waits for its replicas. It is less than we wait for the leader. */
const REPLICATION_MS = 20_000;
const SEQUENCES = 2 ** 31;

/** The broker's limit is on batches. */
function split(records: readonly Outgoing[], sink: Sink, partition: number): MessageRecord[][] {
  const batches: MessageRecord[][] = [];
  let room = 0;
  for (const record of records) {
    const bytes = recordBytes(record);
    if (bytes > room) {
      batches.push([]);
      room = sink.room;
    }
    room -= bytes;
    const { key, value, headers } = record;
    // The client's type leaves out the absent value that deletes a key, though it writes one.
    batches[batches.length - 1].push({ topic: sink.name, partition, key, value: value as Buffer, headers });
  }
  return batches;
}

/**
 * Writes one partition's transactions. The transactional ID belongs to the partition of the state topic and not to
 * the worker, so whoever opens a writer ends the previous one's transaction at once and fences it for good.
 */
export class Writer {
  private readonly channel: Channel;
  private readonly transactionalId: string;
  private readonly coordinator: Role;
  private producerId = -1n;
  private producerEpoch = -1;
  /** The number of each partition's next record, by which a broker knows a batch that is sent again. */
  private readonly sequences: NumericMap = new NumericMap();
  private stateEnd: bigint | undefined = undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly topics: Topics,
    private readonly partition: number,
  ) {
    this.channel = new Channel(cluster);
    this.transactionalId = `${topics.state.name}-${partition}`;
    this.coordinator = cluster.coordinator("TRANSACTION", this.transactionalId);
  }

  /** Fences every earlier writer. From then on, the partition's state changes only through this one. */
  async open(): Promise<void> {
    const { producerId, producerEpoch } = await this.channel.to(this.coordinator, (link) =>
      link.send(REQUESTS.initProducerId, this.transactionalId, TRANSACTION_TIMEOUT_MS, -1n, -1),
    );
    this.producerId = producerId;
    this.producerEpoch = producerEpoch;
  }

  /**
   * Lets the first transaction commit only if its state lands at this offset. A broker that does not yet know that it
   * was replaced as leader shows an early end, and going on from there would learn events twice.
   */
  follow(stateEnd: bigint): void {
    this.stateEnd = stateEnd;
  }

  /** Writes the changes and their offset, all or nothing. Gives an offset of the state topic just before its checkpoint. */
  async commit(changes: Changes, claim: Claim): Promise<bigint> {
    let stateOffsets: bigint[];
    try {
      stateOffsets = await this.write(changes);
      this.checkFollows(stateOffsets[0]);
      await this.addOffset(changes.next, claim);
    } catch (error) {
      // Only a courtesy to readers of the output, as the next writer to open would abort it too. With a request
      // unanswered it is no courtesy: records that arrive after the abort would leave a transaction open for good.
      const unanswered = error instanceof KafkaError && error.answer === undefined;
      if (!unanswered) await this.end(false).catch(() => {});
      throw error;
    }
    await this.end(true);
    return stateOffsets.at(-1) ?? 0n;
  }

  close(): void {
    this.channel.close();
  }

  private partitionOf(sink: Sink): number {
    return this.partition % sink.partitions;
  }

  /** Gives the offset of each batch of state. */
  private async write(changes: Changes): Promise<bigint[]> {
    const { transactionalId, producerId, producerEpoch } = this;
    const topics = SINKS.filter((role) => changes[role].length > 0)
      .map((role) => this.topics[role])
      .map((sink) => ({ name: sink.name, partitions: [this.partitionOf(sink)] }));
    const transaction = { transactionalId, producerId, producerEpoch, topics, verifyOnly: false };
    await this.channel.to(this.coordinator, (link) => link.send(REQUESTS.addPartitionsToTxn, [transaction]));
    const writes = SINKS.map((role) => this.produce(changes[role], this.topics[role]));
    // None may still be under way when the transaction is aborted.
    const failures = (await Promise.allSettled(writes)).flatMap((write) => ("reason" in write ? [write.reason] : []));
    if (failures.length > 0) throw failures.find((failure) => !failure.answer) ?? failures[0];
    return writes[SINKS.indexOf("state")];
  }

  private async produce(records: readonly Outgoing[], sink: Sink): Promise<bigint[]> {
    const { transactionalId, producerId, producerEpoch, sequences } = this;
    const producer = { transactionalId, producerId, producerEpoch, sequences };
    const partition = this.partitionOf(sink);
    const name = `${sink.name}:${partition}`;
    const offsets: bigint[] = [];
    for (const messages of split(records, sink, partition)) {
      const response = await this.channel.to(this.cluster.leader(sink.name, partition), (link) =>
        link.send(REQUESTS.produce, ProduceAcks.ALL, REPLICATION_MS, messages, producer),
      );
      sequences.set(name, ((sequences.get(name) ?? 0) + messages.length) % SEQUENCES);
      offsets.push((response as produceV9.ProduceResponse).responses[0].partitionResponses[0].baseOffset);
    }
    return offsets;
  }

  private checkFollows(offset: bigint): void {
    const { stateEnd } = this;
    this.stateEnd = undefined;
    if (stateEnd === undefined || stateEnd === offset) return;
    throw new KafkaError(`${quote(this.topics.state.name)} was read up to offset ${stateEnd}, but ended at ${offset}.`);
  }

  /** The coordinator refuses a member of a past generation. One that keeps its partition asks again as the new. */
  private async addOffset(next: bigint, claim: Claim): Promise<void> {
    const { transactionalId, producerId, producerEpoch } = this;
    const { groupId } = claim.member;
    await this.channel.to(this.coordinator, (link) =>
      link.send(REQUESTS.addOffsetsToTxn, transactionalId, producerId, producerEpoch, groupId),
    );
    const producer = [transactionalId, groupId, producerId, producerEpoch] as const;
    const offset = { partitionIndex: this.partition, committedOffset: next, committedLeaderEpoch: -1 };
    const topics = [{ name: this.topics.input.name, partitions: [offset] }];
    for (;;) {
      const { generationId, memberId } = claim.member;
      try {
        await this.channel.to(this.cluster.coordinator("GROUP", groupId), (link) =>
          link.send(REQUESTS.txnOffsetCommit, ...producer, generationId, memberId, null, topics),
        );
        return;
      } catch (error) {
        if (!isStaleMembership(error)) throw error;
        await claim.confirmed();
      }
    }
  }

  private async end(commit: boolean): Promise<void> {
    await this.channel.to(this.coordinator, (link) =>
      link.send(REQUESTS.endTxn, this.transactionalId, this.producerId, this.producerEpoch, commit),
    );
  }
}
