import { expect, test } from "vitest";
import { LONGEST_NUMBER, writeNumber } from "../../src/table/decimal.js";
import { random } from "../cli/run.js";

const bytes = Buffer.alloc(3 + LONGEST_NUMBER);
const misspelt = (values) =>
  values.filter((value) => bytes.toString("latin1", 3, writeNumber(bytes, 3, value)) !== String(value));

function neighbours(value) {
  const bits = new BigInt64Array(Float64Array.of(value).buffer)[0];
  return [...new Float64Array(BigInt64Array.from([-2n, -1n, 0n, 1n, 2n], (step) => bits + step).buffer)];
}

test("numbers of every size and length are written as String writes them", () => {
  const next = random(1);
  const values = Array.from({ length: 40_000 }, () => (next() + next() / 2 ** 32 - 0.5) * 10 ** (26 * next() - 8));
  expect(misspelt(values)).toEqual([]);
  expect(misspelt(values.map((value, i) => Number(value.toPrecision(1 + (i % 17)))))).toEqual([]);
  expect(misspelt(values.map(Math.fround))).toEqual([]);
});

test("so are the doubles around powers of ten and of two, and those that are not finite", () => {
  const edges = Array.from({ length: 120 }, (_, i) => [Number(`1e${i - 60}`), 2 ** (i - 60), 1 - 2 ** -(i + 1)]).flat();
  expect(misspelt([...edges.flatMap(neighbours), 0, -0, Number.NaN, -1 / 0, 5e-324, 1.7e308])).toEqual([]);
});
