import { Admin, type BaseOptions } from "@platformatic/kafka";
import { checkOptions } from "../core/check.js";
import type { Model } from "../core/model.js";
import { Pending } from "../core/pending.js";
import type { Restorable } from "../core/state.js";
import { type ClusterOptions, clientOptions, disconnect, guarded } from "./client.js";
import { presentable } from "./failures.js";
import { Reader } from "./reader.js";
import { checkName } from "./settings.js";
import { type Counts, noCounts, type Store } from "./store.js";
import { findTopic, type Topic } from "./topics.js";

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
  const client = clientOptions(options);
  const admin = guarded(new Admin(client));
  const result = { models: new Map<string, Model>(), waiting: 0, counts: noCounts() };
  try {
    const topic = await findTopic(admin, checkName("state", state));
    for (let partition = 0; partition < topic.partitions; partition++) {
      const store = await readPartition(client, topic, partition);
      for (const [name, count] of Object.entries(store.checkpoint()?.counts ?? {})) {
        result.counts[name as keyof Counts] += count;
      }
      for (const { key, model, entry } of store.drain(classes)) {
        if (model) result.models.set(key, model);
        else if (entry.holds instanceof Pending) result.waiting++;
      }
    }
    return result;
  } catch (error) {
    throw presentable(error);
  } finally {
    disconnect(admin);
  }
}

async function readPartition(client: BaseOptions, topic: Topic, partition: number): Promise<Store> {
  const reader = new Reader(client, partition);
  try {
    return await reader.readState(topic, 0n);
  } finally {
    reader.close();
  }
}
