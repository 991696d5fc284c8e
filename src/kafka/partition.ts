import { InputError, quote } from "../core/errors.js";
import type { Cluster } from "./client/cluster.js";
import { persist } from "./client/failures.js";
import type { Group, Member } from "./client/group.js";
import { type Page, Reader } from "./client/reader.js";
import { type Changes, type Claim, type Topics, Writer } from "./client/writer.js";
import { paced } from "./pace.js";
import type { Settings } from "./settings.js";
import { Shard } from "./shard.js";
import { type Checkpoint, Store } from "./store.js";
import { partitionsDiffer } from "./topics.js";

/** The work on one partition while the worker has it: fence, restore, and then read, learn and commit in turn. */
export class Partition implements Claim {
  private readonly released: AbortController = new AbortController();
  private shard: Shard | undefined = undefined;
  /** The offset of the first event that is not committed. */
  private next = 0n;
  /** What the shard has learned beyond that, until its commit is known to have succeeded. */
  private unsettled: Changes | undefined = undefined;
  /** The latest checkpoint is never before this offset of the state topic. */
  private stateOffset = 0n;

  constructor(
    private readonly cluster: Cluster,
    private readonly settings: Settings,
    private readonly topics: Topics,
    private readonly group: Group,
    private readonly index: number,
    public member: Member,
  ) {}

  /** Works until `release`. */
  async run(): Promise<void> {
    let attempts = 0;
    const attempt = async (): Promise<void> => {
      // A worker that was fenced must not fence the rightful owner in return.
      if (attempts++ > 0) await this.confirmed();
      await this.work();
    };
    await persist(attempt, this.released.signal, (message) => this.log(message));
    const counts = this.unsettled ? undefined : this.shard?.counts;
    const totals = Object.entries(counts ?? {}).map(([name, count]) => `${name} ${count}`);
    this.log(counts ? `released at offset ${this.next}, with ${totals.join(", ")}.` : "released.");
  }

  /** Makes `run` return, after it has tried to commit what it has learned. */
  release(): void {
    this.released.abort();
  }

  confirmed(): Promise<void> {
    return this.group.confirmed(this.released.signal);
  }

  private async work(): Promise<void> {
    const reader = new Reader(this.cluster, this.index);
    const writer = new Writer(this.cluster, this.topics, this.index);
    const { signal } = this.released;
    // Only a commit is worth waiting for.
    const stopReading = (): void => reader.close(signal.reason);
    signal.addEventListener("abort", stopReading);
    try {
      await writer.open();
      signal.throwIfAborted();
      const shard = (await this.resume(reader, writer)) ?? (await this.restore(reader, writer));
      await this.commit(writer);
      while (!signal.aborted) {
        await this.learn(await reader.read(this.topics.input, this.next), shard, writer);
      }
    } finally {
      signal.removeEventListener("abort", stopReading);
      reader.close();
      writer.close();
    }
  }

  private async learn({ records, from, next }: Page, shard: Shard, writer: Writer): Promise<void> {
    const { signal } = this.released;
    if (from > this.next) this.log(`offsets ${this.next} to ${from - 1n} were deleted before they were read.`);
    for (let handled = 0; this.next < next && !signal.aborted; ) {
      await paced(records.slice(handled), (record) => {
        shard.handle(record);
        handled++;
        return !shard.full && !signal.aborted;
      });
      this.unsettled = await shard.flush(records[handled]?.offset ?? next);
      await this.commit(writer);
    }
  }

  private async commit(writer: Writer): Promise<void> {
    if (this.unsettled === undefined) return;
    this.stateOffset = await writer.commit(this.unsettled, this);
    this.next = this.unsettled.next;
    this.unsettled = undefined;
  }

  /**
   * After a fault, keeps the models in memory if the topic shows that they are still right. State follows from the
   * offset alone, so it does not matter which worker committed it.
   */
  private async resume(reader: Reader, writer: Writer): Promise<Shard | undefined> {
    if (this.shard === undefined) return undefined;
    const { input } = this.topics;
    const checkpoint = (await this.readState(reader, writer)).checkpoint();
    const committed = checkpoint?.inputId === input.id ? checkpoint.next : this.next;
    if (committed === this.unsettled?.next) this.unsettled = undefined;
    else if (committed !== this.next) return undefined;
    this.next = committed;
    this.log(`resumed at offset ${committed}.`);
    return this.shard;
  }

  private async restore(reader: Reader, writer: Writer): Promise<Shard> {
    const { input } = this.topics;
    this.shard = undefined;
    this.unsettled = undefined;
    this.stateOffset = 0n;
    const store = await this.readState(reader, writer);
    const checkpoint = store.checkpoint();
    if (checkpoint) this.checkOwner(checkpoint);
    const shard = new Shard(this.settings, this.topics, this.index);
    await shard.restore(store, this.released.signal);
    this.next = checkpoint?.inputId === input.id ? checkpoint.next : await reader.start(input, this.settings.group);
    this.shard = shard;
    this.log(`restored ${shard.size} models, at offset ${this.next}.`);
    return shard;
  }

  /** The state from `stateOffset` on. The writer is told where that ended. */
  private async readState(reader: Reader, writer: Writer): Promise<Store> {
    const store = new Store(this.topics.state.name);
    const end = await reader.readToEnd(this.topics.state, this.stateOffset, (records) => store.add(records));
    writer.follow(end);
    return store;
  }

  private checkOwner({ group, partitions }: Checkpoint): void {
    const { input, state } = this.topics;
    if (partitions !== input.partitions) throw partitionsDiffer(input, state.name, partitions);
    if (group === this.settings.group) return;
    throw new InputError(
      `${quote(state.name)} holds the state of the group ${quote(group)}. Give each group its own.`,
      { code: "state-of-another-group" },
    );
  }

  private log(message: string): void {
    this.settings.log(`Partition ${this.index}: ${message}`);
  }
}
