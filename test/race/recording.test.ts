import fc from "fast-check";
import { expect, test } from "vitest";
import { Calibration, Confusion } from "../../src/race/diagnostics.js";
import { curveGrid, LossCurve } from "../../src/race/loss-curve.js";
import { Reservoir } from "../../src/race/reservoir.js";
import { logTicks, lossSpan, scatterSpan } from "../../src/report/page/scales.js";

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
const range = (length: number) => Array.from({ length }, (_, i) => i);

function curveOf(losses: number[]) {
  const curve = new LossCurve((loss) => loss);
  for (const [i, loss] of losses.entries()) curve.add(i + 1, loss);
  return curve;
}

test("each point of a cumulative curve is the mean of all losses so far, however often its buckets merged", () => {
  const property = fc.property(fc.integer({ min: 1, max: 4000 }), (rows) => {
    const losses = range(rows).map((i) => Math.sin(i * i) ** 2);
    const { checkpoints } = curveGrid(rows);
    const { cumulative } = curveOf(losses).read(rows);
    expect(checkpoints.at(-1)).toBe(rows);
    expect(checkpoints.length).toBeLessThanOrEqual(400);
    for (const [i, row] of checkpoints.entries()) expect(cumulative[i]).toBeCloseTo(mean(losses.slice(0, row)), 10);
  });
  fc.assert(property, { seed: 7, numRuns: 15, examples: [[400], [401], [800], [801]] });
});

test("a rolling curve is the mean over its window, and forgets a huge early loss entirely", () => {
  const losses = range(2000).map((i) => (i === 0 ? 1e200 : i % 13));
  const { checkpoints, window } = curveGrid(2000);
  const { rolling } = curveOf(losses).read(2000);
  for (const [i, row] of checkpoints.entries()) {
    if (row > window) expect(rolling[i]).toBeCloseTo(mean(losses.slice(row - window, row)), 10);
  }
  expect(window).toBeLessThan(200);
});

test("the curve of a learner that stopped ends there, on the same grid as the others", () => {
  const { cumulative } = curveOf(range(100).map(() => 2)).read(1600);
  expect(cumulative).toEqual(curveGrid(1600).checkpoints.map((row) => (row <= 100 ? 2 : null)));
});

test("calibration bins hold the mean probability and the share that came true, with 1 in the last", () => {
  const calibration = new Calibration();
  calibration.add(0.25, true);
  calibration.add(0.25, false);
  calibration.add(1, true);
  expect(calibration.read()).toEqual([
    { predicted: 0.25, observed: 0.5, rows: 2 },
    { predicted: 1, observed: 1, rows: 1 },
  ]);
});

test("a confusion matrix of 1,000 classes shows the ten commonest, and loses no row", () => {
  const confusion = new Confusion();
  for (const i of range(1000)) confusion.add(i, 50);
  for (const i of range(500)) confusion.add(50 + (i % 10), 50 + (i % 10));
  const { classes, counts } = confusion.read(String);
  expect(classes).toEqual(range(10).map((i) => String(50 + i)));
  expect(counts[1]).toEqual([1, 50, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
  expect(counts[10]).toEqual([990, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
});

test("the sample of predictions is spread over the whole stream and over every hour of a day", () => {
  const sample = new Reservoir<number[]>(500);
  for (const i of range(100_000)) sample.offer(() => [i, i % 24]);
  const pairs = sample.read();
  expect(pairs).toHaveLength(500);
  expect(Math.abs(mean(pairs.map(([row]) => row)) - 50_000)).toBeLessThan(4000);
  expect(new Set(pairs.map(([, hour]) => hour)).size).toBe(24);
});

test("an early spike does not stretch the loss axis", () => {
  const { low, high, log } = lossSpan([range(100).map((i) => (i < 3 ? 1e6 : 0.3 + i / 1000))]);
  expect([low > 0.25, high < 0.45, log]).toEqual([true, true, false]);
});

test("curves that lie far apart get a logarithmic axis with round ticks, even if one touches 0", () => {
  const { low, log } = lossSpan([range(100).map((i) => (i === 99 ? 0 : 0.2)), range(100).map(() => 8)]);
  expect([low > 0, log]).toEqual([true, true]);
  expect(logTicks(0.15, 9)).toEqual([0.2, 0.5, 1, 2, 5]);
});

test("one wild prediction does not stretch the scatter plot", () => {
  expect(scatterSpan(range(500).map((i) => [i, i === 0 ? 1e9 : i])).high).toBeLessThan(600);
});
