import { listLearnerFor } from "./core/list-blocks.js";
import { lists } from "./core/many.js";
import { KernelScaledNewton } from "./models/linear/scaled-blocks.js";
import { ScaledNewton } from "./models/linear/scaled-newton.js";

/** Adds the ways that change only the speed, and that a browser's bundle goes without to stay small. */
export function accelerate(): void {
  lists.learnerFor = listLearnerFor;
  ScaledNewton.Quickest = KernelScaledNewton;
}
