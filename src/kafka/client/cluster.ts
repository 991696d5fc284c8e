import { FindCoordinatorKeyTypes, type metadataV10 } from "@platformatic/kafka";
import { InputError, quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { isAnswer, isOutage, KafkaError, retry } from "./failures.js";
import { type Link, Links } from "./link.js";
import { type Access, type Address, addressText } from "./options.js";
import { OLDEST_KAFKA, REQUESTS } from "./requests.js";

export interface Topic {
  readonly name: string;
  readonly id: string;
  readonly partitions: number;
  /** The fewest that any of its partitions has. */
  readonly replicas: number;
}

/** A broker in some role. `epoch` numbers a partition's leaders, and is -1 for a coordinator. */
export interface Holder extends Address {
  readonly epoch: number;
}

/** A partition's leader or a coordinator, whichever broker that now is. */
export interface Role {
  locate(): Promise<Holder>;
  /** Makes the next `locate` ask again. */
  doubt(): void;
}

interface Described extends Topic {
  readonly leaders: readonly (Holder | undefined)[];
}

/** How long a broker has a question to itself, before the next is asked too. */
const HEAD_START_MS = 1000;
const TRUSTED_MS = 3000;
/** How long a first contact is tried, for brokers that are starting. */
const CONTACT_MS = 3000;
/** Faults of single partitions, which leave the rest of a topic's description good. */
const OFFLINE = ["LEADER_NOT_AVAILABLE", "REPLICA_NOT_AVAILABLE", "LISTENER_NOT_FOUND"];

/** Answers that are shared for a few seconds. */
class Recent<Value> {
  private readonly answers: Map<string, { value: Promise<Value>; until: number }> = new Map();

  get(name: string, ask: () => Promise<Value>): Promise<Value> {
    const known = this.answers.get(name);
    if (known && performance.now() < known.until) return known.value;
    const answer = { value: ask(), until: performance.now() + TRUSTED_MS };
    answer.value.catch(() => {
      answer.until = 0;
    });
    this.answers.set(name, answer);
    return answer.value;
  }

  forget(name: string): void {
    this.answers.delete(name);
  }
}

/** Knows which broker does what. No one broker is needed for that, nor waited for. */
export class Cluster {
  private readonly links: Links;
  /** In the order in which they are asked. */
  private brokers: Address[];
  private readonly topics: Recent<Described> = new Recent();
  private readonly coordinators: Recent<Holder> = new Recent();
  /** The latest leader's epoch that was heard of, by topic ID and partition. */
  private readonly epochs: Map<string, number> = new Map();
  private contacted = false;

  constructor(readonly access: Access) {
    this.links = new Links(access);
    this.brokers = [...access.seeds];
  }

  /** Reaches a first broker, which names the others. */
  async connect(): Promise<void> {
    const greet = () => this.ask((link) => link.send(REQUESTS.metadata, [], false, false));
    try {
      this.meet((await retry(greet, () => true, CONTACT_MS)).brokers);
      this.contacted = true;
    } catch (error) {
      const lacking = (["tls", "sasl"] as const).find((option) => !this.access[option]);
      if (!isOutage(error) || !lacking) throw error;
      const advice = phrase`Check ${setting("brokers")}, and whether they ask for ${setting("tls")} or ${setting("sasl")}.`;
      throw new KafkaError(phrase`${error.phrase} ${advice}`);
    }
  }

  /** Connections of a caller's own, as a broker answers those of one connection in turn. */
  newLinks(requestTimeout?: number): Links {
    return new Links(this.access, requestTimeout);
  }

  /** A refused login stops a worker, unless it has logged in before and its next token may be another. */
  excuse(error: unknown): unknown {
    const renewable = this.contacted && typeof this.access.sasl?.token === "function";
    const refused = error instanceof KafkaError && error.code === "kafka-login-refused";
    return renewable && refused ? new KafkaError(error.phrase) : error;
  }

  /** Puts a question that any broker can answer to one after another, and takes the first answer. */
  ask<Result>(question: (link: Link) => Promise<Result>): Promise<Result> {
    const untried = [...this.brokers];
    const failures: KafkaError[] = [];
    const count = untried.length;
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Result>((resolve, reject) => {
      const next = async (): Promise<void> => {
        clearTimeout(timer);
        const broker = untried.shift();
        if (broker === undefined) {
          // A broker that says "not yet" or "no such topic" is believed over one that says nothing.
          const answered = failures.find(({ retriable }) => retriable);
          if (answered || failures.length === count) reject(answered ?? failures[0]);
          return;
        }
        timer = setTimeout(next, HEAD_START_MS);
        try {
          resolve(await question(await this.links.to(broker)));
          this.startWith(broker);
        } catch (thrown) {
          const error = this.excuse(thrown);
          if (!isOutage(error) || (error.answer && !error.retriable)) return reject(error);
          failures.push(error);
          next();
        }
      };
      next();
    }).finally(() => {
      untried.length = 0;
      clearTimeout(timer);
    });
  }

  /** A topic as it is now. Only this topic is asked about, so the state of others does not matter. */
  topic(name: string): Promise<Topic> {
    return this.described(name);
  }

  /** The same, or nothing if there is no such topic that this account may see. */
  async find(name: string): Promise<Topic | undefined> {
    try {
      return await this.topic(name);
    } catch (error) {
      if (isAnswer(error, "UNKNOWN_TOPIC_OR_PARTITION", "TOPIC_AUTHORIZATION_FAILED")) return undefined;
      throw error;
    }
  }

  leader(topic: string, partition: number): Role {
    return {
      locate: async () => {
        const leader = (await this.described(topic)).leaders[partition];
        if (leader) return leader;
        throw new KafkaError(`Partition ${partition} of ${quote(topic)} has no leader.`, { retriable: true });
      },
      doubt: () => this.doubt(this.topics, topic),
    };
  }

  coordinator(type: "GROUP" | "TRANSACTION", key: string): Role {
    const name = `${type} ${key}`;
    const find = async (link: Link): Promise<Holder> => {
      const { coordinators } = await link.send(REQUESTS.findCoordinator, FindCoordinatorKeyTypes[type], [key]);
      return { host: coordinators[0].host, port: coordinators[0].port, epoch: -1 };
    };
    return {
      locate: () => this.coordinators.get(name, () => this.ask(find)),
      doubt: () => this.doubt(this.coordinators, name),
    };
  }

  close(): void {
    this.links.close();
  }

  /** Another broker is asked next, as one that is cut off from the rest would repeat itself for ever. */
  private doubt(answers: Recent<unknown>, name: string): void {
    answers.forget(name);
    this.startWith(this.brokers[1 % this.brokers.length]);
  }

  private startWith(broker: Address): void {
    const at = this.brokers.findIndex((known) => addressText(known) === addressText(broker));
    if (at > 0) this.brokers.push(...this.brokers.splice(0, at));
  }

  /** The given brokers stay on the list, for when all the others have moved. */
  private meet(brokers: readonly Address[]): void {
    const current = new Map([...this.access.seeds, ...brokers].map((broker) => [addressText(broker), broker]));
    const kept = this.brokers.filter((broker) => current.delete(addressText(broker)));
    this.brokers = [...kept, ...current.values()];
  }

  private described(name: string): Promise<Described> {
    const describe = async (link: Link): Promise<Described> =>
      this.read(name, await link.sendAllowing(OFFLINE, REQUESTS.metadata, [name], false, false));
    return this.topics.get(name, () => this.ask(describe));
  }

  private read(name: string, { brokers, topics: [topic] }: metadataV10.MetadataResponse): Described {
    const { topicId: id, partitions, isInternal } = topic;
    if (isInternal) {
      throw new InputError(`${quote(name)} is one of Kafka's own topics. Name another.`, { code: "internal-topic" });
    }
    if (partitions.length === 0) throw new KafkaError(`${quote(name)} is not ready.`, { retriable: true });
    if (!/[1-9a-f]/.test(id)) {
      const needed = `Kafka ${OLDEST_KAFKA} or later, with inter.broker.protocol.version to match`;
      throw new KafkaError(`${quote(name)} has no ID. online-newton needs ${needed}.`, { code: "kafka-unsupported" });
    }
    const leaders: (Holder | undefined)[] = [];
    for (const { partitionIndex, leaderId, leaderEpoch: epoch } of partitions) {
      const key = `${id} ${partitionIndex}`;
      // A broker that wakes from a pause still names the leaders of before.
      if (epoch < (this.epochs.get(key) ?? -1)) continue;
      this.epochs.set(key, epoch);
      const broker = brokers.find(({ nodeId }) => nodeId === leaderId);
      leaders[partitionIndex] = broker && { host: broker.host, port: broker.port, epoch };
    }
    this.meet(brokers);
    const replicas = partitions.reduce((fewest, { replicaNodes }) => Math.min(fewest, replicaNodes.length), Infinity);
    return { name, id, partitions: partitions.length, replicas, leaders };
  }
}
