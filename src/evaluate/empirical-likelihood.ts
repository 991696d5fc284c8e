/**
 * Empirical likelihood for the mean of y, with two control variates c whose means are known to be 0.
 *
 * A distribution Q is plausible if it keeps those means, and its likelihood Π Qᵢ of the n rows is within exp(−z²/2) of
 * the best such distribution's. Q may also put mass on the corners of what a row could have been, which is what keeps
 * the interval true when large values are possible and have not come. By the inequality of arithmetic and geometric
 * means, the least plausible mean is
 *
 *     max over γ, β of  exp(−φ) · (Π uᵢ)^(1/n) − γ,   where u = γ + β·c + y must be positive at every corner,
 *
 * φ = (ℓ + z²/2) / n, and ℓ is the most that Σ log(1 + λ·cᵢ) can be. Both problems are concave, and are solved by
 * Newton's method with a logarithmic barrier at the corners. Stopping short of the first optimum only widens an interval.
 *
 * @see Owen (2001), Empirical Likelihood; Karampatziakis, Langford and Mineiro (2020), Empirical Likelihood for Contextual Bandits
 */

/** Three numbers for each point: its two control variates, and y. */
export type Points = Float64Array;

type Vector = readonly number[];

/** A concave function near a point: its value, its gradient, and its negated Hessian, row by row. */
interface Local {
  readonly value: number;
  readonly gradient: Vector;
  readonly curvature: Vector;
}

/** The weights of the barrier, in turn. The last is the most by which an optimum is missed. */
const BARRIERS = [1e-3, 1e-5, 1e-7, 1e-9];
const MOST_STEPS = 100;
const SHORTEST_STEP = 1e-12;

/** The mean of log(γ + β·c + sign·y), as a function of γ and β. It is not finite where a point is not positive. */
function meanLog(points: Points, [gamma, first, second]: Vector, sign: number): Local {
  // Scalars, since this loop is all of an interval's time.
  let [logs, g0, g1, g2, h00, h01, h02, h11, h12, h22] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < points.length; i += 3) {
    const u = gamma + first * points[i] + second * points[i + 1] + sign * points[i + 2];
    const a = 1 / u;
    const b = a * points[i];
    const c = a * points[i + 1];
    logs += Math.log(u);
    g0 += a;
    g1 += b;
    g2 += c;
    h00 += a * a;
    h01 += a * b;
    h02 += a * c;
    h11 += b * b;
    h12 += b * c;
    h22 += c * c;
  }
  const mean = (sum: number): number => (3 * sum) / points.length;
  const curvature = [h00, h01, h02, h01, h11, h12, h02, h12, h22].map(mean);
  return { value: mean(logs), gradient: [g0, g1, g2].map(mean), curvature };
}

/** Newton's direction in the variables from `first` on. One that the others make redundant stays as it is. */
function direction({ gradient, curvature }: Local, first: number): Vector {
  const rows = gradient.map((slope, i) => [...curvature.slice(3 * i, 3 * i + 3), slope]);
  const pivots: number[] = [];
  for (let k = first; k < 3; k++) {
    if (!(rows[k][k] > 1e-14 * curvature[4 * k])) continue;
    pivots.push(k);
    for (const [i, row] of rows.entries()) {
      if (i !== k) rows[i] = row.map((entry, j) => entry - (row[k] / rows[k][k]) * rows[k][j]);
    }
  }
  return rows.map((row, k) => (pivots.includes(k) ? row[3] / row[k] : 0));
}

function plus(local: Local, weight: number, other: Local): Local {
  return {
    value: local.value + weight * other.value,
    gradient: local.gradient.map((entry, i) => entry + weight * other.gradient[i]),
    curvature: local.curvature.map((entry, i) => entry + weight * other.curvature[i]),
  };
}

/** The greatest value of `objective` where `barrier` is finite, and its place. Variables before `first` are fixed. */
function maximize(
  objective: (at: Vector) => Local,
  barrier: (at: Vector) => Local,
  start: Vector,
  first: number,
): [value: number, at: Vector] {
  let at = start;
  let here = objective(at);
  for (const weight of BARRIERS) {
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      const local = plus(here, weight, barrier(at));
      const step = direction(local, first);
      const promise = step.reduce((sum, entry, i) => sum + entry * local.gradient[i], 0);
      if (!(promise > weight / 100)) break;
      let length = 1;
      for (; length > SHORTEST_STEP; length /= 2) {
        const next = at.map((entry, i) => entry + length * step[i]);
        const fence = barrier(next).value;
        if (!Number.isFinite(fence)) continue;
        const there = objective(next);
        if (!(there.value + weight * fence >= local.value + (length * promise) / 10)) continue;
        [at, here] = [next, there];
        break;
      }
      if (length <= SHORTEST_STEP) break;
    }
  }
  return [here.value, at];
}

/** The z for which a standard normal variable lies within ±z with this probability. */
export function normalBound(level: number): number {
  const within = (z: number): number => {
    let sum = 0;
    for (let term = z, k = 3; sum + term > sum; term *= (z * z) / k, k += 2) sum += term;
    return sum * Math.sqrt(2 / Math.PI) * Math.exp((-z * z) / 2);
  };
  let z = 0;
  for (let step = 8; step > 1e-12; step /= 2) if (within(z + step) < level) z += step;
  return z;
}

/** The likeliest distribution under which both control variates have a mean of 0. */
export interface Fit {
  /** ℓ: by how much its log-likelihood falls short of equal shares'. Twice that is about χ² with 2 degrees of freedom. */
  readonly deficit: number;
  /** Each row's probability. What is left over is on the corners. */
  share(row: number): number;
}

/** The first control variate must be at least -1 everywhere, as an importance weight less 1 is. */
export function fitControls(rows: Points, corners: Points): Fit {
  const count = rows.length / 3;
  const [value, [, first, second]] = maximize(
    (at) => meanLog(rows, at, 0),
    (at) => meanLog(corners, at, 0),
    [1, 0.5 / Math.sqrt(count), 0],
    1,
  );
  return {
    deficit: count * value,
    share: (row) => 1 / (count * (1 + first * rows[3 * row] + second * rows[3 * row + 1])),
  };
}

/** The least and the greatest plausible mean of y. No |y| may exceed its first control variate by more than 2. */
export function plausibleMeans(rows: Points, corners: Points, { deficit }: Fit, z: number): [number, number] {
  const count = rows.length / 3;
  const slack = (deficit + (z * z) / 2) / count;
  const least = (sign: number): number => {
    const objective = (at: Vector): Local => {
      const { value, gradient, curvature } = meanLog(rows, at, sign);
      const mean = Math.exp(value - slack);
      return {
        value: mean - at[0],
        gradient: gradient.map((entry, i) => mean * entry - (i === 0 ? 1 : 0)),
        curvature: curvature.map((entry, k) => mean * (entry - gradient[Math.floor(k / 3)] * gradient[k % 3])),
      };
    };
    return maximize(objective, (at) => meanLog(corners, at, sign), [4 + Math.sqrt(count), 2, 0], 0)[0];
  };
  return [least(1), -least(-1)];
}
