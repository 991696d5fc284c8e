import { AdaptiveClassifier, AdaptiveRegressor, BoostedClassifier, BoostedRegressor, load, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { testAwkwardStreams } from "../awkward.js";
import { fare, lossOn, ring, stream, taught, xor } from "./streams.js";

const FARES = stream(4000, fare);
const fares = taught(new BoostedRegressor(), FARES.slice(0, 3000));
const LATER = FARES.slice(3000);

test("a regressor comes near the noise where no line does, live and frozen, with intervals that hold", () => {
  expect(lossOn(taught(new AdaptiveRegressor(), FARES.slice(0, 3000)), LATER)).toBeGreaterThan(2.5);
  for (const model of [load(save(fares)), load(save(fares.freeze()))]) {
    const intervals = LATER.map(([x]) => model.predictInterval(x, 0.9));
    const covered = LATER.filter(([, y], i) => intervals[i][0] <= y && y <= intervals[i][1]).length / LATER.length;
    expect(Math.abs(covered - 0.9)).toBeLessThan(0.06);
    expect(lossOn(model, LATER)).toBeLessThan(0.65);
  }
});

test("a frozen model knows the rows that came after the last forest was begun", () => {
  // Only trees can learn this square. The older forest is stale, and once regrown it gives half of the prediction.
  const row = (random, i) => {
    const [x, y] = fare(random);
    return i >= 9700 && i % 2 === 0 ? [{ ...x, town: "d" }, (x.km - 5) ** 2] : [x, y];
  };
  const frozen = taught(new BoostedRegressor(), stream(10_000, row)).freeze();
  const at = (km) => frozen.predictOne({ hour: 12, km, town: "d", noise: 0 });
  expect((at(0.5) + at(9.5)) / 2 - at(5)).toBeGreaterThan(4.5 ** 2 / 4);
});

test("an XOR rule that is reversed is relearned within 5,000 rows, also by the frozen model", () => {
  const rows = stream(26_000, (random, i) => xor(random, i >= 20_000));
  const model = taught(new BoostedClassifier(), rows.slice(0, 19_000));
  expect(lossOn(model, rows.slice(19_000, 20_000))).toBeLessThan(0.27);
  taught(model, rows.slice(20_000, 24_000));
  expect(lossOn(model.freeze(), rows.slice(24_000))).toBeLessThan(0.27);
  expect(lossOn(model, rows.slice(24_000, 25_000))).toBeLessThan(0.27);
});

test.each([
  ["regressor", BoostedRegressor, AdaptiveRegressor, (score, random) => score + random.normal()],
  ["classifier", BoostedClassifier, AdaptiveClassifier, (score, random) => score + random.normal() > 0],
])("on a linear rule the %s is about as good as the adaptive one", (_, Boosted, Adaptive, label) => {
  const rows = stream(2500, (random) => {
    const x = random.vector(6);
    return [x, label(x[0] - 2 * x[1], random)];
  });
  const [own, adaptive] = [Boosted, Adaptive].map((Model) =>
    lossOn(taught(new Model(), rows.slice(0, 9)), rows.slice(9)),
  );
  expect(own / adaptive).toBeLessThan(1.03);
});

test("classes that come late are learned", () => {
  const rows = stream(4000, (random, i) => {
    const [x, y] = ring(random);
    return [x, i >= 1000 && x.a > 1 ? "east" : i < 300 && y === "middle" ? "inner" : y];
  });
  const model = taught(new BoostedClassifier(), rows.slice(0, 3500));
  expect(model.classes.toSorted()).toEqual(["east", "inner", "middle", "outer"]);
  expect(rows.slice(3500).filter(([x, y]) => model.predictOne(x) === y).length / 500).toBeGreaterThan(0.9);
});

test("trees use a late field, a set's members, codes and gaps, while words are learned beside them", () => {
  const rows = stream(3000, (random, i) => {
    const [red, sale, gap, up] = [0, 1, 2, 3].map(() => random.below(2));
    const code = random.below(9);
    const x = {
      tags: red ? ["new", "red"] : ["new"],
      code,
      size: gap ? null : random.normal(),
      note: sale ? "on sale" : "as usual",
    };
    return [{ ...x, ...(i >= 500 && { late: up }) }, 4 * (red ^ (code % 2)) + 4 * (gap ^ up) + 3 * sale];
  });
  const model = taught(new BoostedRegressor({ text: ["note"], categorical: ["code"] }), rows.slice(0, 2700));
  expect(lossOn(model, rows.slice(2700))).toBeLessThan(0.6);
  const { contributions } = model.explainOne(rows.at(-1)[0]);
  expect([...contributions.keys()].filter((name) => !name.startsWith("note:")).sort()).toEqual([
    "code",
    "late",
    "size",
    "tags",
  ]);
});

test("a numeral in a field of numbers is that number to the trees too", () => {
  const [x] = LATER[0];
  for (const model of [fares, fares.freeze()]) {
    expect(model.predictOne({ ...x, hour: "8" })).toBe(model.predictOne({ ...x, hour: 8 }));
  }
});

test("of two rules at odds the trees follow the heavier, whatever the weights' unit", () => {
  for (const unit of [1e-9, 1e9]) {
    const rows = stream(1500, (random) => {
      const [a, isHeavy] = [random.normal(), random.below(2)];
      return [{ a }, (isHeavy ? 1 : -1) * Math.abs(a), unit * (isHeavy ? 9 : 1)];
    });
    const model = taught(new BoostedRegressor(), rows);
    // The weighted mean is 0.8·|a|.
    for (const a of [-1, 1]) expect(Math.abs(model.predictOne({ a }) - 0.8)).toBeLessThan(0.25);
  }
});

test("labels that come 200 rows late are learned, and intervals allow for it", () => {
  const model = new BoostedRegressor();
  const waiting = [];
  let [squares, covered] = [0, 0];
  for (const [i, [x, y]] of FARES.entries()) {
    const pending = model.predictPending(x);
    const [low, high] = model.predictInterval(x);
    if (i >= 3000)
      [squares, covered] = [squares + (pending.prediction - y) ** 2, covered + Number(low <= y && y <= high)];
    if (waiting.push([pending, y]) > 200) model.learnPending(...waiting.shift());
  }
  expect(Math.sqrt(squares / 1000)).toBeLessThan(0.65);
  expect(Math.abs(covered / 1000 - 0.9)).toBeLessThan(0.05);
});

test.each([1e-60, 1e60])("targets and features in a unit of %d are learned as well", (unit) => {
  const scaled = FARES.slice(0, 1500).map(([x, y]) => [{ ...x, km: unit * x.km }, unit * y]);
  expect(lossOn(taught(new BoostedRegressor(), scaled.slice(0, 1200)), scaled.slice(1200)) / unit).toBeLessThan(0.8);
});

test("a target that leaps by 170 orders of magnitude is followed", () => {
  const rows = stream(300, (random, i) => [
    { a: random.normal() },
    (i < 60 ? 1e-80 : 1e90) * (1 + random.normal() / 10),
  ]);
  const model = load(save(taught(new BoostedRegressor(), rows.slice(0, 70))));
  expect(lossOn(taught(model, rows.slice(70, 200)), rows.slice(200)) / 1e90).toBeLessThan(0.15);
});

describe("explanations", () => {
  const sum = ({ baseline, contributions }) => [...contributions.values()].reduce((a, b) => a + b, baseline);

  test.each(["live", "frozen"])("of a %s regressor add up from one baseline, and credit the right field", (view) => {
    const model = view === "live" ? fares : fares.freeze();
    const { baseline } = model.explainOne(LATER[0][0]);
    for (const [x] of LATER.slice(0, 20)) {
      const explanation = model.explainOne(x);
      expect(explanation.score).toBe(model.predictOne(x));
      expect(sum(explanation)).toBeCloseTo(explanation.score, 9);
      // A contribution left out would show as a baseline that moves with the row.
      expect(explanation.baseline).toBeCloseTo(baseline, 5);
    }
    const { contributions } = model.explainOne({ hour: 8, km: 5, town: "a", noise: 1 });
    // The peak adds 8 in three hours of 24, which is 7 above its mean.
    expect(Math.abs(contributions.get("hour") - 7)).toBeLessThan(0.8);
    expect(Math.abs(contributions.get("noise"))).toBeLessThan(0.3);
    expect(model.strongest().map(({ feature }) => feature)).toEqual([
      "km",
      expect.any(String),
      expect.any(String),
      "noise",
    ]);
  });

  test.each([
    ["two classes", (random) => xor(random)],
    ["three classes", ring],
  ])("of %s give the log-odds that the probabilities have", (_, row) => {
    const rows = stream(800, row);
    const live = taught(new BoostedClassifier(), rows);
    for (const model of [live, live.freeze()]) {
      const baselines = model.classes.map((label) => model.explainOne(rows[0][0], label).baseline);
      for (const [x] of rows.slice(0, 10)) {
        const explanations = model.classes.map((label) => model.explainOne(x, label));
        const odds = explanations.map((explanation) =>
          Math.exp(sum(explanation) / (explanations.length === 2 ? 2 : 1)),
        );
        for (const [i, { label }] of explanations.entries()) {
          expect(odds[i] / odds.reduce((a, b) => a + b)).toBeCloseTo(model.predictProbaOne(x).get(label), 9);
          // A live classifier's intercept is moderated row by row.
          if (model !== live) expect(explanations[i].baseline).toBeCloseTo(baselines[i], 5);
        }
        expect(model.explainOne(x).label).toBe(model.predictOne(x));
      }
      expect(
        model
          .strongest(2)
          .map(({ feature }) => feature)
          .sort(),
      ).toEqual(["a", "b"]);
    }
  });
});

describe("awkward streams", () => testAwkwardStreams(BoostedRegressor, BoostedClassifier));
