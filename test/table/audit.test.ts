import { expect, test } from "vitest";
import { StaleCopy } from "../../src/table/stale-copy.js";
import { random } from "../cli/run.js";
import { modelOf, normal } from "./support.js";

test("a copy's sample has one row of each stride, and falls in step with no season", () => {
  const copy = StaleCopy.at(1000, 1, 1 / 24);
  const part = copy.meet("", () => modelOf({ x: 0, y: 0 }).model);
  const hours = new Array(24).fill(0);
  for (let day = 0, row = -1; day < 4800; day++) {
    row = copy.nextDrawn(part, row + 1);
    expect(Math.floor(row / 24)).toBe(day);
    hours[row % 24]++;
  }
  expect(part.chance).toBe(1 / 24);
  // Each count is binomial, with a mean of 200 and a deviation of 14.
  for (const count of hours) expect(Math.abs(count - 200)).toBeLessThan(50);
});

test.each([
  ["few rows while it agrees with the live model", 0, (score) => score, 128],
  ["many rows once the level wanders", 0.3, (score) => score, 1024],
  ["many rows if a class is rare", 0, (score) => score > 6, 1024],
])("a copy is scored on %s", (_, step, targetOf, scored) => {
  const [model, next] = [modelOf({ x: 0, y: targetOf(0) }), random(1)];
  for (let row = 0, level = 0; row < 20_000; row++) {
    level = 0.99 * level + step * normal(next);
    const x = normal(next);
    model.learnOne({ x, y: targetOf(2 * x + level + normal(next)) });
  }
  const { seed, rowRate } = model.history.audit.state().copies[1];
  expect(rowRate * Math.ceil(seed / 8)).toBeCloseTo(scored);
});
