import { COUNT, UNSIGNED } from "../../core/check.js";
import type { State } from "../../core/state.js";
import { BINS, binOf, ERRORS, LEVEL, POOLED, residualsLength } from "../../step/residuals.js";

/** The old histogram was of log₂(|error| ÷ root mean square), in thirds, from -8 to 8. */
const OLD_BINS = 48;
const PER_OCTAVE = 3;
/** Each old count is spread over so many points of its bin. */
const POINTS = 8;
/** An outlier counted towards the size of the errors as one of about this ratio. */
const BELIEVED = 8;

function ratioAt(bin: number): number {
  return 2 ** ((bin - OLD_BINS / 2) / PER_OCTAVE);
}

/** Residuals without knots, from an old record of errors. It had no signs, so each side gets half. */
export function residualsOf(errors: State): Float64Array {
  const histogram = errors.numbers("histogram", OLD_BINS);
  errors.expect("histogram", histogram.every(UNSIGNED.holds), "free of negative counts");
  const total = histogram.reduce((sum, count) => sum + count);
  // Today's unit is the mean size, which is never above the root mean square.
  const sizes = histogram.reduce((sum, count, bin) => sum + count * Math.min(ratioAt(bin + 0.5), BELIEVED), 0);
  const unit = Math.min(sizes / total, 1) || 1;
  const residuals = new Float64Array(residualsLength(0));
  residuals[ERRORS] = errors.number("count", COUNT);
  residuals[LEVEL] = unit * errors.number("size", UNSIGNED);
  for (let point = 0; point < POINTS * OLD_BINS; point++) {
    const bin = Math.min(Math.floor(binOf(ratioAt((point + 0.5) / POINTS) / unit)), BINS - 1);
    for (const side of [bin, BINS - 1 - bin]) {
      residuals[POOLED + side] += histogram[Math.floor(point / POINTS)] / (2 * POINTS);
    }
  }
  return residuals;
}
