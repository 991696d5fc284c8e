// Streams that meet the regret theorem's assumptions. The tests and scripts/plot-regret.ts both play them.
import { type Assumptions, ball, type Domain, simplex } from "online-newton";
import { solve } from "../../support/direct.js";
import { Random } from "../../support/random.js";

export const FEATURES = 5;
export const STEPS = 100_000;

/** One run of a stream. */
interface Game {
  /** Draws the next loss, and returns its value and gradient at `w`. */
  play(w: Float64Array): { loss: number; gradient: Float64Array };
  /** The total loss so far of the domain's best fixed weights, or just under it. */
  best(): number;
}

export interface Stream {
  title: string;
  domain: Domain;
  assumptions: Assumptions;
  start: Float64Array;
  begin(): Game;
}

/** Moves the weights in place. */
export type Learner = (w: Float64Array, gradient: Float64Array, step: number) => void;

function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** (w·x − y)² on the unit ball. With ‖x‖ ≤ 1 and |y| ≤ 1 the error is at most 2, so G = 4 and α = 1/8. */
function squaredLoss(title: string, draw: (random: Random, w: Float64Array) => [Float64Array, number]): Stream {
  const start = new Float64Array(FEATURES);
  const begin = (): Game => {
    const random = new Random(1);
    const xx = Array.from(start, () => Array.from(start));
    const xy = Array.from(start);
    let yy = 0;
    return {
      play(w) {
        const [x, y] = draw(random, w);
        if (dot(x, x) > 1 + 1e-12 || Math.abs(y) > 1) throw new Error("The stream breaks its assumptions.");
        for (let i = 0; i < FEATURES; i++) {
          for (let j = 0; j < FEATURES; j++) xx[i][j] += x[i] * x[j];
          xy[i] += x[i] * y;
        }
        yy += y * y;
        const error = dot(w, x) - y;
        return { loss: error * error, gradient: x.map((value) => 2 * error * value) };
      },
      // Lagrange's dual is under the minimum for every μ, and meets it where the ridge solution enters the ball.
      best() {
        const ridge = (mu: number): number[] =>
          solve(
            xx.map((row, i) => row.with(i, row[i] + mu)),
            xy,
          );
        let [low, high] = [1e-9, 1e9];
        while (high > low * (1 + 1e-9)) {
          const middle = Math.sqrt(low * high);
          [low, high] = Math.hypot(...ridge(middle)) > 1 ? [middle, high] : [low, middle];
        }
        return yy - dot(xy, ridge(high)) - high;
      },
    };
  };
  return { title, domain: ball(1), assumptions: { diameter: 2, gradientBound: 4, expConcavity: 1 / 8 }, start, begin };
}

const TRUTH = [0.6, -0.5, 0.4, 0.4, -0.2];

const illConditioned: Stream = squaredLoss("Squared loss, ill-conditioned", (random) => {
  // Variances from 1 to 1e-6, turned off the axes by a reflection. The best weights lie outside the ball.
  const spread = Float64Array.from(TRUTH, (_, i) => 0.95 * (2 * random.uniform() - 1) * 10 ** (-0.75 * i));
  const mean = spread.reduce((sum, value) => sum + value) / FEATURES;
  const x = spread.map((value) => value - 2 * mean);
  return [x, 1.5 * dot(TRUTH, x) + 0.1 * (2 * random.uniform() - 1)];
});

const adversarial: Stream = squaredLoss("Squared loss, adversarial", (random, w) => {
  // The noise is chosen after seeing the prediction, and always leads away from it.
  const direction = random.vector(FEATURES);
  const length = Math.sqrt(dot(direction, direction));
  const x = direction.map((value) => value / length);
  const signal = 0.5 * dot(TRUTH, x);
  return [x, signal + (dot(w, x) > signal ? -0.5 : 0.5)];
});

/** The kinds of day in the market. Two assets seesaw, one keeps still and two lose. */
const DAYS = [
  [1, 0.5, 0.72, 0.55, 0.7],
  [0.5, 1, 0.72, 0.7, 0.5],
  [0.9, 0.6, 0.72, 0.5, 0.6],
  [0.55, 0.9, 0.72, 0.75, 0.65],
];

/** −ln(w·x) on the simplex is 1-exp-concave. With x between ½ and 1, G is at most 2√d. */
const logWealth: Stream = {
  title: "Log wealth",
  domain: simplex(),
  assumptions: { diameter: Math.SQRT2, gradientBound: 2 * Math.sqrt(FEATURES), expConcavity: 1 },
  start: new Float64Array(FEATURES).fill(1 / FEATURES),
  begin() {
    const random = new Random(1);
    const counts = DAYS.map(() => 0);
    return {
      play(w) {
        const day = random.below(DAYS.length);
        counts[day]++;
        const growth = dot(w, DAYS[day]);
        return { loss: -Math.log(growth), gradient: w.map((_, i) => -DAYS[day][i] / growth) };
      },
      // A multiplicative ascent. By convexity, the steepest slope that is left bounds how far it is from the best.
      best() {
        const total = counts.reduce((sum, count) => sum + count);
        const slopes = (w: Float64Array): Float64Array =>
          w.map((_, i) => DAYS.reduce((sum, x, day) => sum + (counts[day] * x[i]) / dot(w, x), 0));
        let w = logWealth.start;
        for (let round = 0; round < 3000; round++) w = slopes(w).map((slope, i) => (w[i] * slope) / total);
        const loss = DAYS.reduce((sum, x, day) => sum - counts[day] * Math.log(dot(w, x)), 0);
        return loss - (Math.max(...slopes(w)) - total);
      },
    };
  },
};

export const STREAMS: Stream[] = [illConditioned, adversarial, logWealth];

/** The regret after 10 steps and at eight marks a decade from there to `STEPS`. */
export function regretCurve(stream: Stream, learn: Learner): [steps: number, regret: number][] {
  const game = stream.begin();
  const w = stream.start.slice();
  const curve: [number, number][] = [];
  let total = 0;
  for (let step = 1; step <= STEPS; step++) {
    const { loss, gradient } = game.play(w);
    total += loss;
    learn(w, gradient, step);
    if (step === Math.round(10 ** (1 + curve.length / 8))) curve.push([step, total - game.best()]);
  }
  return curve;
}
