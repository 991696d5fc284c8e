import { COUNT } from "../core/check.js";
import type { State } from "../core/state.js";
import type { Position } from "../io/options.js";

/** How far the last run had come, for resuming it. */
export interface Bookmark extends Position {
  /** The bytes of predictions that it had written to a file. */
  readonly predictionBytes?: number;
  /** How many of a multiclass target's classes have a column in that file. */
  readonly predictionClasses?: number;
  /** The seed, if the rows were shuffled. */
  readonly seed?: number;
}

export function restoreBookmark(state: State): Bookmark {
  const count = (name: string): number | undefined => (state.has(name) ? state.number(name, COUNT) : undefined);
  return {
    records: state.number("records", COUNT),
    digest: state.string("digest"),
    predictionBytes: count("predictionBytes"),
    predictionClasses: count("predictionClasses"),
    seed: count("seed"),
  };
}
