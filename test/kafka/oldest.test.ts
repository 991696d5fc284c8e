import { save } from "online-newton";
import { expect, onTestFinished, test } from "vitest";
import { OLDEST_KAFKA } from "../../src/kafka/client/requests.js";
import { javaProducer } from "./java.js";
import { application, broker, lesson, regressorAfter, stateOf, texts, useBroker, work } from "./one-broker.js";

useBroker(async () => ({ version: `${OLDEST_KAFKA}.2` }));

test("on the oldest Kafka that it names, a worker creates its topics, commits and restores", async () => {
  await application.create("old-in", 2);
  // The client's own producer cannot write to a broker this old.
  const producer = javaProducer([broker.address], "old-in");
  onTestFinished(producer.close);
  const workOn = async (...values) => {
    await producer.send(values.map((value) => ({ key: "a", time: Date.now(), value })));
    return work("old", []);
  };
  await workOn(lesson("a", 1).value, { id: 1, features: { size: 2 } }, "{");
  expect(await workOn({ id: 1, label: 5 })).toContain("restored 1 models");
  expect(save((await stateOf("old")).models.get("a"))).toBe(regressorAfter(1, 2));
  expect(await texts("old-out")).toHaveLength(2);
  expect(await texts("old-dead-letter")).toEqual(["{"]);
});
