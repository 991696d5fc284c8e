import { LinearRegression, OneHotEncoder, pipeline, Regressor } from "online-newton";
import { expect, test } from "vitest";
import { flattenRecord } from "../../src/features/records.js";
import { expectRefusal } from "../support/refusal.js";

class TakesRawValues extends Regressor {
  get flatten() {
    return flattenRecord;
  }
  learnRow() {}
  predictRow() {
    return 0;
  }
}

const flat = (x, model = new TakesRawValues()) => model.predictPending(x).toJSON().x;

test("nested fields are named by their path, and a Date by its parts in UTC", () => {
  const at = new Date("2024-02-29T23:30:00-06:00");
  expect(
    flat({ user: { age: 3, home: new Map([["town", "Oslo"]]) }, v: [1, null, 2], w: Float32Array.of(4), at }),
  ).toEqual({
    ...{ "user.age": 3, "user.home.town": "Oslo", "v.0": 1, "v.2": 2, "w.0": 4 },
    ...{ "at:days": 19783 + 5.5 / 24, "at:month": "Mar", "at:weekday": "Fri", "at:hour": "05" },
  });
  expect(flat({ at: new Date("1969-12-31T12:00Z") })).toMatchObject({ "at:days": -0.5, "at:weekday": "Wed" });
});

test("a list of strings is a set, also on the path that a steady stream takes", () => {
  const model = new TakesRawValues();
  for (let i = 0; i < 1100; i++) model.predictOne({ n: 1, tags: "x" });
  for (const tags of [["b", "a"], ["a", "b", "a", null], new Set("ba")]) {
    expect(flat({ n: 1, tags }, model)).toEqual({ n: 1, tags: ["a", "b"] });
  }
});

const cycle = { inner: {} };
cycle.inner.back = cycle;
const doubled = (depth, leaf) => Array.from({ length: depth }).reduce((part) => ({ l: part, r: part }), leaf);

test.each([
  ["a cycle", cycle, /"inner.back" holds the object that holds it/],
  ["great depth", Array.from({ length: 40 }).reduce((a) => ({ a }), 1), /more than 32 deep/],
  ["shared parts that stand for a billion", doubled(30, {}), /limit of 100,000 values/],
  ["a vast sparse array", { a: new Array(1e9) }, /limit of 100,000 values/],
  ["an invalid Date", { at: new Date("soon") }, /"at" is an invalid Date/],
  ["a Promise", { a: { b: Promise.resolve(1) } }, /"a.b" is a Promise/],
  ["a bad number", { a: [1, Infinity] }, /"a.1" must be/],
  ["one name twice", { a: { b: 1 }, "a.b": 2 }, /"a.b" is the name of both/],
])("%s is refused by name", (_, x, message) => {
  expectRefusal(() => new TakesRawValues().learnOne(x, 1), message);
});

test.each([[new Date(0)], [{ b: 1 }], [["x"]]])("a linear model refuses %o", (a) => {
  expectRefusal(() => pipeline(new OneHotEncoder(), new LinearRegression()).learnOne({ a }, 1), '"a" must be');
});
