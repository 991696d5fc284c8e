import { type FaceMinimum, sum } from "./active-set.js";
import type { Projection } from "./projection.js";

/**
 * Minima of faces, from the factors alone. A itself is never formed: its condition number is the
 * square of theirs.
 *
 * With w − y = U z, the squared distance is Σ zⱼ²/Dⱼ. Once the held coordinates are ordered last,
 * they decide their own zⱼ by back substitution, and the best zⱼ for the free ones is 0.
 */
export class Faces {
  private readonly projection: Projection;
  private readonly sumsToOne: boolean;
  /** The factors of A⁻¹ with its coordinates in the order `order`. */
  private readonly upper: Float64Array;
  private readonly diagonal: Float64Array;
  private readonly order: Int32Array;
  /** Reused from face to face, since allocating them would cost more than filling them. */
  private readonly vectors: Record<"point" | "shift" | "normal" | "z" | "direction", Float64Array>;

  constructor(projection: Projection, sumsToOne: boolean) {
    this.projection = projection;
    this.sumsToOne = sumsToOne;
    this.upper = projection.upper.slice();
    this.diagonal = projection.diagonal.slice();
    const size = projection.diagonal.length;
    this.order = new Int32Array(size).map((_, i) => i);
    const vector = (): Float64Array => new Float64Array(size);
    this.vectors = { point: vector(), shift: vector(), normal: vector(), z: vector(), direction: vector() };
  }

  minimum(current: Float64Array, held: Uint8Array): FaceMinimum {
    const { origin, step } = this.projection;
    const { upper: U, diagonal: D, order } = this;
    const { point, shift, normal, z } = this.vectors;
    const size = point.length;
    const free = this.moveHeldLast(held);
    point.set(current);

    for (let j = size - 1; j >= 0; j--) {
      const i = order[j];
      let dragged = 0;
      for (let k = Math.max(j + 1, free); k < size; k++) dragged += U[j * size + k] * z[k];
      if (j < free) {
        shift[i] = dragged;
        point[i] = origin[i] + (step[i] + dragged);
      } else {
        shift[i] = point[i] - origin[i] - step[i];
        z[j] = shift[i] - dragged;
      }
    }
    const level = this.sumsToOne ? this.restoreSum(free) : 0;

    // Uᵀ·normal = z/D, by forward substitution, in place of z.
    for (let j = free; j < size; j++) z[j] /= D[j];
    for (let j = 0; j < size; j++) {
      const value = j < free ? level : z[j];
      normal[order[j]] = value;
      for (let k = Math.max(j + 1, free); k < size; k++) z[k] -= U[j * size + k] * value;
    }
    return { point, shift, normal, level };
  }

  /**
   * Moves the free coordinates the cheapest way until the sum is 1, and returns its multiplier.
   * Only their factors take part, so a held coordinate of another scale cannot swamp them.
   */
  private restoreSum(free: number): number {
    const { upper: U, diagonal: D, order } = this;
    const { point, shift, direction } = this.vectors;
    const size = point.length;
    direction.fill(0);
    let variance = 0;
    for (let j = 0; j < free; j++) {
      let f = 0;
      for (let i = 0; i <= j; i++) f += U[i * size + j];
      variance += D[j] * f * f;
      for (let i = 0; i <= j; i++) direction[i] += U[i * size + j] * D[j] * f;
    }
    let multiplier = 0;
    // The second pass takes up what the first lost to cancellation.
    for (let pass = 0; pass < 2; pass++) {
      const change = (1 - sum(point)) / variance;
      multiplier += change;
      for (let j = 0; j < free; j++) {
        point[order[j]] += change * direction[j];
        shift[order[j]] += change * direction[j];
      }
    }
    return multiplier;
  }

  /** Returns the number of free coordinates. */
  private moveHeldLast(held: Uint8Array): number {
    let free = 0;
    for (let j = 0; j < held.length; j++) {
      if (held[this.order[j]]) continue;
      for (let k = j - 1; k >= free; k--) this.swapWithNext(k);
      free++;
    }
    return free;
  }

  /** A Givens rotation without square roots. It never subtracts in D, which so stays positive. */
  private swapWithNext(j: number): void {
    const U = this.upper;
    const D = this.diagonal;
    const size = D.length;
    const row = j * size;
    const u = U[row + j + 1];
    const merged = D[j] + u * u * D[j + 1];
    const c = D[j] / merged;
    const s = (u * D[j + 1]) / merged;
    D[j] = c * D[j + 1];
    D[j + 1] = merged;
    U[row + j + 1] = s;
    for (let at = j; at < row; at += size) {
      const left = U[at];
      const right = U[at + 1];
      U[at] = right - u * left;
      U[at + 1] = c * left + s * right;
    }
    for (let at = row + j + 2; at < row + size; at++) {
      const above = U[at];
      U[at] = U[at + size];
      U[at + size] = above;
    }
    const first = this.order[j];
    this.order[j] = this.order[j + 1];
    this.order[j + 1] = first;
  }
}
