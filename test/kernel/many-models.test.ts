import { expect, test } from "vitest";
import { relativeError } from "../support/compare.js";
import { dualNewton } from "../support/direct.js";
import { libraryOn } from "../support/kernels.js";
import { Random } from "../support/random.js";

/** Takes one Newton step for each [model, size], and returns the worst model's distance from a direct solve. */
async function worstError(turns: Iterable<readonly [model: number, size: number]>): Promise<number> {
  const { Newton } = await libraryOn("wasm");
  const random = new Random(1);
  const models = new Map();
  for (const [id, size] of turns) {
    if (!models.has(id)) models.set(id, { newton: new Newton({ lr: 1, eps: 1 }), weights: [], gradients: [] });
    const { newton, weights, gradients } = models.get(id);
    gradients.push(random.vector(size));
    newton.step(weights, gradients.at(-1));
  }
  const errors = [...models.values()].map(({ weights, gradients }) =>
    relativeError(weights, dualNewton(gradients, 1, 1)),
  );
  return errors.reduce((worst, error) => Math.max(worst, error));
}

function* inTurn(rounds: number, models: number, size: (model: number, round: number) => number) {
  for (let round = 0; round < rounds; round++) {
    for (let model = 0; model < models; model++) yield [model, size(model, round)] as const;
  }
}

test("20,000 small models and two of 2,048 features learn in turn, correctly", async () => {
  const size = (model) => (model % 10_001 === 5000 ? 2048 : 5 + (model % 9));
  expect(await worstError(inTurn(4, 20_002, size))).toBeLessThan(1e-9);
});

// The shared heap holds about 30 matrices of 500 features.
test("more mid-size models than the shared heap holds learn in turn, correctly", async () => {
  expect(await worstError(inTurn(4, 60, (model) => (model % 4 ? 450 + model : 7)))).toBeLessThan(1e-9);
});

test("models that grow while they are swapped, some out of the shared heap, learn correctly", async () => {
  expect(await worstError(inTurn(6, 50, (model, round) => 330 + model + 33 * round))).toBeLessThan(1e-9);
});

test("two models that outgrow the shared heap one after the other leave their neighbours alone", async () => {
  const turns = [
    [0, 9],
    [1, 9],
    [2, 9],
    [1, 520],
    [2, 520],
    [1, 600],
    [3, 9],
    [4, 300],
    [0, 9],
    [3, 9],
    [4, 300],
  ] as const;
  expect(await worstError(turns)).toBeLessThan(1e-9);
});

test("models that take their turns and grow at random learn correctly", async () => {
  const random = new Random(2);
  const sizes = Array.from({ length: 50 }, () => 1 + random.below(500));
  const turns = Array.from({ length: 350 }, () => {
    const model = random.below(sizes.length);
    if (random.below(2)) sizes[model] += random.below(80);
    return [model, sizes[model]] as const;
  });
  expect(await worstError(turns)).toBeLessThan(1e-9);
});
