import { AdaptiveClassifier, F1, LogLoss, progressiveValScore, save } from "online-newton";
import { phishing } from "online-newton/datasets";
import { expect, test } from "vitest";
import { coin, leastLoss, losses, mean, rows, sigmoid } from "./streams.js";

const binary = () => new AdaptiveClassifier({ classes: [false, true] });

/** Three classes with the scores 2a, 2b and 0. */
function threeWay(random) {
  const x = { a: random.normal(), b: random.normal() };
  const odds = [Math.exp(2 * x.a), Math.exp(2 * x.b), 1];
  const total = odds[0] + odds[1] + odds[2];
  const draw = total * random.uniform();
  const index = draw < odds[0] ? 0 : draw < odds[0] + odds[1] ? 1 : 2;
  return [x, ["ant", "bee", "cat"][index], odds[index] / total];
}

test("it scores an F1 of 88% on Phishing with no settings", () => {
  expect(progressiveValScore(phishing(), new AdaptiveClassifier(), new F1()).get()).toBeGreaterThan(0.88);
});

test("on a steady stream it finds the true weights, and its loss is within 2% of theirs", () => {
  const stream = rows(6000, coin);
  const model = binary();
  expect(mean(losses(model, stream))).toBeLessThan(1.02 * leastLoss(stream));
  for (const [name, truth] of Object.entries({ a: 2, b: -1, c: 0 })) {
    expect(Math.abs(model.weights.get(name) - truth), name).toBeLessThan(0.25);
    expect(model.weightsFor(false).get(name)).toBe(-model.weights.get(name));
  }
  expect(model.strongest(2).map(({ feature }) => feature)).toEqual(["a", "b"]);
});

test("with three classes its loss is within 5% of the truth's, and probabilities sum to 1", () => {
  const stream = rows(5000, threeWay);
  const model = new AdaptiveClassifier();
  expect(mean(losses(model, stream).slice(50))).toBeLessThan(1.05 * leastLoss(stream.slice(50)));
  expect(3 * mean([...model.predictProbaOne({ a: 1 }).values()])).toBeCloseTo(1, 12);
  expect(Math.abs(model.weightsFor("ant").get("a") - model.weightsFor("cat").get("a") - 2)).toBeLessThan(0.3);
  expect(() => model.weights).toThrow(/3 classes/);
});

test("five classes stay as well predicted as by the truth on a long stream, and their intercepts stay small", () => {
  const centres = rows(5, (random) => [...random.vector(5)], 3);
  const stream = rows(20_000, (random) => {
    const label = random.below(5);
    const x = centres[label].map((centre) => centre + random.normal());
    // Each class is normal around its centre, so Bayes' rule gives the truth.
    const odds = centres.map((centre) =>
      Math.exp(-0.5 * x.reduce((sum, value, i) => sum + (value - centre[i]) ** 2, 0)),
    );
    return [x, label, odds[label] / (5 * mean(odds))];
  });
  const model = new AdaptiveClassifier();
  expect(mean(losses(model, stream).slice(10_000))).toBeLessThan(1.05 * leastLoss(stream.slice(10_000)));
  expect(Math.abs(mean(model.classes.map((label) => model.interceptFor(label))))).toBeLessThan(1);
});

test("a class that first appears late is learned, and the old ones are kept", () => {
  const model = new AdaptiveClassifier();
  const centres = { left: [-3, 0], right: [3, 0], up: [0, 4] };
  const stream = rows(2300, (random, i) => {
    const label = Object.keys(centres)[random.below(i < 2000 ? 2 : 3)];
    return [{ x: centres[label][0] + random.normal(), y: centres[label][1] + random.normal() }, label];
  });
  expect(mean(losses(model, stream).slice(2100))).toBeLessThan(0.15);
  for (const [label, [x, y]] of Object.entries(centres)) expect(model.predictOne({ x, y })).toBe(label);
});

