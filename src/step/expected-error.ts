/** Portable. What makes one row's error larger than another's, for a live model and a frozen one alike. */
import { clamp, exp } from "../kernel/elementary.js";

/** The features foretell a noise of at most e to this power times the usual one, or as many times less. */
export const WIDEST_FACTOR: number = 3;

/** How many times the usual noise a row has, from its score by the weights that foretell the noise. */
export function noiseFactor(foretold: number): number {
  return exp(clamp(foretold, -WIDEST_FACTOR, WIDEST_FACTOR));
}

/** The variance that clipping hides: a weight, give or take its standard error, may go on to the value's true place. */
export function clippedVariance(weight: number, standardError: number, distance: number): number {
  return (weight * weight + standardError * standardError) * distance * distance;
}
