import { COUNT, checkNumber, checkOptions, POSITIVE, SIZE } from "../core/check.js";

/** What the regret theorem assumes of the domain and of every loss on it. */
export interface Assumptions {
  /** D: the greatest distance between two points of the domain. */
  diameter: number;
  /** G: the greatest length of a gradient. */
  gradientBound: number;
  /** α: exp(−α·loss) is concave. */
  expConcavity: number;
}

const ASSUMPTIONS = ["diameter", "gradientBound", "expConcavity"] as const;

function checked(assumptions: Assumptions): number[] {
  return ASSUMPTIONS.map((field) => checkNumber(field, assumptions[field], POSITIVE));
}

/**
 * The `lr` and `eps` under which `Newton`, with a domain and no forgetting, keeps to `regretBound`.
 *
 *     γ = ½·min(1/(GD), α),  lr = 1/γ,  eps = 1/(γD)²
 *
 * @example
 * ```ts
 * import { ball, Newton, theoremSettings } from "online-newton";
 *
 * const settings = theoremSettings({ diameter: 2, gradientBound: 4, expConcavity: 1 / 8 });
 * const newton = new Newton({ ...settings, domain: ball(1) });
 * console.log(newton.lr, newton.eps); // 16 64
 * ```
 * @see Hazan, Introduction to Online Convex Optimization, 2nd edition, chapter 4
 */
export function theoremSettings(assumptions: Assumptions): { lr: number; eps: number } {
  const [D, G, alpha] = checked(checkOptions("theoremSettings", assumptions, ASSUMPTIONS));
  const lr = 2 * Math.max(G * D, 1 / alpha);
  return { lr, eps: (lr / D) ** 2 };
}

/**
 * The most by which the total loss under `theoremSettings` can exceed that of the domain's best fixed weights.
 *
 *     2·(1/α + GD)·d·ln T,  for d features and T steps
 *
 * @example
 * ```ts
 * import { regretBound } from "online-newton";
 *
 * const bound = regretBound({ diameter: 2, gradientBound: 4, expConcavity: 1 / 8, features: 5, steps: 100_000 });
 * console.log(Math.round(bound)); // 1842
 * ```
 */
export function regretBound(options: Assumptions & { features: number; steps: number }): number {
  const [D, G, alpha] = checked(checkOptions("regretBound", options, [...ASSUMPTIONS, "features", "steps"]));
  // The theorem needs d ≥ 2 and T ≥ 4. An idle feature and steps with no loss bring a smaller projection up to that.
  const d = Math.max(2, checkNumber("features", options.features, SIZE));
  const T = Math.max(4, checkNumber("steps", options.steps, COUNT));
  return 2 * (1 / alpha + G * D) * d * Math.log(T);
}
