import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import { InputError } from "../core/errors.js";
import type { ClusterOptions } from "../kafka/index.js";
import { choice, examples, list, number } from "./flags.js";
import { remark } from "./print.js";

const CLIENT = "@platformatic/kafka";
const TASKS = ["binary", "multiclass", "regression"] as const;
const MECHANISMS = ["plain", "scram-sha-256", "scram-sha-512", "oauthbearer"] as const;

interface Flags {
  brokers: string[];
  input: string;
  output: string;
  group: string;
  task: (typeof TASKS)[number];
  state?: string;
  deadLetter?: string;
  maxKeys?: number;
  maxWaiting?: number;
  maxAge?: number;
  sessionTimeout?: number;
  tls?: boolean;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  sasl?: (typeof MECHANISMS)[number];
}

function secondsToMilliseconds(text: string): number {
  return Math.round(1000 * number(text));
}

/** Secrets come from the environment, because every user of a machine can read a process's flags. */
function secret(name: string): string {
  const value = process.env[name];
  if (!value) throw new InputError(`This --sasl mechanism needs the environment variable ${name}.`);
  return value;
}

async function security({ tls, tlsCa, tlsCert, tlsKey, sasl }: Flags): Promise<Pick<ClusterOptions, "tls" | "sasl">> {
  const [ca, cert, key] = await Promise.all(
    [tlsCa, tlsCert, tlsKey].map((file) => (file ? readFile(file) : undefined)),
  );
  const login = (): object =>
    sasl === "oauthbearer"
      ? { token: secret("KAFKA_TOKEN") }
      : { username: secret("KAFKA_USERNAME"), password: secret("KAFKA_PASSWORD") };
  return {
    tls: tls || ca || cert || key ? { ca, cert, key, passphrase: process.env.KAFKA_KEY_PASSPHRASE } : undefined,
    sasl: sasl && { mechanism: sasl.toUpperCase() as Uppercase<typeof sasl>, ...login() },
  };
}

async function run(flags: Flags): Promise<void> {
  const { runWorker } = await import("../kafka/index.js").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND" || !error.message.includes(CLIENT)) throw error;
    throw new InputError(`This command needs a Kafka client. Install it beside online-newton: npm install ${CLIENT}@1`);
  });
  const { AdaptiveClassifier, AdaptiveRegressor } = await import("../models/adaptive/index.js");
  const { brokers, input, output, group, state, deadLetter, maxKeys, maxWaiting, maxAge, sessionTimeout, task } = flags;
  const labels = task === "binary" ? { classes: [false, true], maxClasses: 2 } : {};
  const stop = new AbortController();
  // Once, so that a second signal ends the process there and then, which loses nothing.
  for (const name of ["SIGTERM", "SIGINT"]) process.once(name, () => stop.abort());
  await runWorker({
    ...(await security(flags)),
    ...{ brokers, input, output, group, state, deadLetter, maxKeys, maxWaiting, maxAge, sessionTimeout },
    create: () => (task === "regression" ? new AdaptiveRegressor() : new AdaptiveClassifier(labels)),
    signal: stop.signal,
    log: remark,
  });
}

const EVENTS = `
Events:
  {"id": "v1", "features": {"price": 3}}     predict, and wait for the label
  {"id": "v1", "label": true}                learn the row that waits
  {"features": {"price": 3}, "label": true}  predict, then learn`;

export function addKafkaCommand(program: Command): void {
  program
    .command("kafka")
    .summary("run a model for each key of a Kafka topic")
    .description("Run a model for each key of a Kafka topic. Start more workers to share the partitions.")
    .optionsGroup("Required:")
    .requiredOption("--brokers <addresses>", "each as host:port, separated by commas", list)
    .requiredOption("--input <topic>", "JSON events, keyed by model")
    .requiredOption("--output <topic>", "where predictions go")
    .requiredOption("--group <name>", "the consumer group that the workers share")
    .addOption(choice("--task <task>", "what the labels are", TASKS).makeOptionMandatory())
    .optionsGroup("State and limits:")
    .option("--state <topic>", "where models and waiting rows live (default: GROUP-state)")
    .option("--dead-letter <topic>", "where refused events go (default: GROUP-dead-letter)")
    .option("--max-keys <count>", "the most keys in a partition (default: 100000)", number)
    .option("--max-waiting <count>", "the most rows of a key that wait for a label (default: 1000)", number)
    .option("--max-age <seconds>", "how long a row waits for its label (default: seven days)", secondsToMilliseconds)
    .option("--session-timeout <seconds>", "when the group drops a silent worker (default: 30)", secondsToMilliseconds)
    .optionsGroup("Security:")
    .option("--tls", "connect with TLS")
    .option("--tls-ca <file>", "trust this PEM certificate; implies --tls")
    .option("--tls-cert <file>", "this worker's PEM certificate")
    .option("--tls-key <file>", "its key, unlocked by KAFKA_KEY_PASSPHRASE if need be")
    .addOption(
      choice("--sasl <mechanism>", "log in with KAFKA_USERNAME and KAFKA_PASSWORD, or KAFKA_TOKEN", MECHANISMS),
    )
    .addHelpText("after", EVENTS)
    .addHelpText(
      "after",
      examples("online-newton kafka --brokers HOST:PORT --input views --output scores --group clicks --task binary"),
    )
    .action(run);
}
