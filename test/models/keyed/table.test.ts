import { LabelJoin, load, save, TableModel } from "online-newton";
import { expect, test } from "vitest";
import { expectRefusal } from "../../support/refusal.js";

const columns = [
  { name: "price", type: "number", unit: "$" },
  { name: "day", type: "date" },
];
const mail = (more) =>
  new TableModel({ schema: { target: "kind", task: "binary", positive: "spam", columns, ...more } });
const record = (i) => ({ price: `$${i % 10}`, day: `2024-03-${10 + (i % 19)}` });
const kind = (i) => (i % 10 > 4 ? "Spam" : "ham");

test("a join over a table's model reads records and labels as the table does, and scores each late label", () => {
  let join = new LabelJoin({ model: mail({ negative: "ham" }) });
  let loss = 0;
  for (let i = 0; i < 205; i++) {
    if (i < 200) join.predict(i, record(i));
    if (i >= 5) loss -= Math.log(join.label(i - 5, kind(i - 5)).pending.probabilities.get(kind(i - 5).toLowerCase()));
    if (i % 50 === 0) join = load(save(join));
  }
  expect([9, 0].map((i) => join.predict(`new ${i}`, record(i)).prediction)).toEqual(["spam", "ham"]);
  expect(join.model.rows).toBe(200);
  expect(join.model.metrics[0].get()).toBeCloseTo(loss / 200, 10);
  expectRefusal(() => join.label("new 9", "eggs"), /"eggs" is a third value/, join);
  expectRefusal(() => join.label("new 9", "NA"), /count as missing/, join);
  expectRefusal(() => join.predict("bad", { price: "dear" }), /"price"/, join);
});

test("a table that has shown one class learns the other's name from a default label", () => {
  const join = new LabelJoin({ model: mail(), defaultLabel: "ham", maxAge: 1 });
  join.predict("a", record(1), { time: 0 });
  expect(join.model.schema.negative).toBeUndefined();
  join.advance(2);
  expect([join.model.schema.negative, join.model.rows]).toEqual(["ham", 1]);
});
