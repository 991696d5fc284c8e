import { once } from "node:events";
import { Cluster } from "./client/cluster.js";
import { Group, type Member } from "./client/group.js";
import type { Topics } from "./client/writer.js";
import { Partition } from "./partition.js";
import { type Settings, settle, type WorkerOptions } from "./settings.js";
import { prepareTopics } from "./topics.js";

/**
 * Runs a model for each key on a Kafka topic, learning each event exactly once. Start more workers with the same
 * options to share the partitions. It returns after `signal` aborts. It waits out an outage once it has started,
 * and throws only what waiting cannot cure.
 */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const settings = settle(options);
  if (settings.defaultLabel !== undefined && options.maxAge === undefined) {
    settings.log(
      "Warning: with a default label, a row is learned only when its time runs out, which is after seven days.",
    );
  }
  const cluster = new Cluster(settings.access);
  try {
    await cluster.connect();
    await new Worker(cluster, settings, await prepareTopics(cluster, settings)).run(options.signal);
  } finally {
    cluster.close();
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
    private readonly cluster: Cluster,
    private readonly settings: Settings,
    private readonly topics: Topics,
  ) {
    this.group = new Group(cluster, settings, topics.input, (partitions, member) => this.assign(partitions, member));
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
    const partition = new Partition(this.cluster, this.settings, this.topics, this.group, index, member);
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
