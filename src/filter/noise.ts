import type { Ensemble } from "./ensemble.js";
import type { Errors } from "./intervals.js";

/** The size after so many errors is the first guess at the noise. */
const FIRST_GUESS = 12;
/** The noise is guessed anew whenever the mean square has fallen to this many times less. */
const FALL = 4;

/**
 * A regressor's variances are in units of the noise, which shows only as its errors fall. So each fall widens them.
 * Otherwise the priors, and the first rows with their large errors, would hold back a precise stream for long.
 *
 * @see West and Harrison (1997), section 4.5, on an unknown variance of the noise
 */
export function followNoise(ensemble: Ensemble, { count, size }: Errors): void {
  if (count <= FIRST_GUESS) {
    ensemble.noise = size;
  } else if (FALL * size * size < ensemble.noise * ensemble.noise) {
    ensemble.noise = size;
    ensemble.inflate(FALL);
  }
}
