import fc from "fast-check";
import { InputError, shermanMorrison } from "online-newton";
import { expect, test } from "vitest";
import { relativeError } from "../support/compare.js";
import { solve } from "../support/direct.js";
import { Random } from "../support/random.js";

function invert(M: number[][]): number[][] {
  const columns = M.map((_, j) =>
    solve(
      M,
      M.map((_, i) => Number(i === j)),
    ),
  );
  return M.map((_, i) => columns.map((column) => column[i]));
}

test("the inverse of any square M becomes that of M + uvᵀ", () => {
  const property = fc.property(fc.integer(), fc.integer({ min: 1, max: 9 }), (seed, size) => {
    const random = new Random(seed);
    const [u, v] = [random.vector(size), random.vector(size)];
    const M = Array.from(u, (_, i) => Array.from(random.vector(size), (entry, j) => entry + (i === j ? 12 : 0)));
    const expected = invert(M.map((row, i) => row.map((entry, j) => entry + u[i] * v[j])));
    expect(relativeError(shermanMorrison(invert(M), u, v).flat(), expected.flat())).toBeLessThan(1e-10);
  });
  fc.assert(property, { seed: 1 });
});

test("the matrix changes in place, even where u and v are its own rows", () => {
  const A = [Float64Array.of(1, 0), Float64Array.of(0, 1)];
  expect(shermanMorrison(A, A[0], A[0])).toBe(A);
  expect(A).toEqual([Float64Array.of(0.5, 0), Float64Array.of(0, 1)]);
});

test.each([
  ["a singular result", [1, 0], [-1, 0], /singular/],
  ["a short vector", [1], [1, 2], /^u must be an array of 2 numbers/],
  ["NaN", [1, 2], [1, Number.NaN], /^v\[1\]/],
  ["a string", ["1", 2], [1, 2], /^u\[0\]/],
  ["an overflow", [1e200, 0], [1e200, 0], /too large/],
])("%s is refused and leaves the matrix as it was", (_, u, v, message) => {
  const A = [Float64Array.of(1, 0), Float64Array.of(0, 1)];
  expect(() => shermanMorrison(A, u, v)).toThrow(InputError);
  expect(() => shermanMorrison(A, u, v)).toThrow(message);
  expect(A).toEqual([Float64Array.of(1, 0), Float64Array.of(0, 1)]);
});

test("a matrix that is not square is refused", () => {
  expect(() => shermanMorrison([[1, 2]], [1], [1])).toThrow(/^A\[0\] must be an array of 1 numbers/);
});
