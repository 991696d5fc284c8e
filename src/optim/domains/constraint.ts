import { EMPTY } from "../../core/arrays.js";
import type { Curvature } from "../curvature.js";
import { Journal } from "./journal.js";
import { problemOf } from "./problem.js";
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

  /** Moves the weights by −scale times the output that `curvature` just left, and back into the domain. */
  move(weights: Float64Array, names: readonly string[], curvature: Curvature, scale: number): void {
    const { size } = curvature;
    if (size === 0) return;
    if (size !== this.step.length) {
      this.region = undefined;
      this.step = new Float64Array(size);
      this.trial = new Float64Array(size);
    }
    const { step, trial } = this;
    const { data, output } = curvature.open();
    for (let slot = 0; slot < size; slot++) {
      step[slot] = -scale * data[output + slot];
      trial[slot] = weights[slot] + step[slot];
    }
    const region = this.region ?? this.regionOf(names);
    weights.set(region.contains(trial) ? trial : region.nearest(problemOf(curvature, weights.slice(0, size), step)));
    // Only now, because the new names of a step that fails are taken back.
    this.region = region;
  }
}
