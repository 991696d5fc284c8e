/** Real Kafka brokers on loopback, from Apache's jars. They need Java 17 and Maven. */
import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const pom: string = fileURLToPath(new URL("pom.xml", import.meta.url));

/** Broker settings by name. */
export type Properties = Record<string, string | number | boolean>;

function classPath(version = ""): string {
  const name = createHash("sha256").update(readFileSync(pom)).update(version).digest("hex").slice(0, 12);
  const jars = fileURLToPath(new URL(`../../node_modules/.cache/kafka-${name}`, import.meta.url));
  if (!existsSync(join(jars, "complete"))) {
    const goal = ["dependency:copy-dependencies", `-DoutputDirectory=${jars}`];
    if (version) goal.push(`-Dkafka.version=${version}`);
    execFileSync("mvn", ["--quiet", "--batch-mode", "--file", pom, ...goal], { stdio: ["ignore", 2, 2] });
    writeFileSync(join(jars, "complete"), "");
  }
  return join(jars, "*");
}

/** For a JVM with Kafka's classes that starts quickly and takes little. */
export function javaFlags(heap = "256m", version?: string): string[] {
  return [`-Xmx${heap}`, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath(version)];
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export interface BrokerOptions {
  /** More listeners, each as PROTOCOL://HOST:PORT under a name that `properties` maps to a protocol. */
  readonly listeners?: readonly string[];
  readonly properties?: Properties;
  /** More arguments for formatting its storage. */
  readonly format?: readonly string[];
  readonly heap?: string;
  /** Another release of Kafka than that of pom.xml. */
  readonly version?: string;
}

/** Each node is a broker and a controller. `ports` holds those two ports of every node. */
function propertiesOf(
  id: number,
  ports: readonly number[][],
  { listeners = [], properties }: BrokerOptions,
): Properties {
  const [plain, controller] = ports[id];
  const advertised = [`PLAINTEXT://127.0.0.1:${plain}`, ...listeners].join();
  return {
    "process.roles": "broker,controller",
    "node.id": id,
    "controller.quorum.voters": ports.map(([, port], voter) => `${voter}@127.0.0.1:${port}`).join(),
    "controller.listener.names": "CONTROLLER",
    listeners: `${advertised},CONTROLLER://127.0.0.1:${controller}`,
    "advertised.listeners": advertised,
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
    "auto.create.topics.enable": false,
    "offsets.topic.replication.factor": ports.length,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": ports.length,
    "transaction.state.log.min.isr": Math.min(ports.length, 2),
    "transaction.state.log.num.partitions": ports.length,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.backoff.ms": 500,
    "log.cleaner.dedupe.buffer.size": 8_000_000,
    ...properties,
  };
}

export class Broker {
  readonly address: string;
  /** The end of what it has printed. */
  output = "";
  private readonly folder: string = mkdtempSync(join(tmpdir(), "online-newton-kafka-"));
  private readonly file: string = join(this.folder, "server.properties");
  private java: ChildProcess | undefined = undefined;

  private constructor(
    id: number,
    ports: readonly number[][],
    private readonly options: BrokerOptions,
  ) {
    this.address = `127.0.0.1:${ports[id][0]}`;
    const properties = { ...propertiesOf(id, ports, options), "log.dirs": join(this.folder, "logs") };
    const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}\n`);
    writeFileSync(this.file, lines.join(""));
  }

  /** Starts a cluster. A broker's index is its ID. */
  static async start(count = 1, options: BrokerOptions = {}): Promise<Broker[]> {
    const free = await freePorts(2 * count);
    const ports = Array.from({ length: count }, (_, id) => free.slice(2 * id, 2 * id + 2));
    const brokers = ports.map((_, id) => new Broker(id, ports, options));
    try {
      await Promise.all(brokers.map((broker) => broker.format()));
      await Promise.all(brokers.map((broker) => broker.launch()));
      return brokers;
    } catch (error) {
      await Promise.all(brokers.map((broker) => broker.stop()));
      throw error;
    }
  }

  /** Starts it, or starts it again on the same ports and logs. */
  async launch(): Promise<void> {
    // The shell ends Java when its input closes, so the broker goes even if this process is killed.
    const script = 'exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec java "$@"';
    const flags = javaFlags(this.options.heap ?? "384m", this.options.version);
    const java = spawn("sh", ["-c", script, "sh", ...flags, "kafka.Kafka", this.file]);
    this.java = java;
    this.output = "";
    await new Promise<void>((resolve, reject) => {
      const watch = (text: Buffer): void => {
        const seen = this.output + text;
        if (seen.includes("Kafka Server started")) resolve();
        this.output = seen.slice(-20_000);
      };
      java.stdout.on("data", watch);
      java.stderr.on("data", watch);
      java.once("exit", () => reject(new Error(`The broker stopped:\n${this.output}`)));
    });
  }

  signal(name: "SIGSTOP" | "SIGCONT"): void {
    this.java?.kill(name);
  }

  async kill(): Promise<void> {
    const { java } = this;
    if (java?.kill("SIGKILL")) await once(java, "exit");
  }

  async stop(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async format(): Promise<void> {
    const words = ["format", "--cluster-id", "b25saW5lLW5ld3Rvbi0wMQ", "--config", this.file];
    await promisify(execFile)("java", [
      ...javaFlags(undefined, this.options.version),
      "kafka.tools.StorageTool",
      ...words,
      ...(this.options.format ?? []),
    ]);
  }
}
