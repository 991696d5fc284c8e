import { expect } from "vitest";

/** Equal in shape, with every number within `tolerance`: absolute below 1, relative above. */
export function expectClose(actual: unknown, expected: unknown, tolerance: number, path = "value"): void {
  if (typeof actual === "number" && typeof expected === "number") {
    if (Math.abs(actual - expected) <= tolerance * Math.max(1, Math.abs(expected))) return;
    expect.fail(`${path} is ${actual}, not within ${tolerance} of ${expected}`);
  }
  if (typeof actual !== "object" || typeof expected !== "object" || actual === null || expected === null) {
    expect(actual, path).toBe(expected);
    return;
  }
  expect(Object.keys(actual).sort(), path).toEqual(Object.keys(expected).sort());
  for (const [key, value] of Object.entries(expected)) expectClose(actual[key], value, tolerance, `${path}.${key}`);
}

/** ‖actual − expected‖ / ‖expected‖, or the bare distance from a vector of zeros. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  const distance = Math.hypot(...Array.from(expected, (value, i) => actual[i] - value));
  return distance / (Math.hypot(...Array.from(expected)) || 1);
}
