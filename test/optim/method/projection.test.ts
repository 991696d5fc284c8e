import fc from "fast-check";
import { ball, box, CurvatureMatrix, Newton, simplex } from "online-newton";
import { afterEach, describe, expect, test, vi } from "vitest";
import { type FaceMinimum, walkFaces } from "../../../src/optim/domains/active-set.js";
import { Faces } from "../../../src/optim/domains/faces.js";
import { Precise } from "../../../src/optim/domains/precise.js";
import { isOptimal } from "../../../src/optim/domains/projection.js";
import { Random } from "../../support/random.js";
import { ExactMatrix, type Shape } from "./exact.js";

afterEach(() => vi.restoreAllMocks());

const spread = (random: Random) => 10 ** (12 * random.uniform());

/** Each gives a source of gradients, from a scale of up to 1e12 for each feature. */
const GRADIENTS: Record<string, (random: Random, scales: number[]) => number[]> = {
  "well scaled": (random, scales) => scales.map(() => random.normal()),
  "features' scales span 1e12": (random, scales) => scales.map((scale) => scale * random.normal()),
  "steps' scales span 1e12": (random, scales) => {
    const scale = spread(random);
    return scales.map(() => scale * random.normal());
  },
  "both span 1e12": (random, scales) => {
    const size = spread(random);
    return scales.map((scale) => size * scale * random.normal());
  },
  "nearly collinear": (random, scales) => {
    const common = 1e4 * random.normal();
    return scales.map(() => common + random.normal());
  },
  "sparse whole numbers, with ties": (random, scales) => scales.map(() => [0, 0, 1, -1][random.below(4)]),
};

const SHAPES: Record<string, (random: Random, size: number) => Shape> = {
  ball: (random) => ({ radius: 10 ** (2 * random.uniform() - 2) }),
  box: (random, size) => {
    const lower = Array.from({ length: size }, () => [-Infinity, -1, 0, 0, 0.25][random.below(5)]);
    return { lower, upper: lower.map(() => [0.25, 0.5, 1, Infinity][random.below(4)]) };
  },
  simplex: (_, size) => ({ lower: Array(size).fill(0), upper: Array(size).fill(Infinity), sumsToOne: true }),
};

function domainOf(shape: Shape) {
  return "radius" in shape ? ball(shape.radius) : shape.sumsToOne ? simplex() : box(shape.lower, shape.upper);
}

function expectProjection(shape: Shape, actual: Float64Array, exact: number[]) {
  // The worst errors, near 1e-8, come from the rounding in the factors, which a plain step has too.
  const scale = Math.max(1, ...exact.map(Math.abs));
  for (const [i, value] of actual.entries()) {
    expect(Math.abs(value - exact[i]), `weight ${i} is ${value}, not ${exact[i]}`).toBeLessThan(1e-7 * scale);
  }
  if ("radius" in shape) {
    expect(Math.sqrt(actual.reduce((sum, value) => sum + value * value, 0))).toBeLessThanOrEqual(shape.radius);
    return;
  }
  expect(actual.every((value, i) => value >= shape.lower[i] && value <= shape.upper[i])).toBe(true);
  if (shape.sumsToOne) expect(actual.reduce((sum, value) => sum + value)).toBeCloseTo(1, 14);
}

/** Checks every step of one run of Newton, and then the projection of a far point. */
function checkRun(shapeName: string, gradientsName: string, seed: number, size: number) {
  const random = new Random(seed);
  const shape = SHAPES[shapeName](random, size);
  const domain = domainOf(shape);
  const scales = Array.from({ length: size }, () => spread(random));
  const [lr, eps] = [[0.1, 1, 30][random.below(3)], [1e-5, 1][random.below(2)]];
  const newton = new Newton({ lr, eps, domain });
  const matrix = new CurvatureMatrix({ size, eps });
  const exact = new ExactMatrix(size, eps);
  const w = new Float64Array(size);
  for (let steps = 1 + random.below(2 * size); steps > 0; steps--) {
    const g = Float64Array.from(GRADIENTS[gradientsName](random, scales));
    const before = w.slice();
    newton.step(w, g);
    matrix.update(g);
    exact.update(g);
    expectProjection(shape, w, exact.project(shape, before, w, g, lr));
  }
  const far = w.map(() => Math.round(4 * random.normal()) / 2);
  const nearest = matrix.project(far, domain);
  expectProjection(shape, nearest, exact.project(shape, far, nearest));
}

describe.each([
  ["ball", 6, 20],
  ["box", 8, 60],
  ["simplex", 8, 60],
])("the projection onto a %s meets the optimality conditions of an exact A", (shape, max, numRuns) => {
  test.each(Object.keys(GRADIENTS))("gradients: %s", (gradients) => {
    const runs = fc.property(fc.integer(), fc.integer({ min: 1, max }), (seed, size) =>
      checkRun(shape, gradients, seed, size),
    );
    fc.assert(runs, { seed: 5, numRuns, endOnFailure: true });
  });
});

