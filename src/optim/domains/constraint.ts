import { EMPTY } from "../../core/arrays.js";
import type { Curvature } from "../curvature.js";
import type { Gradient } from "../gradient.js";
import { Journal } from "./journal.js";
import { projectionOf } from "./projection.js";
import type { Region } from "./region.js";

/** Keeps one optimizer's weights in a domain. */
export class Constraint {
  readonly journal: Journal;
  private region: Region | undefined = undefined;
  private step: Float64Array = EMPTY;
  private trial: Float64Array = EMPTY;

  constructor(
    private readonly regionOf: (names: readonly string[]) => Region,
    curvature: Curvature,
  ) {
    this.journal = new Journal(curvature);
  }

  /** Takes the step of `Curvature.step`, and moves the weights back into the domain. */
  move(weights: Float64Array, gradient: Gradient, names: readonly string[], curvature: Curvature, rate: number): void {
    const size = names.length;
    if (size === 0) return;
    if (size !== this.step.length) {
      this.region = undefined;
      this.step = new Float64Array(size);
      this.trial = new Float64Array(size);
    }
    const { step, trial } = this;
    // From -0, subtracting negates exactly, zeros included.
    curvature.step(step.fill(-0), gradient, size, rate);
    for (let slot = 0; slot < size; slot++) trial[slot] = weights[slot] + step[slot];
    const region = this.region ?? this.regionOf(names);
    weights.set(region.contains(trial) ? trial : region.nearest(projectionOf(curvature, weights.slice(0, size), step)));
    // Only now, because the new names of a step that fails are taken back.
    this.region = region;
  }
}
