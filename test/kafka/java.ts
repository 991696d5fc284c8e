/** Apache's own consumer and producer, which share no code with the worker. */
import { execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Sent } from "../../bench/kafka/application.js";
import { javaFlags } from "../../bench/kafka/broker.js";

const source = (name: string): string => fileURLToPath(new URL(`${name}.java`, import.meta.url));

/** A topic's keys and values. */
export async function readWithJava(
  brokers: string[],
  topic: string,
  isolation = "read_committed",
): Promise<string[][]> {
  const words = [...javaFlags(), source("Dump"), brokers.join(), topic, isolation];
  const { stdout } = await promisify(execFile)("java", words, { maxBuffer: 2 ** 30, timeout: 180_000 });
  return stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => line.split("\t"));
}

/** Sends each event once through any failure of brokers, compressed with Snappy. */
export function javaProducer(brokers: string[], topic: string) {
  const java = spawn("java", [...javaFlags(), source("Feed"), brokers.join(), topic]);
  const answers = createInterface(java.stdout)[Symbol.asyncIterator]();
  let errors = "";
  java.stderr.on("data", (text) => {
    errors = (errors + text).slice(-5000);
  });
  return {
    async send(events: readonly Sent[]): Promise<void> {
      const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
      java.stdin.write(`${events.map(({ time, key, value }) => `${time}\t${key}\t${text(value)}\n`).join("")}\n`);
      if ((await answers.next()).done) throw new Error(`The producer stopped:\n${errors}`);
    },
    close: () => java.kill("SIGKILL"),
  };
}
