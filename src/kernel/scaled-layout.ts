/** Portable. Where the numbers of a scaler and a linear model stand. */

// A feature's statistics stand together, after one record of zeros for a feature that is not known.
export const COUNT = 0;
export const MEAN = 1;
export const VARIANCE = 2;
export const FACTOR = 3;
export const STRIDE = 4;

// At the start of the heap, after its scalar.
export const RATE = 1;
export const INTERCEPT = 2;
export const INTERCEPT_RATE = 3;
export const L2 = 4;
export const CLIP = 5;
/** 1 for the logistic loss, and 0 for the squared one. */
export const IS_LOGISTIC = 6;
export const TARGET = 7;
export const WEIGHT = 8;
/** The row's score before it was learned. */
export const SCORE = 9;

/** Beside its values, a row of a block has a target and a weight. */
export const OUTCOME = 2;
