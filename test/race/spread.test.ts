import { expect, test } from "vitest";
import { SpreadSample } from "../../src/race/spread.js";
import { Random } from "../support/random.js";

/** Uniform from 0 to twice the mean. */
const uniform = (mean) => ({ mean, quantile: (p) => 2 * mean * p });

test("the band follows the prediction, and shows where the intervals fail", () => {
  const [sample, random] = [new SpreadSample(), new Random(1)];
  let asked = 0;
  for (let i = 0; i < 50_000; i++) {
    const mean = 100 * random.uniform();
    // The dearest fifth are spread twice as far as is predicted.
    sample.offer((mean > 80 ? 4 : 2) * mean * random.uniform(), () => ++asked && uniform(mean));
  }
  const { band, quantiles } = sample.read();
  expect(asked).toBeLessThan(20_000);
  for (const { prediction, low, high } of band.points) {
    expect([low, high]).toEqual([0.1, 1.9].map((factor) => expect.closeTo(factor * prediction, 9)));
  }
  expect(band.parts.map(({ coverage }) => coverage)).toEqual(
    [0.9, 0.9, 0.9, 0.9, 0.45].map((share) => expect.closeTo(share, 1)),
  );
  for (const { p, below } of quantiles) expect(Math.abs(below - (0.8 * p + 0.1 * p))).toBeLessThan(0.02);
});

test("targets that equal a quantile are counted both ways, and unbounded rows not at all", () => {
  const sample = new SpreadSample();
  for (let i = 0; i < 30; i++)
    sample.offer(5, () => ({ mean: 0, quantile: (p) => (p < 0.5 ? 0 : Number.POSITIVE_INFINITY) }));
  expect(sample.read()).toEqual({});
  for (let i = 0; i < 100; i++) sample.offer(Number(i < 25), () => ({ mean: 0.25, quantile: (p) => Number(p > 0.75) }));
  const at = (p) => sample.read().quantiles.find((share) => share.p === p);
  expect([at(0.5), at(0.9)]).toEqual([
    { p: 0.5, below: 0, atOrBelow: 0.75 },
    { p: 0.9, below: 0.75, atOrBelow: 1 },
  ]);
});
