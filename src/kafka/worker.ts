import { once } from "node:events";
import { presentable } from "./failures.js";
import { Group, type Member } from "./group.js";
import { Partition } from "./partition.js";
import { type Settings, settle, type WorkerOptions } from "./settings.js";
import { prepareTopics, type Topics } from "./topics.js";

/**
 * Runs a model for each key on a Kafka topic, learning each event exactly once. Start more workers with the same
 * options to share the partitions. It returns after `signal` aborts. It waits out an outage once it has started,
 * and throws only what waiting cannot cure.
 */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const settings = settle(options);
  try {
    await new Worker(settings, await prepareTopics(settings)).run(options.signal);
  } catch (error) {
    throw presentable(error);
  }
}

class Worker {
  private readonly group: Group;
  private readonly owned: Map<number, Partition> = new Map();
  /** The latest run on each partition, which may be winding down. None rejects. */
  private readonly runs: Map<number, Promise<void>> = new Map();
  private readonly stopped: AbortController = new AbortController();
  private readonly failures: unknown[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly topics: Topics,
  ) {
    this.group = new Group(settings, (partitions, member) => this.assign(partitions, member));
  }

  async run(signal: AbortSignal | undefined): Promise<void> {
    if (signal?.aborted) return;
    signal?.addEventListener("abort", () => this.stopped.abort(), { signal: this.stopped.signal });
    const leave = new AbortController();
    const attendance = this.group.attend(leave.signal).catch((error) => this.fail(error));
    await once(this.stopped.signal, "abort");
    // The last commits need the membership, so it ends after them.
    for (const partition of this.owned.values()) partition.release();
    await Promise.all(this.runs.values());
    leave.abort();
    await attendance;
    if (this.failures.length > 0) throw this.failures[0];
  }

  /** A partition that stays goes on through the rebalance, with its models in memory. */
  private assign(indexes: readonly number[], member: Member): void {
    this.settings.log(`Generation ${member.generationId} assigns the partitions [${indexes.join(", ")}].`);
    for (const [index, partition] of this.owned) {
      if (indexes.includes(index)) {
        partition.member = member;
      } else {
        partition.release();
        this.owned.delete(index);
      }
    }
    if (this.stopped.signal.aborted) return;
    for (const index of indexes) if (!this.owned.has(index)) this.start(index, member);
  }

  private start(index: number, member: Member): void {
    const partition = new Partition(this.settings, this.topics, this.group, index, member);
    const previous = this.runs.get(index) ?? Promise.resolve();
    this.owned.set(index, partition);
    this.runs.set(
      index,
      previous.then(() => partition.run()).catch((error) => this.fail(error)),
    );
  }

  private fail(error: unknown): void {
    this.failures.push(error);
    this.stopped.abort();
  }
}
