/** The integral is taken in so many steps, from this many scales below the leader to as many above the highest. */
const STEPS = 24;
const REACH = 8;

/**
 * Each action's chance of having the highest score, if scores are drawn independently from logistic distributions
 * with these means and scales. Their tails are heavier than a Gaussian's, so an unlucky start is not final.
 *
 *     P(a) = ∫ fₐ(t) / Fₐ(t) · Π F(t) dt
 *
 * Each step of Π F is shared out by the relative steps of each Fₐ, which stays sound when some distributions are narrow.
 * The action is then drawn from these very numbers, so the integral's error does not make a probability wrong.
 *
 * @see Thompson (1933), On the Likelihood that One Unknown Probability Exceeds Another
 */
export function chancesOfBest(means: readonly number[], scales: readonly number[]): Float64Array {
  let low = Number.NEGATIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (const [a, mean] of means.entries()) {
    low = Math.max(low, mean - REACH * scales[a]);
    high = Math.max(high, mean + REACH * scales[a]);
  }
  const rivals = [...means.keys()].filter((a) => means[a] + REACH * scales[a] >= low);
  const chances = new Float64Array(means.length);
  const cdfs = new Float64Array(means.length);
  const rises = new Float64Array(means.length);
  let total = 0;
  for (let step = 0; step <= STEPS; step++) {
    // The steps are finest at the low end, where the narrow distributions are.
    const t = low + (high - low) * (step / STEPS) ** 2;
    let product = 1;
    let sum = 0;
    for (const a of rivals) {
      const cdf = 1 / (1 + Math.exp((means[a] - t) / scales[a]));
      rises[a] = (cdf - cdfs[a]) / (cdf + cdfs[a]);
      cdfs[a] = cdf;
      product *= cdf;
      sum += rises[a];
    }
    if (product > total) for (const a of rivals) chances[a] += ((product - total) * rises[a]) / sum;
    total = Math.max(total, product);
  }
  return chances.map((chance) => chance / total);
}

/** The index that a uniform number picks. */
export function pick(chances: Float64Array, draw: number): number {
  let left = draw;
  for (let a = 0; a < chances.length - 1; a++) {
    left -= chances[a];
    if (left < 0) return a;
  }
  return chances.length - 1;
}
