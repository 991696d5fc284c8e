/**
 * Records state-N.json: the state topic that a released worker of format N wrote, and what its models predicted.
 *
 *     npx tsx test/kafka/release/record.ts FOLDER_OF_THE_BUILT_RELEASE
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Application } from "../../../bench/kafka/application.js";
import { Broker } from "../../../bench/kafka/broker.js";
import { Command } from "../../../bench/kafka/command.js";
import { eventStream } from "../stream.js";

const dist = join(process.argv[2], "dist");
const next = eventStream(3, Date.UTC(2025, 0, 1));
const wide = (seed) => Object.fromEntries(Array.from({ length: 42 }, (_, i) => [`x${i}`, Math.sin(seed * (i + 1))]));
const probes = [{ price: 20, hour: 3, colour: "red" }, { price: 1e6, colour: "green" }, {}, wide(0.5)];

const [broker] = await Broker.start();
const application = new Application(broker.address);
try {
  await application.create("events", 1, { "retention.ms": "-1" });
  // A small limit, so that the wide model is written in parts.
  await application.create("release-state", 1, { "cleanup.policy": "compact", "max.message.bytes": "32768" });
  const flags = { brokers: broker.address, input: "events", output: "out", group: "release", task: "binary" };
  new Command({ ...flags, "max-waiting": 4 }, {}, [process.execPath, join(dist, "cli/main.js")]);
  let time = 0;
  for (const count of [600, 30, 30]) {
    const events = Array.from({ length: count }, next);
    time = events.at(-1).time;
    const lesson = (_, i) => ({ key: "wide", time, value: { features: wide(i + 1), label: i % 3 === 0 } });
    if (count === 600) events.push(...Array.from({ length: 60 }, lesson));
    await application.send("events", events);
    await application.caughtUp("release", "events");
  }
  const { readState } = await import(pathToFileURL(join(dist, "kafka/index.js")).href);
  const { models, waiting, counts } = await readState({ brokers: [broker.address], state: "release-state" });
  const predicted = [...models].map(([key, model]) => [key, probes.map((x) => model.predictProbaOne(x).get(true))]);
  const records = (await application.read("release-state")).map(({ key, value }) => [
    String(key),
    value && String(value),
  ]);
  const sample = { time, waiting, counts, probes, predictions: Object.fromEntries(predicted), records };
  const { version } = JSON.parse(records.find(([key, value]) => value && key.startsWith('["id"'))[1]);
  writeFileSync(new URL(`state-${version}.json`, import.meta.url), `${JSON.stringify(sample)}\n`);
} finally {
  await Command.killAll();
  await application.close();
  await broker.stop();
}
