import type { Candidate, Projection } from "./projection.js";

/** The points between two bounds, and with `sumsToOne` only those of them whose sum is 1. */
export interface Polytope {
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  readonly sumsToOne: boolean;
}

export function contains({ lower, upper, sumsToOne }: Polytope, point: Float64Array): boolean {
  for (let i = 0; i < point.length; i++) if (!(point[i] >= lower[i] && point[i] <= upper[i])) return false;
  return !sumsToOne || Math.abs(sum(point) - 1) <= 2 * point.length * Number.EPSILON;
}

/** The nearest point of a face: some coordinates are held, and the other bounds are ignored. */
export interface FaceMinimum extends Candidate {
  /** The Lagrange multiplier of the sum. The normal has this value at every free coordinate. */
  readonly level: number;
}

/** Finds the minimum with the coordinates in `held` kept as in `point`. The next call may overwrite it. */
export type FaceSolver = (point: Float64Array, held: Uint8Array) => FaceMinimum;

/**
 * The primal active-set method. Walk from `start` towards the minimum of the current face, and hold
 * the first coordinate that meets a bound. At a minimum, free one that its bound is holding back.
 * Any face will do to begin with, so the way to the first minimum holds many coordinates at once.
 *
 * Rounding can lead back to a face already seen. No coordinate is freed twice from the same face,
 * so the walk cannot cycle. It gives up after far more faces than a sound walk needs.
 */
export function walkFaces(
  { diagonal }: Projection,
  polytope: Polytope,
  start: Float64Array,
  solve: FaceSolver,
): Candidate | undefined {
  const { lower, upper } = polytope;
  const point = start.slice();
  const held = new Uint8Array(point.length).map((_, i) => Number(point[i] === lower[i] || point[i] === upper[i]));
  const freed = new Map<string, number[]>();

  for (let round = 0; round < 100 + 30 * point.length; round++) {
    const minimum = solve(point, held);
    const move = freed.size === 0 ? leap : advance;
    if (!move(point, held, minimum.point, polytope)) continue;

    const face = held.map((isHeld, i) => isHeld && (point[i] === lower[i] ? 1 : 2)).join("");
    const tried = freed.get(face) ?? [];
    const { shift, normal, level } = minimum;
    let worst = -1;
    let worstPull = 0;
    let signsHold = true;
    for (let i = 0; i < point.length; i++) {
      if (normal[i] === level || point[i] === (normal[i] > level ? lower[i] : upper[i])) continue;
      // √D makes the choice independent of each feature's unit.
      const pull = Math.abs(normal[i] - level) * Math.sqrt(diagonal[i]);
      if (pull > worstPull && !tried.includes(i)) [worst, worstPull] = [i, pull];
      // If the walk ends here, the wrong sign counts as rounding, and verification must bear that out.
      normal[i] = level;
      signsHold = false;
    }
    if (worst < 0) {
      return contains(polytope, point) ? { point, shift, normal, adjusted: !signsHold } : undefined;
    }
    freed.set(face, [...tried, worst]);
    held[worst] = 0;
  }
  return undefined;
}

function clamp(value: number, i: number, { lower, upper }: Polytope): number {
  return Math.min(Math.max(value, lower[i]), upper[i]);
}

/** Moves `point` to `goal`, but holds each coordinate that would pass a bound. True if none did. */
function leap(point: Float64Array, held: Uint8Array, goal: Float64Array, polytope: Polytope): boolean {
  let arrived = true;
  for (let i = 0; i < point.length; i++) {
    point[i] = clamp(goal[i], i, polytope);
    if (!(Math.abs(point[i] - goal[i]) > 0)) continue;
    held[i] = 1;
    arrived = false;
  }
  return arrived;
}

/** Moves `point` straight towards `goal` until a coordinate meets a bound, and holds that one. True if none did. */
function advance(point: Float64Array, held: Uint8Array, goal: Float64Array, polytope: Polytope): boolean {
  let blocked = -1;
  let reach = Infinity;
  for (let i = 0; i < point.length; i++) {
    const stop = clamp(goal[i], i, polytope);
    const fraction = (stop - point[i]) / (goal[i] - point[i]);
    if (stop !== goal[i] && fraction < reach) [blocked, reach] = [i, fraction];
  }
  if (blocked < 0) {
    point.set(goal);
    return true;
  }
  for (let i = 0; i < point.length; i++) {
    point[i] = clamp(i === blocked ? goal[i] : point[i] + reach * (goal[i] - point[i]), i, polytope);
  }
  held[blocked] = 1;
  return false;
}

export function sum(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}
