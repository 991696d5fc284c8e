import { EMPTY } from "../core/arrays.js";
import { GradientBuffer } from "./gradient.js";

/** What one step works in. Optimizers share these, which keeps them in the cache when there are thousands of models. */
export class Workspace {
  readonly gradient: GradientBuffer = new GradientBuffer();
  /** The user's weights, in their slots. */
  weights: Float64Array = EMPTY;
}

// A stack, because a user's rule may step another optimizer while its own gradient is in use.
const pool: Workspace[] = [];
let borrowed = 0;

/** A workspace for the length of one call. Pair it with `returnWorkspace` in a `finally`. */
export function borrowWorkspace(): Workspace {
  if (borrowed === pool.length) pool.push(new Workspace());
  return pool[borrowed++];
}

export function returnWorkspace(): void {
  borrowed--;
}
