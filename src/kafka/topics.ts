import { setTimeout as sleep } from "node:timers/promises";
import { Admin, type Base, type Broker, ConfigResourceTypes } from "@platformatic/kafka";
import { InputError, quote } from "../core/errors.js";
import { disconnect, guarded } from "./client.js";
import { isAnswer } from "./failures.js";
import type { Settings } from "./settings.js";

export interface Topic {
  readonly name: string;
  readonly id: string;
  readonly partitions: number;
  readonly leaders: readonly (Broker | undefined)[];
}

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

/** Room for the longest key, ID and reason, and as much again for a value. */
const SMALLEST_LIMIT = 32 * 1024;
const LARGEST_BATCH = 8 * 1024 * 1024;
/** A batch's header takes 61 bytes. The rest is for a broker that compresses, which can make a batch grow. */
const BATCH_MARGIN = 1024;

const STATE_CONFIGS = [
  { name: "cleanup.policy", value: "compact" },
  // The newest segment is never compacted, and at the default of 1 GiB a worker would read all that on every start.
  { name: "segment.bytes", value: String(64 * 1024 * 1024) },
];

export async function findTopic(client: Base, name: string): Promise<Topic> {
  const { topics, brokers } = await client.metadata({ topics: [name] });
  const topic = topics.get(name);
  if (topic === undefined) throw new InputError(`${quote(name)} is one of Kafka's own topics. Name another.`);
  const leaders = topic.partitions.map(({ leader }) => brokers.get(leader));
  return { name, id: topic.id, partitions: topic.partitionsCount, leaders };
}

/** Makes the topics that are missing, and refuses any that would lose or mix up state. */
export async function prepareTopics(settings: Settings): Promise<Topics> {
  const admin = guarded(new Admin({ ...settings.client, timeout: 30_000 }));
  try {
    const existing = await admin.listTopics();
    if (!existing.includes(settings.input)) {
      throw new InputError(
        `The input topic ${quote(settings.input)} does not exist, or this account may not see it. ` +
          "Create it with as many partitions as you will ever want workers.",
      );
    }
    const input = await findTopic(admin, settings.input);
    const sink = async (name: string, configs?: typeof STATE_CONFIGS): Promise<Sink & { policy: string }> => {
      if (!existing.includes(name)) await create(admin, name, input.partitions, configs);
      return inspect(admin, name);
    };
    const state = await sink(settings.state, STATE_CONFIGS);
    if (state.policy !== "compact") {
      throw new InputError(
        `The state topic ${quote(state.name)} has cleanup.policy=${state.policy}, which would delete models. ` +
          "Set it to compact, or name a topic that does not exist yet.",
      );
    }
    if (state.partitions !== input.partitions) throw partitionsDiffer(input, state.name, state.partitions);
    const deadLetter = await sink(settings.deadLetter, [{ name: "cleanup.policy", value: "delete" }]);
    // Such a topic refuses a record with no key, and one such event would then block its partition.
    if (deadLetter.policy.includes("compact")) {
      throw new InputError(
        `The dead-letter topic ${quote(deadLetter.name)} is compacted, so it cannot take an event that has no key. ` +
          "Set its cleanup.policy to delete, or name another.",
      );
    }
    return { input, state, deadLetter, output: await sink(settings.output) };
  } finally {
    disconnect(admin);
  }
}

export function partitionsDiffer(input: Topic, state: string, partitions: number): InputError {
  return new InputError(
    `The input topic ${quote(input.name)} has ${input.partitions} partitions, but the state in ${quote(state)} is ` +
      `for ${partitions}, so keys would miss their models. Use an input with ${partitions}, or a new group and state.`,
  );
}

async function create(admin: Admin, name: string, partitions: number, configs?: typeof STATE_CONFIGS): Promise<void> {
  try {
    await admin.createTopics({ topics: [name], partitions, configs });
  } catch (error) {
    // Workers that start together all try.
    if (!isAnswer(error, "TOPIC_ALREADY_EXISTS")) throw error;
  }
  // Brokers hear of a new topic a moment after the controller has made it.
  for (let tries = 0; tries < 100 && !(await admin.listTopics()).includes(name); tries++) await sleep(100);
}

async function inspect(admin: Admin, name: string): Promise<Sink & { policy: string }> {
  const configurationKeys = ["cleanup.policy", "max.message.bytes"];
  const resources = [{ resourceType: ConfigResourceTypes.TOPIC, resourceName: name, configurationKeys }];
  const [{ configs }] = await admin.describeConfigs({ resources });
  const [policy, limit] = configurationKeys.map((key) => String(configs.find((config) => config.name === key)?.value));
  if (!(Number(limit) >= SMALLEST_LIMIT)) {
    throw new InputError(
      `The topic ${quote(name)} has max.message.bytes=${limit}. Raise it to ${SMALLEST_LIMIT} or more.`,
    );
  }
  return { ...(await findTopic(admin, name)), policy, room: Math.min(Number(limit), LARGEST_BATCH) - BATCH_MARGIN };
}
