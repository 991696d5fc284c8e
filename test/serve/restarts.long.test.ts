import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../src/serve/database.js";
import { parts } from "./in-process.js";
import { newFolder, range, visit } from "./support.js";

// A kill can fall between any two events, but a test that kills meets only a few of those places.
test.each([
  [{ task: "binary" }, (label) => label],
  [{ task: "regression" }, (label, i) => Number(label) + Math.sin(i)],
  [{ task: "binary", model: "boosted" }, (label) => label],
  [{ task: "bandit", actions: ["a", "b"], seed: 1 }, (label) => label],
])("with %j, a restart after every event changes no answer and no bit", (options, target) => {
  const events = range(450, (i) => {
    const [key, id, { features, label }] = [`shop-${i % 2}`, Math.floor(i / 6), visit(i)];
    if (i % 6 < 2) return { key, id, features };
    if (i % 6 < 4) return { key, id: id % 2 ? id : id - 20, label: target(label, i) };
    return { key, features, label: options.task === "bandit" ? undefined : target(label, i) };
  });
  const [unbroken, broken] = [false, true].map((restarts) => {
    const database = Database.open(newFolder());
    onTestFinished(() => database.close());
    database.exec("PRAGMA synchronous = OFF");
    let journal = parts(database, options);
    const answers = [];
    for (const [i, value] of events.entries()) {
      journal.submit({ value, text: JSON.stringify(value) }, (reply) => answers.push(reply));
      journal.commit();
      if (!restarts) continue;
      if (i % 5 > 0) journal.checkpoint();
      journal = parts(database, options);
    }
    journal.checkpoint();
    return { answers, models: [...database.scan("models", "key, model")] };
  });
  expect(unbroken.answers.filter(({ status }) => status === 200)).toHaveLength(events.length);
  expect(broken).toEqual(unbroken);
});
