import { readFileSync } from "node:fs";
import * as on from "online-newton";
import { expect, test } from "vitest";
import { expectRefusal } from "../support/refusal.js";
import { makeSamples } from "./record/make.js";
import { ASKED } from "./record/rows.js";
import { ask } from "./record/use.js";

const samples = await makeSamples();
const named = (name) => samples.find((sample) => sample.name === name).text;

test.each(samples.filter(({ name }) => name.startsWith("Frozen")))("$name loads by its class alone", (sample) => {
  const model = on.loadFrozen(sample.text, on.load(sample.text).constructor);
  expect([on.save(model), ask(model, sample.diet)]).toEqual([sample.text, ask(on.load(sample.text), sample.diet)]);
});

test.each(["AdaptiveClassifier", "BoostedClassifier", "AdaptiveRegressor", "BoostedRegressor"])(
  "a compact %s predicts as the frozen one does",
  (name) => {
    const text = named(`Frozen${name}`);
    const answers = (model) => {
      const rows = ASKED.map(({ x, words }) => ({ ...x, ...words, nested: { at: new Date(0) } }));
      return name.endsWith("Classifier")
        ? rows.map((x) => [model.predictOne(x), model.predictProbaOne(x), model.classes])
        : rows.map((x) => [model.predictOne(x), model.predictInterval(x, 0.8), model.predictDistribution(x).cdf(1)]);
    };
    expect(answers(on.loadFrozen(text, Reflect.get(on, `Compact${name}`)))).toEqual(answers(on.load(text)));
  },
);

test("a frozen TableModel gives the model inside", () => {
  const table = on.load(named("TableModel")).freeze();
  const model = on.loadFrozen(on.save(table), on.FrozenAdaptiveClassifier);
  const row = { ...ASKED[0].x, ...ASKED[0].words };
  expect(model.predictProbaOne(row).get(true)).toBe(table.predictOne(row).probabilities.get(table.spell(true)));
});

test.each([
  ["a live model", named("AdaptiveRegressor"), /kind "AdaptiveRegressor", which is not the one asked for/],
  ["a table of another model", named("TableModel"), /kind "AdaptiveClassifier", which is not/],
  ["an edited file", named("FrozenAdaptiveRegressor").replace('"clip":', '"clip":1'), /checksum/],
])("%s is refused", (_, text, message) => {
  expectRefusal(() => on.loadFrozen(text, on.FrozenAdaptiveRegressor), message);
});

test("an older file is refused with the way to upgrade it", () => {
  const text = readFileSync("test/snapshot/samples/v2/FrozenAdaptiveRegressor.json", "utf8");
  expectRefusal(() => on.loadFrozen(text, on.FrozenAdaptiveRegressor), /version 2.*save\(load\(text\)\)/);
  expect(on.loadFrozen(on.save(on.load(text)), on.FrozenAdaptiveRegressor).weights).toEqual(on.load(text).weights);
});
