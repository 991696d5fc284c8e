/** Portable. */

/** The largest value, label or gradient taken. Its square over the smallest `eps` still fits in a double. */
export const MAX_MAGNITUDE = 1e100;

/** A spread this small beside the mean is rounding, as between 0.3 and 0.1 + 0.2. It is 2⁻⁴⁹. */
export const ROUNDING = 1.7763568394002505e-15;
