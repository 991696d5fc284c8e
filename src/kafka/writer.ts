import {
  type API,
  addPartitionsToTxnV3,
  type Callback,
  type Consumer,
  kGetApi,
  type Message,
  type MessageToProduce,
  Producer,
} from "@platformatic/kafka";
import { disconnect, guarded } from "./client.js";
import { isStaleMembership } from "./failures.js";
import type { Member } from "./group.js";
import type { Settings } from "./settings.js";
import type { Sink, Topics } from "./topics.js";

/** A record to write. With no value it deletes its key from a compacted topic. */
export interface Outgoing {
  readonly key: Buffer | undefined;
  readonly value: Buffer | undefined;
  readonly headers?: Map<Buffer, Buffer>;
}

/** All that one transaction writes. */
export interface Batch {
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

type Transaction = NonNullable<Producer["transaction"]>;

const TRANSACTION_TIMEOUT_MS = 60_000;

/** An upper bound on what a record takes in a batch, its lengths, offset and time included. */
export function recordBytes({ key, value, headers }: Outgoing): number {
  let bytes = 32 + (key?.length ?? 0) + (value?.length ?? 0);
  if (headers) for (const [name, text] of headers) bytes += 10 + name.length + text.length;
  return bytes;
}

/** The client picks the newest AddPartitionsToTxn, but from version 4 that takes the rights of a broker. */
class UnprivilegedProducer extends Producer {
  override [kGetApi]<Request extends unknown[], Response>(
    name: string,
    callback: Callback<API<Request, Response>>,
  ): void {
    if (name === "AddPartitionsToTxn") (callback as Callback<unknown>)(null, addPartitionsToTxnV3.api);
    else super[kGetApi](name, callback);
  }
}

/**
 * Writes one partition's transactions. The transactional ID belongs to the partition of the state topic and not to
 * the worker, so whoever opens a writer ends the previous one's transaction at once and fences it for good.
 */
export class Writer {
  private readonly producer: Producer;

  constructor(
    settings: Settings,
    private readonly topics: Topics,
    private readonly partition: number,
  ) {
    this.producer = guarded(
      new UnprivilegedProducer({
        ...settings.client,
        idempotent: true,
        transactionalId: `${settings.state}-${partition}`,
        timeout: TRANSACTION_TIMEOUT_MS,
      }),
    );
  }

  /** Fences every earlier writer. From then on, the partition's state changes only through this one. */
  async open(): Promise<void> {
    // The client would claim to be producer 0, which a broker takes for a fenced one.
    const transaction = await this.producer.beginTransaction({ producerId: -1n, producerEpoch: -1 });
    await transaction.cancel();
  }

  /** Writes a batch and its offset, all or nothing. Gives an offset of the state topic just before its checkpoint. */
  async commit(batch: Batch, claim: Claim): Promise<bigint> {
    const { output, deadLetter, state } = this.topics;
    const transaction = await this.producer.beginTransaction();
    try {
      let stateOffset = 0n;
      const shares = [
        this.split(batch.output, output),
        this.split(batch.deadLetter, deadLetter),
        this.split(batch.state, state),
      ];
      for (let round = 0; shares.some((share) => round < share.length); round++) {
        const { offsets } = await transaction.send({ messages: shares.flatMap((share) => share[round] ?? []) });
        stateOffset = offsets?.find(({ topic }) => topic === state.name)?.offset ?? stateOffset;
      }
      await this.addOffset(transaction, batch.next, claim);
      await transaction.commit();
      return stateOffset;
    } catch (error) {
      // Only a courtesy to readers of the output: the next writer to open would abort it too.
      await transaction.abort().catch(() => {});
      throw error;
    }
  }

  close(): void {
    disconnect(this.producer);
  }

  /** The client makes one batch of all that a call sends to a partition, and the broker's limit is on batches. */
  private split(records: readonly Outgoing[], sink: Sink): MessageToProduce[][] {
    const partition = this.partition % sink.partitions;
    const batches: MessageToProduce[][] = [];
    let room = 0;
    for (const record of records) {
      const bytes = recordBytes(record);
      if (bytes > room) {
        batches.push([]);
        room = sink.room;
      }
      room -= bytes;
      const { key, value, headers } = record;
      batches[batches.length - 1].push({ topic: sink.name, partition, key, value, headers });
    }
    return batches;
  }

  /** The coordinator refuses a member of a past generation. One that keeps its partition asks again as the new. */
  private async addOffset(transaction: Transaction, next: bigint, claim: Claim): Promise<void> {
    // Of a consumer and a message, the client reads only these fields.
    await transaction.addConsumer({ groupId: claim.member.groupId } as Consumer);
    const last = { topic: this.topics.input.name, partition: this.partition, offset: next - 1n };
    for (;;) {
      try {
        return await transaction.addOffset({ ...last, metadata: { consumer: claim.member } } as unknown as Message);
      } catch (error) {
        if (!isStaleMembership(error)) throw error;
        await claim.confirmed();
      }
    }
  }
}
