import { InputError } from "../../core/errors.js";
import { contains, type Polytope, walkFaces } from "./active-set.js";
import { Faces } from "./faces.js";
import { Precise } from "./precise.js";
import { type Candidate, isOptimal, type Projection } from "./projection.js";
import { norm, reachSphere, shrink } from "./sphere.js";

/** A domain over a fixed list of features. */
export interface Region {
  contains(point: Float64Array): boolean;
  /** The projection of a point that lies outside. It is verified: failing that, this throws. */
  nearest(projection: Projection): Float64Array;
}

/** Past this, the O(d³) operations on long integers would look like a hang. */
const MAX_PRECISE_SIZE = 512;

/** Solves in doubles, and again in high precision if the result does not pass for optimal. */
function verified(
  projection: Projection,
  quick: Candidate | undefined,
  again: (precise: Precise) => Candidate | undefined,
): Float64Array {
  if (quick && isOptimal(projection, quick)) return quick.point;
  const { upper, diagonal, step } = projection;
  const sound = upper.every(Number.isFinite) && step.every(Number.isFinite) && diagonal.every((entry) => entry > 0);
  const exact = sound && diagonal.length <= MAX_PRECISE_SIZE ? again(new Precise(projection)) : undefined;
  // High precision satisfies the equations by construction, unless a multiplier was changed afterwards.
  if (exact && (!exact.adjusted || isOptimal(projection, exact))) return exact.point;
  throw new InputError(
    "The nearest point of the domain could not be verified, as the gradients or weights are too badly scaled. " +
      "Nothing was changed. Scale the features with a StandardScaler, or raise eps.",
    { code: "badly-scaled" },
  );
}

export function ballRegion(radius: number): Region {
  return {
    contains: (point) => norm(point) <= radius,
    nearest: (projection) =>
      verified(
        projection,
        reachSphere(radius, (mu) => shrink(projection, mu)),
        (precise) => reachSphere(radius, (mu) => precise.shrink(mu)),
      ),
  };
}

/** `enter` gives a point of the polytope near the last weights, whose active bounds are usually the right ones. */
export function polytopeRegion(polytope: Polytope, enter: (origin: Float64Array) => Float64Array): Region {
  const { sumsToOne } = polytope;
  return {
    contains: (point) => contains(polytope, point),
    nearest(projection: Projection): Float64Array {
      const start = enter(projection.origin);
      const faces = new Faces(projection, sumsToOne);
      const quick = walkFaces(projection, polytope, start, (point, held) => faces.minimum(point, held));
      return verified(projection, quick, (precise) =>
        walkFaces(projection, polytope, quick?.point ?? start, (point, held) =>
          precise.faceMinimum(point, held, sumsToOne),
        ),
      );
    },
  };
}
