import { Newton, regretBound, theoremSettings } from "online-newton";
import { describe, expect, test } from "vitest";
import { FEATURES, regretCurve, STEPS, STREAMS } from "./regret.js";

describe.each(STREAMS)("$title", (stream) => {
  const { assumptions, domain } = stream;
  const boundAt = (steps: number) => regretBound({ ...assumptions, features: FEATURES, steps });

  test("regret stays under the bound for 100,000 steps", () => {
    const newton = new Newton({ ...theoremSettings(assumptions), domain });
    let steepest = 0;
    const curve = regretCurve(stream, (w, gradient) => {
      steepest = Math.max(steepest, Math.hypot(...gradient));
      newton.step(w, gradient);
    });
    expect(steepest).toBeLessThanOrEqual(assumptions.gradientBound);
    expect(curve.at(-1)?.[0]).toBe(100_000);
    for (const [steps, regret] of curve) expect(regret).toBeLessThan(boundAt(steps));
  });

  test("weights that never move break the bound, so it is not met for free", () => {
    expect(regretCurve(stream, () => {}).at(-1)?.[1]).toBeGreaterThan(boundAt(STEPS));
  });
});

describe("the theorem", () => {
  const assumptions = { diameter: 2, gradientBound: 5, expConcavity: 1 };

  test("γ is half the smaller of 1/(GD) and α", () => {
    expect(theoremSettings(assumptions)).toEqual({ lr: 20, eps: 100 });
    expect(theoremSettings({ ...assumptions, expConcavity: 1 / 64 })).toEqual({ lr: 128, eps: 4096 });
  });

  test("the bound is 2(1/α + GD)·d·ln T, and no less than at d = 2 and T = 4", () => {
    expect(regretBound({ ...assumptions, features: 3, steps: 1000 })).toBeCloseTo(455.9118, 3);
    expect(regretBound({ ...assumptions, features: 1, steps: 1 })).toBeCloseTo(60.997, 3);
  });

  test.each(Object.keys(assumptions))("a %s that is absent or not positive is refused by name", (field) => {
    for (const value of [0, -1, Number.NaN, Infinity, "1", undefined]) {
      expect(() => theoremSettings({ ...assumptions, [field]: value })).toThrow(`${field} must be`);
      expect(() => regretBound({ ...assumptions, features: 2, steps: 9, [field]: value })).toThrow(`${field} must be`);
    }
  });

  test("a bad count or a misspelt name is refused", () => {
    expect(() => regretBound({ ...assumptions, features: 0, steps: 9 })).toThrow("features must be");
    expect(() => regretBound({ ...assumptions, features: 2, steps: 1.5 })).toThrow("steps must be");
    expect(() => theoremSettings({ ...assumptions, radius: 1 })).toThrow('no option "radius"');
  });
});
