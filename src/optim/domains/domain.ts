import type { Saveable, Snapshot } from "../../core/state.js";
import type { Curvature } from "../curvature.js";
import { Constraint } from "./constraint.js";
import type { Region } from "./region.js";

/** A convex set of weights, from `ball`, `box` or `simplex`. It never changes, so optimizers may share one. */
export abstract class Domain implements Saveable {
  /** @internal The set over these features, in this order. */
  abstract region(names: readonly string[]): Region;

  abstract snapshot(): Snapshot;

  /** @internal What one optimizer needs to stay in the set, starting from its present matrix. */
  constrain(curvature: Curvature): Constraint {
    return new Constraint((names) => this.region(names), curvature);
  }
}
