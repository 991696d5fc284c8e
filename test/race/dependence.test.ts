import { Race } from "online-newton/report";
import { openTable } from "online-newton/stream";
import { expect, test } from "vitest";
import { Classifier, Regressor } from "../../src/core/model.js";
import type { Row } from "../../src/core/row.js";
import type { Schema } from "../../src/io/schema.js";
import { dependenceOn } from "../../src/race/dependence.js";

type Fields = Record<string, number>;

const fieldsOf = (row: Row) => Object.fromEntries(row.entries()) as Fields;
const rowsOf = (count: number, make: (i: number) => object) =>
  Array.from({ length: count }, (_, i) => new Map(Object.entries(make(i))));
const schema = (fields: Partial<Schema>) => fields as Schema;

class Formula extends Regressor {
  constructor(private readonly formula: (x: Fields) => number) {
    super();
  }
  learnRow() {}
  predictRow = (row: Row) => this.formula(fieldsOf(row));
}

const curves = (columns: string[], formula: (x: Fields) => number, rows: Map<string, number>[], sparse = false) =>
  dependenceOn(columns, new Formula(formula), rows, schema({ task: "regression", sparse }), String);

test("a field's curve is the mean prediction over the other fields, between its usual values", () => {
  const rows = rowsOf(200, (i) => ({ a: i === 0 ? 1e9 : i % 50, b: i % 4 }));
  const [{ points }] = curves(["a"], ({ a, b }) => a * a * b + b, rows);
  for (const { value, prediction } of points) expect(prediction).toBeCloseTo(1.5 * Number(value) ** 2 + 1.5, 6);
  expect([points[0].value, points.at(-1)?.value]).toEqual([1, 49]);
});

test("of many categories, those with the highest and lowest predictions are shown", () => {
  const rows = rowsOf(100, (i) => ({ town: `t${i % 10}` }));
  const [{ points }] = curves(["town"], ({ town }) => Number(String(town)[1]), rows);
  expect(points.map(({ value }) => value)).toEqual(["t9", "t8", "t7", "t6", "t3", "t2", "t1", "t0"]);
});

test("a date is drawn by its part that counts most, and a word or a constant has no curve", () => {
  const rows = rowsOf(70, (i) => ({ "when:days": i, "when:weekday": i % 7 ? "Monday" : "Sunday", note: "hi", one: 1 }));
  const found = curves(["note:hi", "one", "when"], (x) => (String(x["when:weekday"]) === "Sunday" ? 5 : 0), rows);
  expect(found.map(({ field }) => field)).toEqual(["when:weekday"]);
});

test("in sparse rows an absent index is 0, however seldom it is set", () => {
  const rows = rowsOf(200, (i) => (i === 7 ? { 3: 1 } : { 5: 1 }));
  expect(curves(["3"], (x) => 2 * x[3], rows, true)[0].points).toEqual([
    { value: 0, prediction: 0 },
    { value: 1, prediction: expect.closeTo(2, 9) },
  ]);
});

test("among three classes, the curve is that of the class which the field moves most", () => {
  class Shares extends Classifier {
    learnRow() {}
    predictProbaRow(row: Row) {
      const { a } = fieldsOf(row);
      return new Map(Object.entries({ p: (1 - a) / 2, q: a, r: (1 - a) / 2 }));
    }
  }
  const rows = rowsOf(50, (i) => ({ a: i / 50 }));
  const [{ label, points }] = dependenceOn(["a"], new Shares(), rows, schema({ task: "multiclass" }), String);
  expect(label).toBe("q");
  for (const { value, prediction } of points) expect(prediction).toBeCloseTo(value as number, 9);
});

test("a race draws the parabola that the boosted model has learned", async () => {
  const lines = Array.from({ length: 2000 }, (_, i) => [Math.sin(i * i), Math.cos(i ** 3)]);
  const text = lines.map(([a, b]) => `${a},${b},${10 * a * a}\n`);
  const { learners } = await new Race(await openTable(["a,b,y\n", ...text], { target: "y" })).run();
  const [{ field, points }] = learners.find(({ name }) => name === "Boosted")?.dependence ?? [];
  expect(field).toBe("a");
  for (const { value, prediction } of points) expect(Math.abs(prediction - 10 * Number(value) ** 2)).toBeLessThan(1);
  expect(learners.filter(({ dependence }) => dependence)).toHaveLength(1);
});
