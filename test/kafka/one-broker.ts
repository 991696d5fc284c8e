/** A broker for all the tests of a file, and short ways to use it. */
import { LinearRegression, save } from "online-newton";
import { readState, runWorker } from "online-newton/kafka";
import { afterAll, afterEach, beforeAll } from "vitest";
import { Application } from "../../bench/kafka/application.js";
import { Broker, type BrokerOptions } from "../../bench/kafka/broker.js";
import { Command } from "../../bench/kafka/command.js";

export let broker: Broker;
export let application: Application;

export function useBroker(options?: () => Promise<BrokerOptions>): void {
  beforeAll(async () => {
    [broker] = await Broker.start(1, await options?.());
    application = new Application(broker.address);
  });
  afterEach(Command.killAll);
  afterAll(async () => {
    await broker?.stop();
    await application?.close();
  });
}

export const names = (group) => ({ input: `${group}-in`, output: `${group}-out`, group });
export const flagsFor = (group) => ({ brokers: broker.address, ...names(group), task: "regression" });
export const optionsFor = (group) => ({
  brokers: [broker.address],
  ...names(group),
  create: () => new LinearRegression(),
});
export const stateOf = (group) => readState({ brokers: [broker.address], state: `${group}-state` });
export const texts = async (topic, part = "value") =>
  (await application.read(topic)).map((record) => String(record[part]));
export const lesson = (key, size = 1) => ({ key, value: { features: { size }, label: 5 } });

/** Sends events, and runs a worker until it has committed them. Gives its log. */
export async function work(group, events, options = {}) {
  await application.send(`${group}-in`, events);
  const stop = new AbortController();
  const log = [];
  const worker = runWorker({ ...optionsFor(group), ...options, signal: stop.signal, log: (line) => log.push(line) });
  await Promise.race([worker, application.caughtUp(group, `${group}-in`)]).finally(() => stop.abort());
  await worker;
  return log.join("\n");
}

export function regressorAfter(...sizes) {
  const model = new LinearRegression();
  for (const size of sizes) model.learnOne({ size }, 5);
  return save(model);
}
