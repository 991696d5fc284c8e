import { InputError, quote } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { type Config, createTopic, topicConfigs, visibleConfigs } from "./client/admin.js";
import type { Cluster, Topic } from "./client/cluster.js";
import { isAnswer, KafkaError } from "./client/failures.js";
import type { Sink, Topics } from "./client/writer.js";
import type { Settings } from "./settings.js";

type Configs = ReadonlyMap<string, Config>;

/** Room for the longest key, ID and reason, and as much again for a value. */
const SMALLEST_LIMIT = 32 * 1024;
const LARGEST_BATCH = 8 * 1024 * 1024;
/** A batch's header takes 61 bytes, and each codec's own a few more. */
const BATCH_HEADERS = 1024;
/**
 * The broker holds a batch to the limit after it has compressed it, and data that does not compress grows. These are
 * the shares by which it can: Snappy's bound is n + n/6 + 32 for a block, and those of LZ4, zstd and gzip are below n/128.
 */
const SNAPPY_GROWTH = 1 / 6 + 1 / 128;
const OTHER_GROWTH = 1 / 128;

const POLICY = "cleanup.policy";
const CODEC = "compression.type";
const IN_SYNC = "min.insync.replicas";
const UNCLEAN = "unclean.leader.election.enable";
/** A batch must fit both. */
const LIMITS = ["max.message.bytes", "segment.bytes"];

// The newest segment is never compacted, and at the default of 1 GiB a worker would read all that on every start.
const STATE_CONFIGS = { [POLICY]: "compact", "segment.bytes": String(64 * 1024 * 1024) };

/** Makes the topics that are missing, and refuses any that would lose or mix up state. */
export async function prepareTopics(cluster: Cluster, settings: Settings): Promise<Topics> {
  const input = await cluster.find(settings.input);
  if (input === undefined) {
    throw new InputError(
      `The input topic ${quote(settings.input)} does not exist, or this account may not see it. ` +
        "Create it with as many partitions as you will ever want workers.",
      { code: "no-such-topic" },
    );
  }
  const inputConfigs = await visibleConfigs(cluster, input.name, [IN_SYNC, UNCLEAN]);
  const replicas = settings.replicationFactor ?? input.replicas;
  const sink = async (name: string, own: Record<string, string> = {}): Promise<[Sink, Configs]> => {
    const shape = { name, partitions: input.partitions, replicas };
    const configs = { ...inSyncLike(inputConfigs, replicas), ...own };
    return inspect(cluster, (await cluster.find(name)) ?? (await create(cluster, shape, configs)));
  };

  const [state, stateConfigs] = await sink(settings.state, STATE_CONFIGS);
  const policy = stateConfigs.get(POLICY)?.value;
  if (policy !== "compact") {
    throw new InputError(
      `The state topic ${quote(state.name)} has ${POLICY}=${policy}, which would delete models. ` +
        "Set it to compact, or name a topic that does not exist yet.",
      { code: "cleanup-policy" },
    );
  }
  if (state.partitions !== input.partitions) throw partitionsDiffer(input, state.name, state.partitions);
  for (const weakness of weaknesses(state, stateConfigs, input, inputConfigs)) {
    const risk = "A broker's failure can then stop the workers or lose models";
    settings.log(`Warning: the state topic ${quote(state.name)} is less safe than the input: ${weakness}. ${risk}.`);
  }

  const [deadLetter, deadLetterConfigs] = await sink(settings.deadLetter, { [POLICY]: "delete" });
  // Such a topic refuses a record with no key, and one such event would then block its partition.
  if (deadLetterConfigs.get(POLICY)?.value.includes("compact")) {
    throw new InputError(
      `The dead-letter topic ${quote(deadLetter.name)} is compacted, so it cannot take an event that has no key. ` +
        `Set its ${POLICY} to delete, or name another.`,
      { code: "cleanup-policy" },
    );
  }
  const [output] = await sink(settings.output);
  return { input, state, deadLetter, output };
}

export function partitionsDiffer(input: Topic, state: string, partitions: number): InputError {
  return new InputError(
    `The input topic ${quote(input.name)} has ${input.partitions} partitions, but the state in ${quote(state)} is ` +
      `for ${partitions}, so keys would miss their models. Use an input with ${partitions}, or a new group and state.`,
    { code: "partitions-differ" },
  );
}

/** The input's number of replicas that must take a write, set only where the brokers' default would not give it. */
function inSyncLike(input: Configs, replicas: number): Record<string, string> {
  const config = input.get(IN_SYNC);
  if (config === undefined || (!config.own && Number(config.value) <= replicas)) return {};
  return { [IN_SYNC]: String(Math.min(Number(config.value), replicas)) };
}

function weaknesses(state: Topic, stateConfigs: Configs, input: Topic, inputConfigs: Configs): string[] {
  const differs = (key: string): string =>
    `it has ${key}=${stateConfigs.get(key)?.value}, and the input ${inputConfigs.get(key)?.value}`;
  const found: string[] = [];
  if (state.replicas < input.replicas) {
    found.push(`its replication factor is ${state.replicas}, and the input's ${input.replicas}`);
  } else if (Number(stateConfigs.get(IN_SYNC)?.value) < Number(inputConfigs.get(IN_SYNC)?.value)) {
    found.push(differs(IN_SYNC));
  }
  if (stateConfigs.get(UNCLEAN)?.value === "true" && inputConfigs.get(UNCLEAN)?.value === "false") {
    found.push(differs(UNCLEAN));
  }
  return found;
}

async function create(cluster: Cluster, shape: Omit<Topic, "id">, configs: Record<string, string>): Promise<Topic> {
  try {
    return await createTopic(cluster, shape, configs);
  } catch (error) {
    if (!(error instanceof KafkaError)) throw error;
    const advice = isAnswer(error, "INVALID_REPLICATION_FACTOR") ? phrase` Lower ${setting("replicationFactor")}.` : [];
    throw new KafkaError(phrase`The topic ${quote(shape.name)} cannot be created. ${error.phrase}${advice}`, error);
  }
}

async function inspect(cluster: Cluster, topic: Topic): Promise<[Sink, Configs]> {
  const configs = await topicConfigs(cluster, topic.name, [POLICY, CODEC, IN_SYNC, UNCLEAN, ...LIMITS]);
  const limits = LIMITS.map((key) => Number(configs.get(key)?.value ?? LARGEST_BATCH));
  const limit = Math.min(...limits, LARGEST_BATCH);
  const growth = configs.get(CODEC)?.value === "snappy" ? SNAPPY_GROWTH : OTHER_GROWTH;
  const room = Math.floor((limit - BATCH_HEADERS) / (1 + growth));
  if (limit >= SMALLEST_LIMIT) return [{ ...topic, room }, configs];
  throw new InputError(
    `The topic ${quote(topic.name)} has ${LIMITS[limits.indexOf(limit)]}=${limit}. Raise it to ${SMALLEST_LIMIT} or more.`,
    { code: "message-limit" },
  );
}
