import { save } from "online-newton";
import { readState } from "online-newton/kafka";
import { expect } from "vitest";
import type { Application } from "../../bench/kafka/application.js";
import { type Major, runScript } from "./clients.js";
import { readWithJava } from "./java.js";

/** Holds all that a group wrote to one run in one process, bit for bit. Gives that run. */
export async function expectOneProcess(application: Application, group: string, major: Major, run: object) {
  const brokers = application.options.bootstrapBrokers as string[];
  const expected = await runScript(major, "in-process.ts", run);
  const { models, counts, waiting } = await readState({ brokers, state: `${group}-state` });
  expect([...models.keys()].sort()).toEqual(Object.keys(expected.models).sort());
  expect([...models].filter(([key, model]) => save(model) !== expected.models[key]).map(([key]) => key)).toEqual([]);
  expect({ counts, waiting }).toEqual({ counts: expected.counts, waiting: expected.waiting });

  // A stable sort, so each key's predictions keep their order.
  const lines = (list) => list.sort((a, b) => a.key.localeCompare(b.key)).map((item) => JSON.stringify(item));
  const committed = (await readWithJava(brokers, `${group}-out`)).map(([key, value]) => {
    const { id, prediction, probabilities } = JSON.parse(value);
    return { key, id, prediction, probabilities };
  });
  expect(lines(committed)).toEqual(lines(expected.predictions));
  expect(await application.read(`${group}-dead-letter`)).toHaveLength(counts.deadLetters);
  return expected;
}
