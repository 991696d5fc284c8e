import { expect, test } from "vitest";
import { judge } from "../../bench/quality/gate/verdict.js";

const names = ["a", "b", "c", "d", "e", "f"];
const release = Object.fromEntries(names.map((name) => [name, { progressive: 2, frozen: 4 }]));
const failures = (changes) => judge({ ...release, ...changes }, release).failures;

test("the gate lets one file be 4% worse, but not 6%, however the others gain", () => {
  expect(failures({ a: { progressive: 2.08, frozen: 4 } })).toEqual([]);
  expect(failures({ a: { progressive: 2, frozen: 4.24 }, b: { progressive: 1, frozen: 1 } })).toEqual([
    expect.stringMatching(/^a: the frozen loss is 1.060/),
  ]);
});

test("the gate fails a kind that is 2% worse on every file, though another kind is better", () => {
  const all = Object.fromEntries(names.map((name) => [name, { progressive: 2.04, frozen: 3 }]));
  expect(failures(all)).toEqual([expect.stringMatching(/progressive losses are 1.0200/)]);
});

test("the gate fails a file that has no loss", () => {
  expect(failures({ a: { progressive: Number.NaN, frozen: 4 } })).not.toEqual([]);
  expect(failures({ a: {} })).not.toEqual([]);
});
