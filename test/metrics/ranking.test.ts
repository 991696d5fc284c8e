import { expect, test, vi } from "vitest";
import { AveragePrecision, load, ROCAUC, save } from "../../src/index.js";
import { Outcomes } from "../../src/metrics/outcomes.js";
import { ranked } from "../../src/metrics/ranking/desk.js";
import { random } from "../cli/run.js";

test.each([
  ["evenly spread", (u) => u],
  ["gathered at 0 and 1", (u) => 1 / (1 + Math.exp(80 * (u - 0.5)))],
  ["of every size and sign", (u, i) => (i % 2 ? 1 : -1) * 10 ** (424 * u - 324)],
  ["mostly equal", (u) => Math.round(3 * u)],
])("points whose scores are %s come in the order of a plain sort", (_, score) => {
  const next = random(1);
  const scores = Array.from({ length: 5000 }, (_, i) => score(next(), i) + 0);
  const counts = new Map();
  for (const value of scores.toSorted((a, b) => a - b)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const points = Float64Array.from(scores.flatMap((value) => [value, 1, 2]));
  const { data, end } = ranked(points);
  expect([...data.subarray(0, end)]).toEqual([...counts].flatMap(([value, count]) => [value, count, 2 * count]));
});

/** Gives each metric 45,000 rows of its own, in turns. Some rows come alone, with a weight. */
function teach(metrics, inBlocks) {
  const next = random(2);
  const outcomes = new Outcomes();
  for (let turn = 0; turn < 40; turn++) {
    for (const metric of metrics) {
      const scores = Float64Array.from({ length: turn % 5 ? 1400 : 30 }, () => next() ** (1 + (turn >> 3)));
      const labels = scores.map((score) => Number(next() < score));
      outcomes.clear();
      outcomes.addAll(scores, labels, 0, scores.length);
      if (inBlocks) metric.updateMany(outcomes);
      else for (const [i, score] of scores.entries()) metric.update(labels[i] === 1, score);
      metric.update(turn % 2 === 0, next(), 0.3);
    }
  }
  return metrics.map((metric) => [metric.get(), save(metric)]);
}

test("more metrics than the kernel has seats for take blocks in turns, and end as they do row by row", () => {
  const three = () => [new ROCAUC(), new AveragePrecision(), new ROCAUC()];
  const byRow = teach(three(), false);
  expect(byRow.every(([, saved]) => saved.includes('"room"'))).toBe(true);
  expect(teach(three(), true)).toEqual(byRow);
});

test("the ranking metrics keep the same bits without WebAssembly", async () => {
  const expected = teach([new ROCAUC(), new AveragePrecision()], true);
  vi.resetModules();
  const twin = await import("../../src/index.js");
  const { sharedDesk } = await import("../../src/metrics/ranking/desk.js");
  vi.stubGlobal("WebAssembly", undefined);
  const { memory } = sharedDesk();
  vi.unstubAllGlobals();
  expect([memory instanceof Float64Array, ranked(new Float64Array()).memory]).toEqual([true, 0]);
  expect(teach([new twin.ROCAUC(), new twin.AveragePrecision()], true)).toEqual(expected);
});

test("a snapshot stays as it is when other metrics take the seats", () => {
  const metric = new ROCAUC();
  teach([metric], true);
  const { points } = metric.snapshot().state;
  const before = points.slice();
  teach([new ROCAUC(), new ROCAUC()], true);
  expect(points).toEqual(before);
  expect(load(save(metric)).get()).toBe(metric.get());
});

test("a file with more points than a metric keeps is refused", () => {
  const forged = (count) => {
    const metric = new ROCAUC();
    const points = new Float64Array(3 * count).fill(1);
    return save(Object.assign(metric, { snapshot: () => ({ kind: "ROCAUC", state: { points } }) }));
  };
  expect(load(forged(16_384)).get()).toBe(0.5);
  expect(() => load(forged(16_385))).toThrow("no more than the metric keeps");
});

test("a score that merging has rounded to past the limit loads", () => {
  const metric = new ROCAUC();
  metric.update(false, -9e99, 1e-20);
  metric.update(false, 1e100, 1e-3);
  for (let i = 0; i < 16_383; i++) metric.update(i % 2 === 0, -1e100);
  expect(Math.max(...metric.snapshot().state.points)).toBeGreaterThan(1e100);
  expect(load(save(metric)).get()).toBe(metric.get());
});

test("sorting ends even if a damaged file has left scores that are no numbers", () => {
  const points = new Float64Array(300).map((_, i) => (i % 6 === 0 ? Number.NaN : i));
  expect(ranked(points).end).toBe(300);
});
