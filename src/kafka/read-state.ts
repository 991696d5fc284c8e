import { checkOptions } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { Pending } from "../core/pending.js";
import type { Restorable } from "../core/state.js";
import { Cluster, type Topic } from "./client/cluster.js";
import { type ClusterOptions, checkAccess } from "./client/options.js";
import { Reader } from "./client/reader.js";
import { checkName } from "./settings.js";
import { type Counts, noCounts, Store } from "./store.js";

export interface ReadStateOptions extends ClusterOptions {
  /** The state topic. */
  readonly state: string;
  /** Your own classes in the models, as for `load`. */
  readonly classes?: readonly Restorable[];
}

export interface StoredState {
  readonly models: Map<string, Model>;
  /** How many rows wait for a label. */
  readonly waiting: number;
  readonly counts: Counts;
}

/** Loads every committed model of a state topic into this process, without disturbing its workers. */
export async function readState(options: ReadStateOptions): Promise<StoredState> {
  const { state, classes = [] } = checkOptions("readState", options, ["brokers", "tls", "sasl", "state", "classes"]);
  checkName("state", state);
  const cluster = new Cluster(checkAccess(options));
  const result = { models: new Map<string, Model>(), waiting: 0, counts: noCounts() };
  try {
    await cluster.connect();
    const topic = await cluster.find(state);
    if (topic === undefined) {
      const message = `The state topic ${quote(state)} does not exist, or this account may not see it.`;
      throw new InputError(message, { code: "no-such-topic" });
    }
    for (let partition = 0; partition < topic.partitions; partition++) {
      const store = await readPartition(cluster, topic, partition);
      for (const [name, count] of Object.entries(store.checkpoint()?.counts ?? {}) as [keyof Counts, number][]) {
        result.counts[name] = (result.counts[name] ?? 0) + count;
      }
      for (const stored of store.drain(classes)) {
        if ("model" in stored) result.models.set(stored.key, stored.model);
        else if (stored.entry.holds instanceof Pending) result.waiting++;
      }
    }
    return result;
  } finally {
    cluster.close();
  }
}

async function readPartition(cluster: Cluster, topic: Topic, partition: number): Promise<Store> {
  const reader = new Reader(cluster, partition);
  const store = new Store(topic.name);
  try {
    await reader.readToEnd(topic, 0n, (records) => store.add(records));
    return store;
  } finally {
    reader.close();
  }
}
