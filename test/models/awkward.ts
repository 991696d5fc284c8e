// Awkward but ordinary streams, each held to the rule that made it.
import { LabelJoin } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../support/random.js";
import { sigmoid } from "./adaptive/streams.js";

const logLoss = (y, p) => -Math.log(Math.max(y ? p : 1 - p, 1e-15));

/** Each gives a row as `{ x, best, noise, weight }`. The error from row `from` on may be `most` times the best. */
const LINES = {
  "one value of 999999 in a 0/1 column": {
    span: [2100, 4000],
    most: 1.5,
    row: (random, i, a = random.below(2)) => ({ x: { a: i === 2000 ? 999_999 : a }, best: 5 * a }),
  },
  "-99999 in rows 5 and 30": {
    span: [2000, 4000],
    most: 1.5,
    row: (random, i, a = random.normal()) => ({ x: { a: i === 5 || i === 30 ? -99_999 : a }, best: 2 * a }),
  },
  "grams that become kilograms": {
    span: [7000, 9000],
    most: 2,
    row: (random, i, a = 10 + random.normal()) => ({ x: { a: i < 5000 ? 1000 * a : a }, best: 2 * a }),
  },
  "kilograms that become grams": {
    span: [7000, 9000],
    most: 2,
    row: (random, i, a = 10 + random.normal()) => ({ x: { a: i < 5000 ? a : 1000 * a }, best: 2 * a }),
  },
  "Celsius that becomes Kelvin": {
    span: [7000, 9000],
    most: 2,
    row: (random, i, a = 10 + 5 * random.normal()) => ({ x: { a: i < 5000 ? a : a + 273 }, best: 2 * a }),
  },
  "sample weights of 0.999 to the power of age": {
    span: [12_000, 15_000],
    most: 1.15,
    row: (random, i, a = random.normal()) => ({ x: { a }, best: 2 * a, noise: 1, weight: 0.999 ** (15_000 - i) }),
  },
  "100 columns of noise in 200 rows": {
    span: [1, 200],
    most: 1.08,
    row: (random) => ({ x: random.vector(100), best: 0, noise: 1 }),
  },
  "100 columns of noise, frozen after 200 rows": {
    span: [200, 600],
    most: 1.1,
    frozen: true,
    row: (random) => ({ x: random.vector(100), best: 0, noise: 1 }),
  },
  "a rule that is reversed halfway, frozen": {
    span: [8000, 10_000],
    most: 1.2,
    frozen: true,
    row: (random, i, a = random.normal()) => ({ x: { a }, best: (i < 4000 ? 2 : -2) * a, noise: 1 }),
  },
};

export function testAwkwardStreams(Regressor, Classifier) {
  function errorRatio({ span: [from, to], frozen, row }) {
    const random = new Random(1);
    let model = new Regressor();
    let [ours, least] = [0, 0];
    for (let i = 0; i < to; i++) {
      const { x, best, noise = 0.1, weight, y = best + noise * random.normal() } = row(random, i);
      if (frozen && i === from) model = model.freeze();
      if (i >= from) [ours, least] = [ours + (model.predictOne(x) - y) ** 2, least + (best - y) ** 2];
      if (!frozen || i < from) model.learnOne(x, y, weight);
    }
    return Math.sqrt(ours / least);
  }

  test.each(Object.keys(LINES))("the error stays near the least with %s", (name) => {
    expect(errorRatio(LINES[name])).toBeLessThan(LINES[name].most);
  });

  test("a row number and errors that come in runs do not mislead the frozen model", () => {
    let level = 0;
    const row = (random, i, a = random.normal()) => {
      level = 0.97 * level + random.normal();
      return { x: { row: i, a }, best: 3 * a, y: 3 * a + level };
    };
    expect(errorRatio({ span: [16_000, 20_000], frozen: true, row })).toBeLessThan(1.1);
  });

  test("claims on 0.2% of rows are predicted at the running mean's total", () => {
    const [random, model] = [new Random(1), new Regressor()];
    let [ours, reference, mean] = [0, 0, 0];
    for (let i = 0; i < 100_000; i++) {
      const [x, y] = [{ a: random.normal() }, random.uniform() < 0.002 ? 1000 * Math.exp(random.normal()) : 0];
      if (i >= 20_000) [ours, reference] = [ours + model.predictOne(x), reference + mean];
      model.learnOne(x, y);
      mean += (y - mean) / (i + 1);
    }
    expect(Math.abs(Math.log(ours / reference))).toBeLessThan(Math.log(1.2));
  });

  test("a missing or new category predicts the mean", () => {
    const [random, model] = [new Random(1), new Regressor()];
    for (let i = 0; i < 5000; i++) {
      const large = random.uniform() < 0.1;
      model.learnOne({ plan: large ? "large" : "small" }, (large ? 150 : 100) + random.normal());
    }
    for (const plan of [null, "new"]) expect(Math.abs(model.predictOne({ plan }) / 105 - 1)).toBeLessThan(0.03);
  });

  test("a numeral in a field of numbers is that number", () => {
    const [random, model] = [new Random(1), new Regressor()];
    for (let i = 0; i < 2000; i++) model.learnOne({ a: i % 50 }, 2 * (i % 50) + random.normal());
    expect(model.predictOne({ a: "45" })).toBe(model.predictOne({ a: 45 }));
    expect(Math.abs(model.predictOne({ a: "45" }) / 90 - 1)).toBeLessThan(0.03);
  });

  test("1% positives with a weight of 99 are learned as an even split", () => {
    const [random, model] = [new Random(1), new Classifier({ classes: [false, true] })];
    let [ours, least] = [0, 0];
    for (let i = 0; i < 60_000; i++) {
      const y = random.uniform() < 0.01;
      const [a, weight] = [random.normal() + (y ? 0.75 : -0.75), y ? 99 : 1];
      if (i >= 30_000) {
        ours += weight * logLoss(y, model.predictProbaOne({ a }).get(true));
        least += weight * logLoss(y, sigmoid(1.5 * a));
      }
      model.learnOne({ a }, y, weight);
    }
    expect(ours / least).toBeLessThan(1.1);
  });

  test("clicks that are labelled at once, and the rest in sweeps, keep their true rate", () => {
    const [random, join] = [new Random(1), new LabelJoin({ model: new Classifier({ classes: [false, true] }) })];
    const open = [];
    let [ours, least] = [0, 0];
    for (let i = 0; i < 40_000; i++) {
      const a = random.uniform() - 0.5;
      const y = random.uniform() < 0.01 * (1 + a);
      const p = join.predict(`${i}`, { a }).probabilities.get(true);
      if (i >= 20_000) [ours, least] = [ours + logLoss(y, p), least + logLoss(y, 0.01 * (1 + a))];
      if (y) join.label(`${i}`, true);
      else open.push(`${i}`);
      if (i % 2000 === 1999) for (const id of open.splice(0)) join.label(id, false);
    }
    expect(ours / least).toBeLessThan(1.05);
  });

  test("2,000 rows of one class at the start cost the later rows little", () => {
    const [random, model] = [new Random(1), new Classifier({ classes: [false, true] })];
    let [ours, least] = [0, 0];
    for (let i = 0; i < 6000; i++) {
      const y = i >= 2000 && random.uniform() < 0.5;
      const a = random.normal() + (y ? 0.75 : -0.75);
      if (i >= 2500) ours += logLoss(y, model.predictProbaOne({ a }).get(true));
      if (i >= 2500) least += logLoss(y, sigmoid(1.5 * a));
      model.learnOne({ a }, y);
    }
    expect(ours / least).toBeLessThan(1.05);
  });
}
