import { expect, test } from "vitest";
import { exp, log } from "../../src/kernel/elementary.js";
import {
  addCurvature,
  decouple,
  factorsLength,
  openWeight,
  substitute,
  varianceAlong,
} from "../../src/kernel/factors.js";
import { expectClose } from "../support/compare.js";
import { solve } from "../support/direct.js";
import { Random } from "../support/random.js";

const SLOTS = [0, 1, 2, 3, 4, 5, 6];
const [SIZE, CAPACITY] = [7, 8];
const [X, K] = [factorsLength(CAPACITY), factorsLength(CAPACITY) + CAPACITY];
const unit = (j) => SLOTS.map((i) => Number(i === j));

/** A⁻¹x before the curvature is added. */
function add(m, x, curvature) {
  m.set(x, X);
  varianceAlong(m, 0, CAPACITY, SIZE, X);
  addCurvature(m, 0, CAPACITY, SIZE, K, curvature);
  return [...m.subarray(K, K + SIZE)];
}

/** A covariance after 20 rows, and the same by inverting I + Σxxᵀ. */
function learned() {
  const [random, m, A] = [new Random(3), new Float64Array(K + CAPACITY), SLOTS.map(unit)];
  for (const j of SLOTS) openWeight(m, 0, CAPACITY, j, 1);
  for (let row = 0; row < 20; row++) {
    const x = random.vector(SIZE).map((value) => value + 1);
    add(m, x, 1);
    for (const i of SLOTS) for (const j of SLOTS) A[i][j] += x[i] * x[j];
  }
  return { m, P: SLOTS.map((j) => solve(A, unit(j))) };
}

const explicit = (m) => SLOTS.map((j) => add(m, unit(j), 0));

test.each([1, 3, 6])("decoupling weight %i makes it independent, and leaves the others' covariance", (slot) => {
  const { m, P } = learned();
  decouple(m, 0, CAPACITY, SIZE, slot, 9);
  const expected = P.map((row, i) => row.map((entry, j) => (i === slot || j === slot ? 9 * Number(i === j) : entry)));
  expectClose(explicit(m), expected, 1e-12);
});

test.each([1, 4, 6])("a change of variables T in weight %i gives the covariance T·P·Tᵀ", (slot) => {
  const { m, P } = learned();
  substitute(m, 0, CAPACITY, SIZE, slot, 0.7, 3);
  const T = SLOTS.map(unit);
  [T[0][slot], T[slot][slot]] = [0.7, 3];
  const entry = (i, j) =>
    SLOTS.reduce((sum, a) => sum + SLOTS.reduce((inner, b) => inner + T[i][a] * P[a][b] * T[j][b], 0), 0);
  expectClose(
    explicit(m),
    SLOTS.map((i) => SLOTS.map((j) => entry(i, j))),
    1e-12,
  );
});

test("the portable exp and log are the engine's to about the last digit", () => {
  const random = new Random(1);
  const powers = Array.from({ length: 5000 }, (_, i) => (i % 2 ? 680 : 2) * (2 * random.uniform() - 1));
  expect(Math.max(...powers.map((x) => Math.abs(exp(x) / Math.exp(x) - 1)))).toBeLessThan(2e-15);
  expect(Math.max(...powers.map(Math.exp).map((x) => Math.abs(log(x) / Math.log(x) - 1)))).toBeLessThan(5e-15);
  expect([exp(0), log(1)]).toEqual([1, 0]);
});
