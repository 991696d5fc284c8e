import type { Snapshot } from "../../core/state.js";
import { sum } from "./active-set.js";
import { Domain } from "./domain.js";
import { polytopeRegion, type Region } from "./region.js";

function enter(origin: Float64Array): Float64Array {
  const shares = origin.map((value) => Math.max(value, 0));
  const total = sum(shares);
  return total > 0 ? shares.map((share) => share / total) : shares.fill(1 / shares.length);
}

export class Simplex extends Domain {
  static readonly kind = "Simplex";

  region({ length }: readonly string[]): Region {
    // The sum implies an upper bound of 1. Stating it too would make the vertices degenerate.
    const upper = new Float64Array(length).fill(Infinity);
    return polytopeRegion({ lower: new Float64Array(length), upper, sumsToOne: true }, enter);
  }

  snapshot(): Snapshot {
    return { kind: Simplex.kind, state: {} };
  }

  static restore(): Simplex {
    return new Simplex();
  }
}

/**
 * The weights that are never negative and sum to 1: a portfolio, or a mixture of forecasts.
 *
 * @example
 * ```ts
 * import { Newton, simplex } from "online-newton";
 *
 * const newton = new Newton({ lr: 10, eps: 1, domain: simplex() });
 * console.log(newton.step({ a: 0.5, b: 0.5 }, { a: 1 })); // { a: 0, b: 1 }
 * ```
 */
export function simplex(): Domain {
  return new Simplex();
}
