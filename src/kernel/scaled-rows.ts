/** Portable. The entry point of the kernel that steps a scaler, a linear model and Newton's method. */
import { panelsFor } from "./panels.js";
import { absorb, addScaled, type int, type Memory, measure } from "./platform.js";
import { gradientOf } from "./scaled.js";
import { OUTCOME, RATE, SCORE, TARGET, WEIGHT } from "./scaled-layout.js";

/**
 * Predicts and learns `count` rows, and puts each one's score in the place of its target. From `row` on stand their
 * targets, their weights, and then their values. Returns how many it took, as it stops before one that `gradientOf`
 * refuses. The matrix is at `d`, `f` and `u`, and `weights` are at `w`. Each row moves the statistics between their two copies.
 */
export function stepRows(
  m: Memory,
  size: int,
  d: int,
  f: int,
  u: int,
  x: int,
  k: int,
  w: int,
  weights: Memory,
  statistics: Memory,
  staged: Memory,
  row: int,
  count: int,
): int {
  let done = 0;
  for (let values = row + OUTCOME * count; done < count; done++, row++, values += size) {
    m[TARGET] = m[row];
    m[WEIGHT] = m[row + count];
    if (!gradientOf(m, size, x, m, values, weights, statistics, staged)) break;
    measure(m, size, d, f, u, x);
    addScaled(m, panelsFor(size), w, k, -m[RATE] / absorb(m, size, d, f, u, k, 1));
    m[row] = m[SCORE];
    const old = statistics;
    statistics = staged;
    staged = old;
  }
  return done;
}
