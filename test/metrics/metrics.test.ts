import * as library from "online-newton";
import {
  Accuracy,
  F1,
  LogLoss,
  load,
  MAE,
  Metric,
  Precision,
  R2,
  Recall,
  RMSE,
  ROCAUC,
  Rolling,
  save,
} from "online-newton";
import { describe, expect, test } from "vitest";
import { exportedKinds } from "../support/exported.js";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";

function scored<M extends Metric>(metric: M, rows): M {
  for (const [y, prediction, weight] of rows) metric.update(y, prediction, weight);
  return metric;
}

const uniformAround = (mean) => ({ mean, quantile: (p) => mean + 2 * p - 1 });

function rowsFor({ needs }: Metric) {
  const random = new Random(1);
  return Array.from({ length: 40 }, () => {
    const p = random.uniform();
    if (needs === "number") return [p + random.normal(), p, 1 + random.below(3)];
    if (needs === "distribution") return [p + random.normal(), uniformAround(p), 1 + random.below(3)];
    return [random.uniform() < p, new Map().set(false, 1 - p).set(true, p), 1 + random.below(3)];
  });
}

describe.each(exportedKinds(Metric).filter((name) => name !== "Rolling"))("%s", (name) => {
  const plain = () => new (Reflect.get(library, name))();
  const rolling = () => new Rolling({ metric: plain(), windowSize: 9 });
  const rows = rowsFor(plain());

  test("counts a row of weight n as n rows, and one of weight 0 not at all", () => {
    const repeated = rows.flatMap(([y, prediction, weight]) => Array(weight).fill([y, prediction]));
    const padded = [[rows[1][0], rows[2][1], 0], ...rows];
    expect(scored(plain(), padded).get()).toBeCloseTo(scored(plain(), repeated).get(), 12);
  });

  test("in a rolling window is that of the last rows alone", () => {
    expect(scored(rolling(), rows).get()).toBe(scored(plain(), rows.slice(-9)).get());
  });

  describe.each([
    ["alone", plain],
    ["rolling", rolling],
  ])("%s", (_, make) => {
    test("is 0 before any row, and again after a reset", () => {
      const metric = scored(make(), rows);
      metric.reset();
      expect([make().get(), metric.get()]).toEqual([0, 0]);
    });

    test("continues bit for bit after saving and loading", () => {
      const resumed = scored(load(save(scored(make(), rows.slice(0, 35)))), rows.slice(35));
      const unbroken = scored(make(), rows);
      expect([resumed.get(), save(resumed)]).toEqual([unbroken.get(), save(unbroken)]);
    });

    test("refuses a bad label, prediction or weight, and stays as it was", () => {
      const metric = scored(make(), rows);
      const [y, prediction] = rows[0];
      for (const bad of [undefined, null, Number.NaN, Number.POSITIVE_INFINITY, {}]) {
        expectRefusal(() => metric.update(bad, prediction), /The (label|target) y/, metric);
        expectRefusal(() => metric.update(y, bad), /The prediction/, metric);
      }
      expectRefusal(() => metric.update(y, prediction, -1), /weight/, metric);
    });

    test("refuses a Map that holds no probabilities", () => {
      const metric = scored(make(), rows);
      for (const bad of [Number.NaN, "0.5", undefined]) {
        const prediction = new Map().set(false, bad).set(true, bad);
        expectRefusal(() => metric.update(rows[0][0], prediction), /The prediction/, metric);
      }
    });
  });
});

test.each([Accuracy, F1, LogLoss, ROCAUC])("$kind reads 0/1, -1/1 and no/yes as false and true", (Class) => {
  const rows = rowsFor(new Class());
  for (const pair of [
    [0, 1],
    [-1, 1],
    ["no", "yes"],
  ]) {
    const respelt = rows.map(([y, ...rest]) => [pair[Number(y)], ...rest]);
    expect(scored(new Class(), respelt).get()).toBe(scored(new Class(), rows).get());
  }
});

describe("with named classes", () => {
  const odds = (cat, dog, eel) => new Map(Object.entries({ cat, dog, eel }));
  const rows = [
    ["cat", odds(0.5, 0.3, 0.2)],
    ["cat", odds(0.25, 0.7, 0.05)],
    ["cat", odds(0.1, 0.1, 0.8)],
    ["dog", odds(0.4, 0.35, 0.25)],
    ["eel", odds(0.2, 0.2, 0.6)],
  ];

  test("accuracy and log loss take any number of them", () => {
    expect(scored(new Accuracy(), rows).get()).toBe(2 / 5);
    expect(scored(new LogLoss(), rows).get()).toBeCloseTo(-Math.log(0.5 * 0.25 * 0.1 * 0.35 * 0.6) / 5, 12);
  });

  test("a class that was given no probability costs the clipped log loss", () => {
    expect(scored(new LogLoss(), [["fox", odds(1, 0, 0)]]).get()).toBe(-Math.log(1e-15));
  });

  test.each([
    [Precision, 1 / 2],
    [Recall, 1 / 3],
    [F1, 2 / 5],
    [ROCAUC, 3 / 6],
  ])("a binary metric scores the positive class against the rest, and asks for one (%#)", (Class, expected) => {
    expect(load(save(scored(new Class({ positive: "cat" }), rows))).get()).toBeCloseTo(expected, 12);
    expectRefusal(() => scored(new Class(), rows), `new ${Class.kind}({ positive: … })`);
  });
});

test("R2 keeps its accuracy on targets far from 0", () => {
  const rows = [
    [1, 1.5],
    [2, 2],
    [3, 2.5],
  ].map((pair) => pair.map((value) => value + 1e12));
  expect(scored(new R2(), rows).get()).toBeCloseTo(0.75, 12);
});

test("the largest errors and weights do not overflow", () => {
  expect(scored(new RMSE(), Array(3).fill([1e100, -1e100, 1e100])).get()).toBe(2e100);
});

test("a wild row leaves no trace in a rolling window, nor does a Map that is changed later", () => {
  const recent = new Rolling({ metric: new MAE(), windowSize: 2 });
  expect(
    scored(recent, [
      [0, 1e30],
      [0, 1],
      [0, 2],
    ]).get(),
  ).toBe(1.5);
  const reused = new Map().set(false, 0).set(true, 1);
  const accuracy = scored(new Rolling({ metric: new Accuracy(), windowSize: 2 }), [[true, reused]]);
  reused.set(false, 1).set(true, 0);
  expect(String(accuracy)).toBe("Accuracy@2: 100.00%");
});

test.each([
  [0, "0"],
  [2, "2"],
  [1234567.8912345, "1,234,567.891235"],
  [0.000123456, "0.000123"],
  [0.00001234567, "1.2346e-5"],
  [3e15, "3.0000e+15"],
])("an error of %d prints as %s", (error, text) => {
  expect(String(scored(new MAE(), [[0, error]]))).toBe(`MAE: ${text}`);
});

test("a percentage that lies halfway is rounded to the even digit, as River does", () => {
  const printed = [1, 3, 5, 7].map((right) =>
    scored(new Accuracy(), [
      [1, 1, right],
      [1, 0, 32 - right],
    ]).format(),
  );
  expect(printed).toEqual(["3.12%", "9.38%", "15.62%", "21.88%"]);
});
