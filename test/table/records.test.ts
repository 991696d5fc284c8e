import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { save, TableModel } from "../../src/index.js";
import { learnFile, loadFile, predictFile } from "../../src/node/index.js";
import { csv, random, workspace } from "../cli/run.js";
import { expectRefusal } from "../support/refusal.js";

/** Orders as a CSV parser gives them: all text, with a date, a price with its sign, words, gaps and weights. */
function orders(count, seed) {
  const next = random(seed);
  const pick = (...choices) => choices[Math.floor(choices.length * next())];
  return Array.from({ length: count }, () => {
    const [hour, price] = [Math.floor(24 * next()), 20 * next()];
    return {
      at: `2013-01-0${pick(1, 2, 3, 4)} ${String(hour).padStart(2, "0")}:00`,
      price: pick(`$${price.toFixed(2)}`, `$${price.toFixed(2)}`, "NA"),
      zip: pick("0150", "0250", "5003"),
      note: `${pick("a fine", "a poor")} ${pick("hat", "coat")}`,
      w: pick("1", "2"),
      sold: hour > 8 && hour < 18 && next() < 0.9 ? "Yes" : "No",
    };
  });
}

const [past, future] = [orders(400, 1), orders(40, 2)];

async function learned(options = {}) {
  const { cwd } = workspace({ "past.csv": csv(past), "future.csv": csv(future) });
  const path = (name) => join(cwd, name);
  await learnFile(path("past.csv"), { target: "sold", weight: "w", text: ["note"], save: path("m.json"), ...options });
  return { path, model: loadFile(path("m.json"), { as: TableModel }) };
}

test.each([{}, { by: "zip" }, { model: "boosted" }, { delay: 3 }])(
  "raw records are predicted and learned as the rows of a file are, with %j",
  async (options) => {
    const { path, model } = await learned(options);
    await predictFile(model, path("future.csv"), { output: path("p.jsonl"), outputFormat: "jsonl" });
    const frozen = model.freeze();
    const lines = future.map(({ sold, ...record }) => `${JSON.stringify(frozen.predictOne(record))}\n`);
    expect(lines.join("")).toBe(readFileSync(path("p.jsonl"), "utf8"));

    const fromFile = (await learnFile(path("future.csv"), { load: path("m.json") })).model;
    for (const record of future) model.learnOne(record);
    model.finish();
    expect([model.metrics.map(save), save(model.model)]).toEqual([fromFile.metrics.map(save), save(fromFile.model)]);
  },
);

test("a date counts, as text or as a Date, and a number as text or as a number", async () => {
  const frozen = (await learned()).model.freeze();
  const sold = (record) => frozen.predictOne(record).probabilities.get("Yes");
  expect(sold({ at: "2013-01-05 13:00" })).toBeGreaterThan(0.6);
  expect(sold({ at: "2013-01-05 02:00" })).toBeLessThan(0.2);
  expect(sold({ at: new Date("2013-01-05T13:00Z"), price: 3.5 })).toBe(
    sold({ at: "2013-01-05 13:00", price: "$3.50" }),
  );
});

test("a label given beside the record is its target", async () => {
  const models = [(await learned()).model, (await learned()).model];
  for (const { sold, ...record } of future) {
    models[0].learnOne({ ...record, sold });
    models[1].learnOne(record, sold);
  }
  expect(new Set(models.map(save)).size).toBe(1);
});

test("a bad record is refused by its field, and changes nothing", async () => {
  const { model } = await learned();
  expectRefusal(() => model.learnOne({ ...future[0], price: "cheap", extra: 1 }), /"price".*"cheap"/, model);
  expectRefusal(() => model.learnOne(future[0], "Maybe"), /"Maybe"/, model);
  expectRefusal(() => model.predictOne({ at: "soon" }), /"at".*"soon"/, model);
  expectRefusal(() => model.learnOne(Promise.resolve(future[0]), "Yes"), /record/, model);
});

test("a logger gets a few words of a table's model", async () => {
  expect(JSON.stringify((await learned()).model)).toBe('{"kind":"TableModel","target":"sold","rows":400}');
});

test.each(["Y", "W", "K"])("a feature %s is not taken for the target, weight or key in the other case", (name) => {
  const [model, plain] = [name, "Z"].map((feature) => {
    const schema = { target: "y", weight: "w", by: "k", task: "regression", columns: [] };
    const table = new TableModel({ schema });
    for (let i = 0; i < 40; i++) table.learnOne({ [feature]: i % 7, y: 2 * (i % 7), w: 1 + (i % 2), k: "Oslo" });
    return table;
  });
  expect(model.schema.columns.map((column) => column.name)).toEqual([name]);
  expect(model.rows).toBe(40);
  expect(model.predictOne({ [name]: 3, k: "Oslo" })).toEqual(plain.predictOne({ Z: 3, k: "Oslo" }));
  expect(() => save(model)).not.toThrow();
});

test.each([
  [true, false, "true"],
  [false, true, "true"],
  ["Yes", "No", "Yes"],
  [1, 0, "1"],
  ["ham", "spam", "spam"],
])("a schema that names no class, and meets %s before %s, takes %s as positive", (first, second, positive) => {
  const model = new TableModel({ schema: { task: "binary", target: "y", columns: [{ name: "x", type: "number" }] } });
  for (const y of [first, second]) model.learnOne({ x: 1, y });
  expect(model.schema.positive).toBe(positive);
});
