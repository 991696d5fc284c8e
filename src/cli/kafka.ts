import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import { InputError } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import type { ClusterOptions, WorkerOptions } from "../kafka/index.js";
import type { Settings } from "../table/settings.js";
import { choice, examples, list, number } from "./flags.js";
import { remark } from "./print.js";
import { STOP_SIGNALS } from "./signals.js";
import { addLateLabelFlags, addStreamModelFlags, EVENTS, secondsToMilliseconds } from "./stream-flags.js";

const CLIENT = "@platformatic/kafka";
const TASKS = ["binary", "multiclass", "regression"] as const;
const MECHANISMS = ["plain", "scram-sha-256", "scram-sha-512", "oauthbearer"] as const;

interface Security {
  tls?: boolean;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  sasl?: (typeof MECHANISMS)[number];
  tokenFile?: string;
}

/** The other flags have the names of the worker's options. */
interface Flags
  extends Security,
    Pick<Settings, "model" | "drift" | "maxClasses">,
    Omit<WorkerOptions, "tls" | "sasl" | "create" | "classes"> {
  classes?: Label[];
  task: (typeof TASKS)[number];
}

/** Secrets come from the environment, because every user of a machine can read a process's flags. */
function secret(name: string): string {
  const value = process.env[name];
  if (!value)
    throw new InputError(`This --sasl mechanism needs the environment variable ${name}.`, { code: "missing-secret" });
  return value;
}

function login({ sasl, tokenFile }: Security): ClusterOptions["sasl"] {
  if (tokenFile !== undefined && sasl !== "oauthbearer") {
    throw new InputError("--token-file needs --sasl oauthbearer.", { code: "conflicting-options" });
  }
  if (sasl === undefined) return undefined;
  const mechanism = sasl.toUpperCase() as Uppercase<typeof sasl>;
  if (sasl !== "oauthbearer")
    return { mechanism, username: secret("KAFKA_USERNAME"), password: secret("KAFKA_PASSWORD") };
  if (tokenFile === undefined) return { mechanism, token: secret("KAFKA_TOKEN") };
  // Read at every login, so that whatever renews the file renews the worker's token.
  return { mechanism, token: async () => (await readFile(tokenFile, "utf8")).trim() };
}

async function encryption({ tls, tlsCa, tlsCert, tlsKey }: Security): Promise<ClusterOptions["tls"]> {
  const [ca, cert, key] = await Promise.all(
    [tlsCa, tlsCert, tlsKey].map((file) => (file ? readFile(file) : undefined)),
  );
  return tls || ca || cert || key ? { ca, cert, key, passphrase: process.env.KAFKA_KEY_PASSPHRASE } : undefined;
}

async function run(flags: Flags): Promise<void> {
  const { runWorker } = await import("../kafka/index.js").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    // 1.x runs on every Node that we do, and 2.x does not.
    const remedy = `Install it beside online-newton: npm install ${CLIENT}@1, or @2 on Node 22.22 or later`;
    throw new InputError(`This command needs a Kafka client. ${remedy}.`, { code: "missing-client" });
  });
  const { defaultModel } = await import("../table/default-models.js");
  const { shapeOf } = await import("../processor/shape.js");
  const { task, model, drift, classes, maxClasses, tls, tlsCa, tlsCert, tlsKey, sasl, tokenFile, ...options } = flags;
  const shape = shapeOf(task, classes, maxClasses);
  const stop = new AbortController();
  // Once, so that a second signal ends the process there and then, which loses nothing.
  for (const name of STOP_SIGNALS) process.once(name, () => stop.abort());
  await runWorker({
    ...options,
    tls: await encryption({ tls, tlsCa, tlsCert, tlsKey }),
    sasl: login({ sasl, tokenFile }),
    create: () => defaultModel(shape, { model, drift }),
    signal: stop.signal,
    log: remark,
  });
}

export function addKafkaCommand(program: Command): void {
  const command = program
    .command("kafka")
    .summary("run a model for each key of a Kafka topic")
    .description("Run a model for each key of a Kafka topic. Start more workers to share the partitions.")
    .optionsGroup("Required:")
    .requiredOption("--brokers <addresses>", "each as host:port or [IPv6]:port, separated by commas", list)
    .requiredOption("--input <topic>", "JSON events, keyed by model")
    .requiredOption("--output <topic>", "where predictions go")
    .requiredOption("--group <name>", "the consumer group that the workers share")
    .addOption(choice("--task <task>", "what the labels are", TASKS).makeOptionMandatory())
    .optionsGroup("Model:");
  addLateLabelFlags(addStreamModelFlags(command))
    .optionsGroup("State and limits:")
    .option("--state <topic>", "where models and waiting rows live (default: GROUP-state)")
    .option("--dead-letter <topic>", "where refused events go (default: GROUP-dead-letter)")
    .option("--replication-factor <count>", "the replicas of topics that it creates (default: the input's)", number)
    .option("--max-keys <count>", "the most keys in a partition (default: 100000)", number)
    .option("--session-timeout <seconds>", "when the group drops a silent worker (default: 30)", secondsToMilliseconds)
    .optionsGroup("Security:")
    .option("--tls", "connect with TLS")
    .option("--tls-ca <file>", "trust this PEM certificate; implies --tls")
    .option("--tls-cert <file>", "this worker's PEM certificate")
    .option("--tls-key <file>", "its key, unlocked by KAFKA_KEY_PASSPHRASE if need be")
    .addOption(
      choice("--sasl <mechanism>", "log in with KAFKA_USERNAME and KAFKA_PASSWORD, or KAFKA_TOKEN", MECHANISMS),
    )
    .option("--token-file <file>", "in place of KAFKA_TOKEN, and read again at every login")
    .addHelpText("after", EVENTS)
    .addHelpText(
      "after",
      examples("online-newton kafka --brokers HOST:PORT --input views --output scores --group clicks --task binary"),
    )
    .action(run);
}