test("a weight of a large feature is accurate in its own unit", () => {
  const random = new Random(3);
  const scales = [1, 1e4, 1e8, 1e12];
  const shape = { lower: scales.map((scale) => -0.3 / scale), upper: scales.map((scale) => 0.3 / scale) };
  const newton = new Newton({ lr: 1, domain: domainOf(shape) });
  const exact = new ExactMatrix(4, 1e-5);
  const w = [0, 0, 0, 0];
  let held = 0;
  for (let step = 0; step < 40; step++) {
    const g = scales.map((scale) => scale * (random.normal() + 0.5));
    const before = [...w];
    newton.step(w, g);
    exact.update(g);
    for (const [i, weight] of exact.project(shape, before, w, g, 1).entries()) {
      expect(w[i] * scales[i]).toBeCloseTo(weight * scales[i], 10);
    }
    held += Number(w[3] === shape.lower[3]);
  }
  expect(held).toBeGreaterThan(0);
});

test("the projection is not the Euclidean one: holding one weight moves its correlated neighbour", () => {
  const matrix = new CurvatureMatrix({ size: 2, eps: 1 });
  matrix.update([1, 1]);
  // A = [[2, 1], [1, 2]]. With w₀ raised by 1, the distance 2 + 2δ + 2δ² is least at δ = −½.
  const [first, second] = matrix.project([-1, 3], box(0));
  expect(first).toBe(0);
  expect(second).toBeCloseTo(2.5, 14);
});

test.each(["ball", "box", "simplex"])(
  "a %s with 60 features and ordinary gradients needs no high precision",
  (name) => {
    const slow = [vi.spyOn(Precise.prototype, "faceMinimum"), vi.spyOn(Precise.prototype, "shrink")];
    const random = new Random(1);
    const newton = new Newton({ lr: 1, domain: domainOf(SHAPES[name](random, 60)) });
    const w = new Float64Array(60);
    for (let step = 0; step < 80; step++) {
      newton.step(
        w,
        w.map(() => (step < 40 ? Number(random.below(10) === 0) : random.normal())),
      );
    }
    for (const spy of slow) expect(spy).not.toHaveBeenCalled();
  },
);

describe("a wrong point is never returned", () => {
  test.each(["box", "simplex"])("a %s's solver that is off by 1e-6 is caught and overruled", (shape) => {
    const { minimum } = Faces.prototype;
    vi.spyOn(Faces.prototype, "minimum").mockImplementation(function (this: Faces, current, held) {
      const found = minimum.call(this, current, held);
      // Two free weights move in opposite ways, which keeps the sum.
      const free = [...held.keys()].filter((i) => !held[i]);
      for (const [k, i] of (free.length < 2 ? [] : free.slice(0, 2)).entries()) {
        found.point[i] += k ? 1e-6 : -1e-6;
        found.shift[i] += k ? 1e-6 : -1e-6;
      }
      return found;
    });
    const slow = vi.spyOn(Precise.prototype, "faceMinimum");
    for (let seed = 0; seed < 10; seed++) checkRun(shape, "well scaled", seed, 5);
    expect(slow).toHaveBeenCalled();
  });

  test.each(Object.keys(GRADIENTS))(
    "high precision alone finds the projection, on gradients: %s",
    async (gradients) => {
      const sphere = await import("../../../src/optim/domains/sphere.js");
      const lost = new Float64Array(4).fill(Number.NaN);
      vi.spyOn(sphere, "shrink").mockReturnValue({ point: lost, shift: lost, variance: Number.NaN });
      vi.spyOn(Faces.prototype, "minimum").mockReturnValue({
        point: lost,
        shift: lost,
        normal: lost,
        level: Number.NaN,
      });
      for (const shape of Object.keys(SHAPES)) for (let seed = 0; seed < 3; seed++) checkRun(shape, gradients, seed, 4);
    },
  );

  const vector = (...values: number[]) => Float64Array.from(values);
  const identity = { upper: vector(1, 0, 0, 1), diagonal: vector(1, 1), origin: vector(1, 1), step: vector(0, 0) };

  test("a walk that rounding leads in a circle stops at once, and its point fails verification", () => {
    const polytope = { lower: vector(0, 0), upper: vector(2, 2), sumsToOne: false };
    // This solver asks to free every held weight, and sends every free one through its bound.
    const contrary = vi.fn(
      (point: Float64Array, held: Uint8Array): FaceMinimum => ({
        point: point.map((value, i) => (held[i] ? value : -1)),
        shift: vector(-1, -1),
        normal: point.map((_, i) => -held[i]),
        level: 0,
      }),
    );
    const end = walkFaces(identity, polytope, vector(0, 0), contrary);
    expect(contrary).toHaveBeenCalledTimes(5);
    expect(end?.adjusted).toBe(true);
    expect(end && isOptimal(identity, end)).toBe(false);
  });
});
