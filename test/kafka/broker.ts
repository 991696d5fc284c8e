/** A real single-node Kafka on loopback, from Apache's jars. It needs Java 17 and Maven. */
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
const dump: string = fileURLToPath(new URL("Dump.java", import.meta.url));

/** The one account of the TLS listener. It may do only what a test grants it. */
export const ACCOUNT = { username: "learner", password: "correct-horse-battery" };

function classPath(): string {
  const version = createHash("sha256").update(readFileSync(pom)).digest("hex").slice(0, 12);
  const jars = fileURLToPath(new URL(`../../node_modules/.cache/kafka-${version}`, import.meta.url));
  if (!existsSync(join(jars, "complete"))) {
    const goal = ["dependency:copy-dependencies", `-DoutputDirectory=${jars}`];
    execFileSync("mvn", ["--quiet", "--batch-mode", "--file", pom, ...goal], { stdio: ["ignore", 2, 2] });
    writeFileSync(join(jars, "complete"), "");
  }
  return join(jars, "*");
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function settings(folder: string, [plain, secure, controller]: number[]): string {
  const advertised = `PLAINTEXT://127.0.0.1:${plain},SASL_SSL://127.0.0.1:${secure}`;
  const modules = "org.apache.kafka.common.security";
  const user = `user_${ACCOUNT.username}="${ACCOUNT.password}"`;
  return `
    process.roles=broker,controller
    node.id=1
    controller.quorum.voters=1@127.0.0.1:${controller}
    controller.listener.names=CONTROLLER
    listeners=${advertised},CONTROLLER://127.0.0.1:${controller}
    advertised.listeners=${advertised}
    listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
    log.dirs=${join(folder, "logs")}
    ssl.keystore.location=${join(folder, "broker.p12")}
    ssl.keystore.type=PKCS12
    ssl.keystore.password=keystore
    sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
    listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=${modules}.scram.ScramLoginModule required;
    listener.name.sasl_ssl.plain.sasl.jaas.config=${modules}.plain.PlainLoginModule required ${user};
    authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
    super.users=User:ANONYMOUS
    auto.create.topics.enable=false
    offsets.topic.replication.factor=1
    offsets.topic.num.partitions=1
    transaction.state.log.replication.factor=1
    transaction.state.log.min.isr=1
    transaction.state.log.num.partitions=1
    group.initial.rebalance.delay.ms=0
    group.min.session.timeout.ms=1000
    log.cleaner.backoff.ms=500
    log.cleaner.dedupe.buffer.size=8000000
  `;
}

export class Broker {
  readonly address: string;
  /** The listener that asks for TLS and SASL. */
  readonly secureAddress: string;
  /** The PEM file of the broker's own certificate. */
  readonly certificate: string;
  private readonly folder: string = mkdtempSync(join(tmpdir(), "online-newton-kafka-"));
  private readonly settings: string = join(this.folder, "server.properties");
  private java: ChildProcess | undefined = undefined;

  private constructor(ports: number[]) {
    this.address = `127.0.0.1:${ports[0]}`;
    this.secureAddress = `127.0.0.1:${ports[1]}`;
    this.certificate = join(this.folder, "broker.pem");
    writeFileSync(this.settings, settings(this.folder, ports));
  }

  static async start(): Promise<Broker> {
    const broker = new Broker(await freePorts(3));
    try {
      broker.prepare();
      await broker.launch();
      return broker;
    } catch (error) {
      await broker.stop();
      throw error;
    }
  }

  /** Crashes the broker and starts it again, on the same ports and logs. */
  async restart(): Promise<void> {
    await this.kill();
    await this.launch();
  }

  /** A topic's keys and values as Apache's own consumer sees them, which shares no code with the worker. */
  async readWithJava(topic: string, isolation = "read_committed"): Promise<string[][]> {
    const words = ["-XX:TieredStopAtLevel=1", "-cp", classPath(), dump, this.address, topic, isolation];
    const { stdout } = await promisify(execFile)("java", words, { maxBuffer: 2 ** 30, timeout: 120_000 });
    return stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => line.split("\t"));
  }

  async stop(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private prepare(): void {
    const store = ["-keystore", join(this.folder, "broker.p12"), "-storepass", "keystore", "-alias", "broker"];
    const identity = ["-keyalg", "EC", "-dname", "CN=broker", "-ext", "san=ip:127.0.0.1"];
    const scram = `SCRAM-SHA-512=[name=${ACCOUNT.username},password=${ACCOUNT.password}]`;
    const format = [
      "format",
      "--add-scram",
      scram,
      "--cluster-id",
      "b25saW5lLW5ld3Rvbi0wMQ",
      "--config",
      this.settings,
    ];
    execFileSync("keytool", ["-genkeypair", ...store, ...identity], { stdio: "pipe" });
    execFileSync("keytool", ["-exportcert", "-rfc", ...store, "-file", this.certificate], { stdio: "pipe" });
    execFileSync("java", ["-cp", classPath(), "kafka.tools.StorageTool", ...format], { stdio: "pipe" });
  }

  private async launch(): Promise<void> {
    // The shell ends Java when its input closes, so the broker goes even if this process is killed.
    const script = 'exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec java "$@"';
    const flags = ["-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath()];
    const java = spawn("sh", ["-c", script, "sh", ...flags, "kafka.Kafka", this.settings]);
    this.java = java;
    let output = "";
    await new Promise<void>((resolve, reject) => {
      const watch = (text: Buffer): void => {
        output = (output + text).slice(-20_000);
        if (output.includes("Kafka Server started")) resolve();
      };
      java.stdout.on("data", watch);
      java.stderr.on("data", watch);
      java.once("exit", () => reject(new Error(`The broker stopped:\n${output}`)));
    });
  }

  private async kill(): Promise<void> {
    const { java } = this;
    if (java?.kill("SIGKILL")) await once(java, "exit");
  }
}
