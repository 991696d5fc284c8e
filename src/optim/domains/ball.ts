import { checkNumber, MAX_MAGNITUDE, type Range } from "../../core/check.js";
import type { Snapshot, State } from "../../core/state.js";
import { Domain } from "./domain.js";
import { ballRegion, type Region } from "./region.js";

const RADIUS: Range = {
  holds: (radius) => (radius >= 1e-100 && radius <= MAX_MAGNITUDE) || radius === Infinity,
  words: "a number from 1e-100 to 1e100, or Infinity",
};

export class Ball extends Domain {
  static readonly kind = "Ball";
  private readonly radius: number;

  constructor(radius: number) {
    super();
    this.radius = checkNumber("radius", radius, RADIUS);
  }

  region(): Region {
    return ballRegion(this.radius);
  }

  snapshot(): Snapshot {
    return { kind: Ball.kind, state: { radius: this.radius } };
  }

  static restore(state: State): Ball {
    return new Ball(state.number("radius"));
  }
}

/**
 * The weights whose Euclidean length is at most `radius`.
 *
 * @example
 * ```ts
 * import { ball, Newton } from "online-newton";
 *
 * const newton = new Newton({ lr: 100, eps: 1, domain: ball(2) });
 * console.log(newton.step({ a: 0 }, { a: 1 }).a.toFixed(6)); // -2.000000
 * ```
 */
export function ball(radius: number): Domain {
  return new Ball(radius);
}
