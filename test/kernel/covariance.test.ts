import { test } from "vitest";
import { Covariance } from "../../src/kernel/covariance.js";
import { expectClose } from "../support/compare.js";
import { solve } from "../support/direct.js";
import { Random } from "../support/random.js";

const SLOTS = [0, 1, 2, 3, 4, 5, 6];
const unit = (j) => SLOTS.map((i) => Number(i === j));

/** A covariance after 20 rows, and the same by inverting I + Σxxᵀ. */
function learned() {
  const [random, covariance, A] = [new Random(3), new Covariance(), SLOTS.map(unit)];
  covariance.grow(SLOTS.length, 1);
  for (let row = 0; row < 20; row++) {
    const x = random.vector(SLOTS.length).map((value) => value + 1);
    covariance.addPrecision(x, 1);
    for (const i of SLOTS) for (const j of SLOTS) A[i][j] += x[i] * x[j];
  }
  return { covariance, A, P: SLOTS.map((j) => solve(A, unit(j))) };
}

const explicit = (covariance) => SLOTS.map((j) => [...covariance.solve(Float64Array.from(unit(j)))]);

test("a marginal is the lower half of that block of the inverse", () => {
  const { covariance, P } = learned();
  const slots = [1, 2, 5];
  const expected = slots.flatMap((i) => slots.map((j) => (j <= i ? P[i][j] : 0)));
  expectClose([...covariance.marginal(slots)], expected, 1e-12);
});

test.each([1, 3, 6])("restarting weight %i makes it independent, and leaves the others' covariance", (slot) => {
  const { covariance, P } = learned();
  covariance.restart(slot, 9);
  const expected = P.map((row, i) => row.map((entry, j) => (i === slot || j === slot ? 9 * Number(i === j) : entry)));
  expectClose(explicit(covariance), expected, 1e-12);
});