test.each([
  [0, 1],
  [-1, 1],
  ["no", "yes"],
  ["ham", "spam"],
  [3, 7],
])("the labels %s and %s give the model that booleans give", (no, yes) => {
  const [plain, spelled] = [new AdaptiveClassifier(), new AdaptiveClassifier()];
  for (const [x, y] of rows(200, coin)) {
    plain.learnOne(x, y);
    spelled.learnOne(x, y ? yes : no);
  }
  expect(spelled.predictProbaOne({ a: 1 }).get(yes)).toBeCloseTo(plain.predictProbaOne({ a: 1 }).get(true), 9);
  expect(spelled.predictOne({ a: -2 })).toBe(no);
});

test("a label past maxClasses is refused, and changes nothing", () => {
  const model = new AdaptiveClassifier({ maxClasses: 3 });
  for (const label of ["a", "b", "c"]) model.learnOne({ x: 1 }, label);
  const before = save(model);
  expect(() => model.learnOne({ z: 1 }, "d")).toThrow(/"d" is past the limit of 3 classes/);
  expect(save(model)).toBe(before);
});

test.each([1e6, 1e-6])("multiplying a feature by %s changes no loss", (factor) => {
  const stream = rows(1000, coin);
  const scaled = stream.map(([x, y]) => [{ ...x, a: factor * x.a }, y]);
  expect(mean(losses(binary(), scaled))).toBeCloseTo(mean(losses(binary(), stream)), 8);
});

test("labels that flip are learned anew", () => {
  const stream = rows(5000, coin).map(([x, y, truth], i) => [x, i < 3000 ? y : !y, truth]);
  expect(mean(losses(binary(), stream).slice(3500))).toBeLessThan(1.1 * leastLoss(stream.slice(3500)));
});

test("a rare class gets its true probability", () => {
  const stream = rows(20_000, (random) => {
    const a = random.normal();
    const probability = sigmoid(a - 5);
    const y = random.uniform() < probability;
    return [{ a }, y, y ? probability : 1 - probability];
  });
  expect(mean(losses(binary(), stream))).toBeLessThan(1.06 * leastLoss(stream));
});

test("a class that weighs four times as much gets four times the odds", () => {
  const model = binary();
  const probabilities = rows(4000, (random) => {
    const y = random.uniform() < 0.5;
    model.learnOne({}, y, y ? 4 : 1);
    return model.predictProbaOne({}).get(true);
  });
  expect(Math.abs(mean(probabilities.slice(2000)) - 0.8)).toBeLessThan(0.03);
});

test("late labels are judged on what was predicted at the time", () => {
  // Labels come in runs of about 20. With hindsight the last one looks telling, yet 100 rows late it is not.
  let y = false;
  const stream = rows(8000, (random) => {
    if (random.uniform() < 0.05) y = !y;
    return [{ a: random.normal() }, y];
  });
  const late = progressiveValScore(stream, binary(), new LogLoss(), { delay: 100 }).get();
  const hindsight = binary();
  const lost = stream.map(([x, label], i) => {
    if (i >= 100) hindsight.learnOne(...stream[i - 100]);
    return -Math.log(hindsight.predictProbaOne(x).get(label));
  });
  expect(late).toBeLessThan(1.1 * Math.LN2);
  expect(mean(lost)).toBeGreaterThan(1.5 * Math.LN2);
});

test("an explanation adds up to the log-odds of the predicted class", () => {
  const model = binary();
  losses(model, rows(2000, coin));
  const x = { a: -1, b: 0.5, c: 0 };
  const { label, score, contributions } = model.explainOne(x);
  expect(label).toBe(false);
  expect(sigmoid(score)).toBeCloseTo(model.predictProbaOne(x).get(false), 12);
  expect([...contributions.keys()]).toEqual(["a", "b", "c"]);
  expect(Math.abs(contributions.get("a") - 2)).toBeLessThan(0.4);
});

test("with three classes, explanations give the probabilities through a softmax", () => {
  const model = new AdaptiveClassifier();
  losses(model, rows(500, threeWay));
  const x = { a: 0.5, b: -1 };
  const odds = model.classes.map((label) => Math.exp(model.explainOne(x, label).score));
  for (const [i, label] of model.classes.entries()) {
    expect(odds[i] / (3 * mean(odds))).toBeCloseTo(model.predictProbaOne(x).get(label), 12);
  }
});
