import { expect, test } from "vitest";
import { flattenRecord } from "../../src/features/records.js";
import { flattenAlike } from "../../src/features/shapes.js";

const outcome = (flatten, x) => {
  try {
    const { names, values } = flatten(x);
    return { names, values };
  } catch (error) {
    return error.message;
  }
};

const loop = { toString: () => "2.5" };
Object.assign(loop, { loop });
const cycle = { user: { age: 1, town: {} }, n: 2 };
cycle.user.town = cycle;

const RECORDS = [
  { user: { age: 30, town: "Oslo" }, n: 1 },
  { user: { age: null, town: undefined }, n: 2n },
  { user: { town: "Oslo", age: 30 }, n: 1 },
  { user: { age: 30 }, n: 1 },
  { user: { age: 30, town: "Oslo", more: true }, n: 1 },
  { user: { age: 30, town: "Oslo" } },
  { user: null, n: 1 },
  { user: {}, n: 1 },
  { user: { age: [30], town: "Oslo" }, n: 1 },
  { user: { age: { years: 30 }, town: "Oslo" }, n: 1 },
  { user: { age: new Date(0), town: "Oslo" }, n: 1 },
  { user: { age: loop, town: ["Oslo"] }, n: 1 },
  { user: new Map([["age", 30]]), n: 1 },
  { user: Object.assign(new Map([["other", 1]]), { age: 30, town: "Oslo" }), n: 1 },
  { user: Object.defineProperty({ age: 30, town: "Oslo" }, "toString", { value: () => "7" }), n: 1 },
  { user: Object.assign(Object.create({ town: "Oslo" }), { age: 30 }), n: 1 },
  { user: { age: 30 }, "user.town": "Oslo", n: 1 },
  { user: { age: 30, town: "Oslo" }, "user.age": 1 },
  cycle,
];

test("whatever records came before it, a record is flattened or refused as it would be alone", () => {
  for (const before of RECORDS) {
    for (const x of RECORDS) {
      flattenAlike({ other: {} });
      for (let i = 0; i < 6; i++) outcome(flattenAlike, before);
      expect(outcome(flattenAlike, x)).toEqual(outcome(flattenRecord, x));
    }
  }
});

test("records of a lasting shape share one list of names", () => {
  for (let i = 0; i < 6; i++) flattenAlike(RECORDS[0]);
  expect(flattenAlike(RECORDS[1]).names).toBe(flattenAlike(RECORDS[0]).names);
});
