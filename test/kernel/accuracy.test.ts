import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { relativeError } from "../support/compare.js";
import { directNewton, dualNewton } from "../support/direct.js";
import { KERNELS, libraryOn } from "../support/kernels.js";
import { Random } from "../support/random.js";

const folder = new URL("../data/hard-gradients/", import.meta.url);
const hard = readdirSync(folder).map((name) => JSON.parse(readFileSync(new URL(name, folder), "utf8")));
const libraries = { wasm: await libraryOn("wasm"), js: await libraryOn("js") };

function run(library, gradients, lr, eps) {
  const newton = new library.Newton({ lr, eps });
  const weights = new Float64Array(Math.max(...gradients.map((g) => g.length)));
  for (const g of gradients) newton.step(weights, g);
  return { weights, saved: library.save(newton) };
}

/** Gradients that lengthen at random moments and hold some zeros. */
const streams = fc
  .record({ seed: fc.integer(), lengths: fc.array(fc.integer({ min: 1, max: 23 }), { minLength: 1, maxLength: 30 }) })
  .map(({ seed, lengths }) => {
    const random = new Random(seed);
    return lengths.map((length) => Array.from(random.vector(length), (value) => (random.below(5) ? value : 0)));
  });

const named = (g: number[]) => g.map((value, i) => [`x${(7 * i) % 23}`, value] as const);
const containers = {
  records: { empty: () => ({}), of: (g) => Object.fromEntries(named(g)), at: (w, i) => w[`x${(7 * i) % 23}`] },
  Maps: { empty: () => new Map(), of: (g) => new Map(named(g).reverse()), at: (w, i) => w.get(`x${(7 * i) % 23}`) },
  arrays: { empty: () => [], of: (g) => g, at: (w, i) => w[i] },
  "typed arrays": { empty: (size) => new Float64Array(size), of: (g) => Float64Array.from(g), at: (w, i) => w[i] },
};

describe.each(KERNELS)("on the %s kernel", (kernel) => {
  const library = libraries[kernel];

  test.each(hard)(
    "the hard gradients $name end within 1e-8 of the exact weights",
    ({ gradients, lr, eps, weights }) => {
      expect(relativeError(run(library, gradients, lr, eps).weights, weights.map(Number))).toBeLessThan(1e-8);
    },
  );

  test.each(Object.entries(containers))("Newton on %s matches a direct solve as features appear", (_, container) => {
    const property = fc.property(streams, fc.constantFrom(1e-3, 1, 50), (gradients, eps) => {
      const expected = directNewton(gradients, 0.7, eps);
      const newton = new library.Newton({ lr: 0.7, eps });
      const w = container.empty(expected.length);
      for (const g of gradients) newton.step(w, container.of(g));
      const actual = expected.map((_, i) => container.at(w, i));
      expect(relativeError(actual, expected)).toBeLessThan(1e-9);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test.each([1, 2, 3, 4, 5, 63, 130, 511, 512, 513, 601])("Newton on %i features matches a direct solve", (size) => {
    const random = new Random(size);
    const gradients = Array.from({ length: 8 }, () => random.vector(size));
    expect(relativeError(run(library, gradients, 1, 0.5).weights, dualNewton(gradients, 1, 0.5))).toBeLessThan(1e-10);
  });
});

test("the two kernels give the same bits, in the weights and in the saved matrix", () => {
  const random = new Random(2);
  const growing = Array.from({ length: 60 }, (_, step) => random.vector(1 + 9 * step));
  const same = (gradients) => {
    const [wasm, js] = KERNELS.map((kernel) => run(libraries[kernel], gradients, 0.1, 1e-5));
    expect(js.weights).toEqual(wasm.weights);
    expect(js.saved === wasm.saved).toBe(true);
  };
  for (const gradients of [growing, ...hard.map((known) => known.gradients)]) same(gradients);
  fc.assert(fc.property(streams, same), { seed: 2, numRuns: 50 });
});

test("a large matrix that gets no WebAssembly memory of its own goes on in JavaScript, with the same bits", () => {
  const random = new Random(3);
  const gradients = [500, 500, 530, 530].map((size) => random.vector(size));
  const expected = run(libraries.wasm, gradients, 1, 1).weights;
  const memory = vi.spyOn(WebAssembly, "Memory").mockImplementation(
    class {
      constructor() {
        throw new RangeError("could not allocate memory");
      }
    },
  );
  onTestFinished(() => memory.mockRestore());
  expect(run(libraries.wasm, gradients, 1, 1).weights).toEqual(expected);
  expect(memory).toHaveBeenCalled();
});

test("the built package runs River's example under node --jitless, on the JavaScript kernel", () => {
  const program = `
    import * as on from "online-newton";
    import { phishing } from "online-newton/datasets";
    const model = on.pipeline(new on.StandardScaler(), new on.LogisticRegression({ optimizer: new on.Newton() }));
    console.log(on.activeKernel(), String(on.progressiveValScore(phishing(), model, new on.F1())));`;
  const flags = ["--jitless", "--input-type=module", "--eval", program];
  expect(execFileSync(process.execPath, flags, { encoding: "utf8", stdio: "pipe" })).toBe("js F1: 73.62%\n");
});
