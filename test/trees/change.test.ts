import { expect, test } from "vitest";
import { ChangeTest } from "../../src/trees/change.js";
import { Random } from "../support/random.js";

/** The first row to raise the alarm, of harms with this correlation and a deviation of 0.5, whose mean leaps to 0.5 at row 20,000. */
function alarmAt(correlation) {
  const [random, change] = [new Random(1), new ChangeTest()];
  for (let row = 0, noise = 0; row < 30_000; row++) {
    noise = correlation * noise + Math.sqrt(1 - correlation ** 2) * random.normal();
    if (change.add((row < 20_000 ? -0.05 : 0.5) + 0.5 * noise)) return row;
  }
}

test("a change among independent rows is told within 100 of them", () => {
  expect(alarmAt(0)).toBeGreaterThan(20_000);
  expect(alarmAt(0)).toBeLessThan(20_100);
});

test("harm that comes in runs is taken for a change only when it lasts", () => {
  expect(alarmAt(0.95)).toBeGreaterThan(20_000);
  expect(alarmAt(0.95)).toBeLessThan(22_000);
});
