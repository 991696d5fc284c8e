import { ConfigResourceTypes, ConfigSources } from "@platformatic/kafka";
import type { Cluster, Topic } from "./cluster.js";
import { isAnswer, retry } from "./failures.js";
import { REQUESTS } from "./requests.js";

const CREATE_MS = 20_000;
/** A broker passes the request on to the controller, and gives up on one that hangs only after half a minute. */
const CONTROLLER_MS = 120_000;

export interface Config {
  readonly value: string;
  /** Whether the topic sets it, and does not just follow the brokers. */
  readonly own: boolean;
}

/** Brokers hear of a new topic a moment after the controller has made it. */
function whenKnown<Result>(attempt: () => Promise<Result>): Promise<Result> {
  return retry(attempt, ({ retriable }) => retriable, CREATE_MS);
}

export async function createTopic(
  cluster: Cluster,
  { name, partitions, replicas }: Omit<Topic, "id">,
  settings: Readonly<Record<string, string>>,
): Promise<Topic> {
  const configs = Object.entries(settings).map(([name, value]) => ({ name, value }));
  const topic = { name, numPartitions: partitions, replicationFactor: replicas, assignments: [], configs };
  // Workers that start together all try.
  const allowed = ["TOPIC_ALREADY_EXISTS"];
  const create = () =>
    cluster.ask((link) => link.sendAllowing(allowed, REQUESTS.createTopics, [topic], CREATE_MS, false));
  // Asking twice does no harm, so silence is tried again too.
  await retry(create, ({ retriable, answer }) => retriable || answer === undefined, CONTROLLER_MS);
  return whenKnown(() => cluster.topic(name));
}

export async function topicConfigs(cluster: Cluster, name: string, keys: string[]): Promise<Map<string, Config>> {
  const resource = { resourceType: ConfigResourceTypes.TOPIC, resourceName: name, configurationKeys: keys };
  const { results } = await whenKnown(() =>
    cluster.ask((link) => link.send(REQUESTS.describeConfigs, [resource], false, false)),
  );
  return new Map(
    results[0].configs.map(({ name, value, configSource }) => [
      name,
      { value: String(value), own: configSource === ConfigSources.TOPIC_CONFIG },
    ]),
  );
}

/** The same, or none if this account may not see them. */
export function visibleConfigs(cluster: Cluster, name: string, keys: string[]): Promise<Map<string, Config>> {
  return topicConfigs(cluster, name, keys).catch((error) => {
    if (isAnswer(error, "TOPIC_AUTHORIZATION_FAILED")) return new Map();
    throw error;
  });
}
