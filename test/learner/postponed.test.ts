// A model postpones its steps on a steady stream. It must learn what it would have, and still notice a change.
import { AdaptiveClassifier, AdaptiveRegressor, load, save } from "online-newton";
import { expect, test } from "vitest";
import { isNumber } from "../../src/features/dense.js";
import { CENTRE, MEAN, SCALE } from "../../src/step/scales.js";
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
  expect(stateOf(model).encoder.dense.features).toContainEqual({ field: "p", category: "new" });
  expect(save(copy) === save(model)).toBe(true);
});

test("a new category is learned without waking the drifting filters", () => {
  const [model, random] = [trained(new AdaptiveRegressor(), asNumber), new Random(3)];
  let awake = 0;
  for (let i = 0; i < 3000; i++) {
    const { x, score } = draw(random);
    const isNew = x.p === "c0" && i % 2 === 0;
    model.learnOne(isNew ? { ...x, p: "new" } : x, asNumber(score, random));
    if (i % 100 === 0) awake += Number(!isPostponing(model));
  }
  const { x } = draw(random);
  expect(stateOf(model).encoder.dense.features).toContainEqual({ field: "p", category: "new" });
  expect(awake).toBe(0);
  // It has about 150 rows, and so a standard error of 0.08.
  expect(Math.abs(model.predictOne({ ...x, p: "new" }) - model.predictOne({ ...x, p: "c0" }))).toBeLessThan(0.25);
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

/** Teaches a narrow model `rows` rows of `y = a − b + noise`, where `noiseAt` gives each row's noise. */
function taught(model, rows, noiseAt, random = new Random(6)) {
  for (let i = 0; i < rows; i++) {
    const [a, b] = [random.normal(), random.normal()];
    model.learnOne({ a, b }, a - b + noiseAt(i, random));
  }
  return model;
}

const white = (_, random) => random.normal();
const asleep = save(taught(new AdaptiveRegressor(), 40_000, white));

test("a narrow model postpones only once its stream has long been steady, and its weights are then those of least squares", () => {
  const model = load(asleep);
  expect(isPostponing(taught(new AdaptiveRegressor(), 30_000, white))).toBe(false);
  expect(isPostponing(model)).toBe(true);
  const [a, b] = [
    { a: 1, b: 0 },
    { a: 0, b: 1 },
  ].map((x) => model.predictOne(x));
  // Three standard errors of a weight and the intercept together.
  expect(Math.max(Math.abs(a - 1), Math.abs(b + 1))).toBeLessThan(3 * Math.sqrt(2 / 40_000));
});

test("a narrow model stays awake between bursts, though it would earn nothing there", () => {
  const bursts = (i, random) => random.normal() + (i % 10_000 < 300 ? 2 : 0);
  const model = taught(new AdaptiveRegressor(), 33_000, bursts);
  const sleeps = [1, 2, 3].map((seed) => isPostponing(taught(model, 2048, white, new Random(seed))));
  expect(sleeps).toEqual([false, false, false]);
});

test("the drifting filters wake when errors begin to come in runs, even if those add up to nothing", () => {
  let last = 0;
  const alternating = (_, random) => {
    last = random.normal() - 0.3 * last;
    return last;
  };
  expect(isPostponing(taught(load(asleep), 1000, white, new Random(7)))).toBe(true);
  expect(isPostponing(taught(load(asleep), 1000, alternating, new Random(7)))).toBe(false);
});

test("while steps are postponed, the scale of a number that most rows lack still follows it", () => {
  const [model, random] = [new AdaptiveRegressor(), new Random(8)];
  for (let i = 0; i < 14_000; i++) {
    const { x, score } = draw(random);
    const rare = i % 37 === 0 ? random.normal() + i / 14_000 : null;
    model.learnOne({ ...x, rare }, asNumber(score, random));
  }
  const { encoder, scales } = stateOf(model);
  const at = SCALE * encoder.dense.features.filter(isNumber).findIndex(({ field }) => field === "rare");
  expect(isPostponing(model)).toBe(true);
  // The mean has moved by about 0.4 since steps were first postponed.
  expect(Math.abs(scales[at + CENTRE] - scales[at + MEAN])).toBeLessThan(0.2);
});

test("one target that is far out wakes the drifting filters", () => {
  expect(isPostponing(taught(load(asleep), 1, () => 3))).toBe(true);
  expect(isPostponing(taught(load(asleep), 1, () => 30))).toBe(false);
});

test("they wake when the effects of many rare IDs change, which no dense weight shows", () => {
  const [model, random] = [new AdaptiveClassifier(), new Random(10)];
  const effects = random.vector(1000);
  const teach = (rows, sign) => {
    for (let i = 0; i < rows; i++) {
      const [id, z] = [random.below(1000), random.normal()];
      model.learnOne({ z, user: `u${id}` }, asClass(2 * z + sign * effects[id], random));
    }
    return isPostponing(model);
  };
  expect(teach(45_000, 1)).toBe(true);
  expect(teach(500, -1)).toBe(false);
});

test("where a class is rare, the wait and the alarms go by its cases and not by the rows", () => {
  const [model, random] = [new AdaptiveClassifier(), new Random(11)];
  const narrow = new AdaptiveClassifier();
  for (let i = 0; i < 45_000; i++) narrow.learnOne({ z: random.normal() }, random.uniform() < 0.01);
  expect(isPostponing(narrow)).toBe(false);
  const sleepsAfter = (rows, level) =>
    isPostponing(trained(model, (score) => asClass(score / 2 + level, random), rows));
  expect(sleepsAfter(70_000, -5)).toBe(true);
  // About 75 cases, where 15 were expected.
  expect(sleepsAfter(1500, -3.4)).toBe(false);
});
