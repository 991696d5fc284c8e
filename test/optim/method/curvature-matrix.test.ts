import { ball, box, CurvatureMatrix, load, save } from "online-newton";
import { expect, test } from "vitest";
import { relativeError } from "../../support/compare.js";
import { solve } from "../../support/direct.js";
import { Random } from "../../support/random.js";

test("solve agrees with a direct solve, and changes neither the matrix nor its argument", () => {
  const [matrix, random] = [new CurvatureMatrix({ size: 6, eps: 0.5 }), new Random(1)];
  let A = Array.from({ length: 6 }, (_, i) => Array(6).fill(0).with(i, 0.5));
  for (let step = 0; step < 20; step++) {
    const g = random.vector(6);
    matrix.update(g);
    A = A.map((row, i) => row.map((value, j) => value + g[i] * g[j]));
    const [b, before] = [random.vector(6), save(matrix)];
    expect(relativeError(matrix.solve(b), solve(A, b))).toBeLessThan(1e-13);
    expect(save(matrix)).toBe(before);
  }
});

test("a point that is inside comes back as a copy", () => {
  const point = Float64Array.of(0.1, 0.2);
  const projected = new CurvatureMatrix({ size: 2 }).project(point, ball(1));
  expect(projected).toEqual(point);
  expect(projected).not.toBe(point);
});

test("a saved matrix solves and projects with the same bits", () => {
  const matrix = new CurvatureMatrix({ size: 3 });
  matrix.update([1, 2, 3]);
  const copy = load(save(matrix), { as: CurvatureMatrix });
  expect(copy.solve([1, 0, 1])).toEqual(matrix.solve([1, 0, 1]));
  expect(copy.project([-1, 0, 1], box(0))).toEqual(matrix.project([-1, 0, 1], box(0)));
});

test("bad input is refused by name, and changes nothing", () => {
  const matrix = new CurvatureMatrix({ size: 2 });
  const before = save(matrix);
  expect(() => matrix.update([1])).toThrow("g must have the matrix's 2 entries, not 1");
  expect(() => matrix.update([1, Number.NaN])).toThrow("g[1] must be a number");
  expect(() => matrix.update([1e200, 1])).toThrow("g[0] must be a number");
  expect(() => matrix.solve({ a: 1, b: 2 })).toThrow("b must be an array of numbers");
  expect(() => matrix.project([1, "2"], ball(1))).toThrow("y[1] must be a number");
  expect(() => matrix.project([1, 2], "ball")).toThrow("domain must be");
  expect(save(matrix)).toBe(before);
  expect(() => new CurvatureMatrix({})).toThrow("size must be");
  expect(() => new CurvatureMatrix({ size: 1e6 })).toThrow("size must be");
  expect(() => new CurvatureMatrix({ size: 2, eps: 0 })).toThrow("eps must be");
});
