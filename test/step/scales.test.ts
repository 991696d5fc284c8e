import { expect, test } from "vitest";
import { NOTHING, observe, observeUsual, openScale, SCALE } from "../../src/step/scales.js";
import { Random } from "../support/random.js";

test.each([
  ["steady", (random) => random.normal()],
  ["heavy-tailed", (random) => random.normal() / random.normal()],
  ["widening", (random, i) => random.normal() * (1 + (i % 3000) / 100)],
  ["whole", (random) => random.below(40)],
  ["jumping", (random, i) => random.normal() + 4 * (i >> 10)],
])("the short way of a usual value does just what the whole rule does, on a number that is %s", (_, draw) => {
  const random = new Random(5);
  const m = new Float64Array(SCALE);
  const differing = [];
  let usual = 0;
  openScale(m, 0);
  for (let i = 0; i < 12_000; i++) {
    const [value, before, short] = [draw(random, i), m.slice(), m.slice()];
    const isUsual = observeUsual(short, 0, value);
    const found = observe(m, 0, value);
    const expected = isUsual ? m : before;
    if ((isUsual && found !== NOTHING) || short.some((number, at) => number !== expected[at])) differing.push(i);
    usual += Number(isUsual);
  }
  expect(differing).toEqual([]);
  expect(usual).toBeGreaterThan(5000);
});
