// A wide model postpones its steps on a steady stream. It must learn what it would have, and still notice a change.
import { AdaptiveClassifier, AdaptiveRegressor, load, save } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../support/random.js";

const FIELDS = ["p", "q", "r", "s", "t", "u"];
const EFFECTS = new Random(9).vector(60);

/** Six fields of ten categories, and a number. */
function draw(random) {
  const picks = FIELDS.map(() => random.below(10));
  const z = random.normal();
  const x = { z, ...Object.fromEntries(FIELDS.map((field, i) => [field, `c${picks[i]}`])) };
  return { x, score: picks.reduce((sum, pick, i) => sum + EFFECTS[10 * i + pick], z) };
}

const stateOf = (model) => model.snapshot().state;
const isPostponing = (model) => stateOf(model).postponed?.curvature !== undefined;
const sigmoid = (score) => 1 / (1 + Math.exp(-score));

function trained(model, label, rows = 12_000) {
  const random = new Random(1);
  for (let i = 0; i < rows; i++) {
    const { x, score } = draw(random);
    model.learnOne(x, label(score, random));
  }
  return model;
}

const asNumber = (score, random) => score + random.normal();
const asClass = (score, random) => random.uniform() < sigmoid(score);

test("with postponed steps, a regressor's error is that of least squares: the features over the rows", () => {
  const model = trained(new AdaptiveRegressor(), asNumber, 20_000);
  const random = new Random(2);
  const errors = Array.from({ length: 2000 }, () => draw(random)).map(({ x, score }) => model.predictOne(x) - score);
  expect(isPostponing(model)).toBe(true);
  // 56 weights are free.
  expect(errors.reduce((sum, error) => sum + error * error, 0) / 2000).toBeLessThan((1.6 * 56) / 20_000);
});

test.each([
  [AdaptiveRegressor, asNumber],
  [AdaptiveClassifier, asClass],
])("%o, saved while steps wait, goes on with the same bits through a new category", (Model, label) => {
  const model = trained(new Model(), label);
  const copy = load(save(model));
  expect(stateOf(model).postponed.curvature.some((sum) => sum > 0)).toBe(true);
  for (const each of [model, copy]) {
    const random = new Random(3);
    for (let i = 0; i < 2500; i++) {
      const { x, score } = draw(random);
      each.learnOne(i > 2000 && i % 5 === 0 ? { ...x, p: "new" } : x, label(score, random));
    }
  }
  expect(isPostponing(model)).toBe(false);
  expect(save(copy) === save(model)).toBe(true);
});

test.each([
  [200, "the whole rule is reversed", (score) => -score],
  [1200, "one category's effect changes", (score, x) => (x.q === "c3" ? score + 4 : score)],
])("the drifting filters wake within %i rows when %s", (rows, _, changed) => {
  const [model, random] = [trained(new AdaptiveClassifier(), asClass), new Random(4)];
  expect(isPostponing(model)).toBe(true);
  for (let i = 0; i < rows; i++) {
    const { x, score } = draw(random);
    model.learnOne(x, asClass(changed(score, x), random));
  }
  expect(isPostponing(model)).toBe(false);
});

test("steps are not postponed while the drifting filters earn something", () => {
  let level = 0;
  const wandering = (score, random) => {
    level += 0.05 * random.normal();
    return asNumber(score, random) + level;
  };
  expect(isPostponing(trained(new AdaptiveRegressor(), wandering))).toBe(false);
});
