import { checkNumber, checkOptions, type Range, refuse } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import { bytesFor, type FactoredInverse } from "../kernel/factored-inverse.js";
import { Curvature, DEFAULT_EPS, EPS, FEATURES } from "./curvature.js";
import type { Constraint } from "./domains/constraint.js";
import type { Domain } from "./domains/domain.js";
import type { Gradient } from "./gradient.js";
import { Optimizer, type OptimizerOptions } from "./optimizer.js";

export interface NewtonOptions extends OptimizerOptions {
  /** A starts as eps·I. A larger one makes the first steps smaller. */
  eps?: number;
  /** The set that the weights stay in: `ball(radius)`, `box(lower, upper)` or `simplex()`. Default: none. */
  domain?: Domain;
  /** The share of A that each step keeps. 0.99 remembers about 100 steps. Default: 1, which forgets nothing. */
  forgetting?: number;
}

const FORGETTING: Range = {
  holds: (share) => share >= 0.001 && share <= 1,
  words: "a number from 0.001 to 1, such as 0.99",
};

/**
 * The Online Newton Step: gradients are scaled by the inverse of their own running outer product.
 *
 *     A ← A + ggᵀ,  w ← w − lr · A⁻¹g,  starting from A = eps·I
 *
 * A step takes O(d²) time, and the matrix 4·d² bytes, for the d features seen so far. `maxFeatures` is 4096.
 * With a `domain`, a step that leaves it goes to the nearest point inside, in the norm of A. With `forgetting`,
 * old gradients fade from A, so that steps do not shrink for ever.
 *
 * @example
 * ```ts
 * import { Newton } from "online-newton";
 *
 * const newton = new Newton({ lr: 1, eps: 1 });
 * console.log(newton.step({ a: 1 }, { a: 2 })); // { a: 0.6 }
 * ```
 * @see Hazan, Agarwal and Kale (2007), Logarithmic Regret Algorithms for Online Convex Optimization
 */
export class Newton extends Optimizer {
  static readonly kind = "Newton";
  readonly eps: number;
  readonly forgetting: number;
  readonly domain: Domain | undefined;
  protected override readonly movesAll = true;
  private curvature: Curvature;
  private constraint: Constraint | undefined;

  constructor(options: NewtonOptions = {}) {
    checkOptions("Newton", options, ["lr", "eps", "domain", "forgetting", "maxFeatures"]);
    const { lr, eps = DEFAULT_EPS, domain, forgetting = 1, maxFeatures = 4096 } = options;
    super({ lr, maxFeatures: checkNumber("maxFeatures", maxFeatures, FEATURES) });
    this.eps = checkNumber("eps", eps, EPS);
    this.forgetting = checkNumber("forgetting", forgetting, FORGETTING);
    // Not `instanceof`: importing the class would put the projections in every bundle.
    if (domain !== undefined && typeof domain?.constrain !== "function") {
      refuse("domain", domain, "ball(radius), box(lower, upper) or simplex()");
    }
    this.domain = domain;
    this.needsAll = domain !== undefined;
    this.curvature = new Curvature(eps, forgetting);
    this.constraint = domain?.constrain(this.curvature);
  }

  protected rule(weights: Float64Array, gradient: Gradient): void {
    const { curvature, constraint, learningRate } = this;
    const { size } = this.slots;
    if (constraint === undefined) {
      curvature.step(weights, gradient, size, learningRate);
      return;
    }
    try {
      constraint.move(weights, gradient, this.slots.names, curvature, learningRate);
    } catch (error) {
      this.curvature = constraint.journal.rebuild();
      throw error;
    }
    constraint.journal.record(gradient, curvature);
  }

  /** @internal The plain method's whole step runs in the kernel, which is quicker than `rule` at moving vectors. */
  protected override stepArrays(w: Float64Array, g: Float64Array): boolean {
    if (this.constraint !== undefined || this.forgetting < 1) return super.stepArrays(w, g);
    if (!this.curvature.descend(w, g, this.learningRate)) return false;
    this.steps++;
    return true;
  }

  /** @internal */
  override plainInverse(): FactoredInverse | undefined {
    const isPlain = this.constructor === Newton && this.constraint === undefined && this.forgetting === 1;
    return isPlain ? this.curvature : undefined;
  }

  protected override bytesFor(size: number): number {
    return bytesFor(size);
  }

  override snapshot(): Snapshot {
    const { eps, domain } = this;
    const forgetting = this.forgetting < 1 ? this.forgetting : undefined;
    return {
      kind: Newton.kind,
      state: { ...this.baseState(), eps, inverse: this.curvature.contents(), domain, forgetting },
    };
  }

  static restore(state: State): Newton {
    const newton = new Newton({
      ...Optimizer.baseOptions(state),
      eps: state.number("eps"),
      domain: state.has("domain") ? state.child<Domain>("domain") : undefined,
      forgetting: state.has("forgetting") ? state.number("forgetting") : undefined,
    });
    newton.curvature.read(state.part("inverse"), newton.restoreBase(state));
    newton.constraint = newton.domain?.constrain(newton.curvature);
    return newton;
  }
}
