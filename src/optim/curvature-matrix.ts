import { BOUNDED, checkNumber, checkOptions, refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { positionalLayout } from "../core/layout.js";
import type { Saveable, Snapshot, State } from "../core/state.js";
import { loadInput } from "../kernel/factored-inverse.js";
import { SCALAR } from "../kernel/panels.js";
import { Curvature, DEFAULT_EPS, EPS, FEATURES } from "./curvature.js";
import { Domain } from "./domains/domain.js";
import { projectionOf } from "./domains/projection.js";

export interface CurvatureMatrixOptions {
  /** The length of every vector. */
  size: number;
  /** A starts as eps·I. Default: 1e-5. */
  eps?: number;
}

/** What only this class asks of a curvature, and a bundle with only Newton's step leaves out. */
class Solver extends Curvature {
  /** A += precision·xxᵀ. */
  addPrecision(x: Float64Array, precision: number): void {
    const heap = loadInput(this, x);
    heap.data[SCALAR] = precision;
    this.absorbInput(heap);
  }

  /** A⁻¹b, as a new array. */
  solve(b: Float64Array): Float64Array {
    this.addPrecision(b, 0);
    const { data, output } = this.open();
    return data.slice(output, output + this.size);
  }
}

/**
 * The matrix A = eps·I + Σ ggᵀ that `Newton` keeps, for building other second-order methods.
 *
 * @example
 * ```ts
 * import { CurvatureMatrix, simplex } from "online-newton";
 *
 * const matrix = new CurvatureMatrix({ size: 2, eps: 1 });
 * matrix.update([1, 0]); // A = diag(2, 1)
 * console.log(matrix.solve([1, 1]).join()); // 0.5,1
 * console.log(matrix.project([1.25, 0.5], simplex()).join()); // 1,0
 * ```
 */
export class CurvatureMatrix implements Saveable {
  static readonly kind = "CurvatureMatrix";
  readonly size: number;
  private readonly curvature: Solver;

  constructor(options: CurvatureMatrixOptions) {
    const { size, eps = DEFAULT_EPS } = checkOptions("CurvatureMatrix", options, ["size", "eps"]);
    this.size = checkNumber("size", size, FEATURES);
    this.curvature = new Solver(checkNumber("eps", eps, EPS), 1);
  }

  /** A += ggᵀ. */
  update(g: ArrayLike<number>): void {
    const gradient = this.checked("g", g);
    this.allocated().addPrecision(gradient, 1);
  }

  /** A⁻¹b. */
  solve(b: ArrayLike<number>): Float64Array {
    const vector = this.checked("b", b);
    return this.allocated().solve(vector);
  }

  /** The w in `domain` with the least (w − y)ᵀA(w − y). */
  project(y: ArrayLike<number>, domain: Domain): Float64Array {
    const point = this.checked("y", y);
    if (!(domain instanceof Domain)) refuse("domain", domain, "ball(radius), box(lower, upper) or simplex()");
    const region = domain.region(positionalLayout(this.size).names);
    if (region.contains(point)) return point;
    return region.nearest(projectionOf(this.allocated(), point, new Float64Array(this.size)));
  }

  snapshot(): Snapshot {
    const { size, curvature } = this;
    return { kind: CurvatureMatrix.kind, state: { size, eps: curvature.eps, inverse: this.allocated().contents() } };
  }

  /** A few words for a log. `save` writes the state. */
  toJSON(): object {
    return { kind: CurvatureMatrix.kind, size: this.size };
  }

  static restore(state: State): CurvatureMatrix {
    const matrix = new CurvatureMatrix({ size: state.number("size"), eps: state.number("eps") });
    matrix.curvature.read(state.part("inverse"), matrix.size);
    return matrix;
  }

  /** Memory is taken on first use, so that a damaged file cannot claim it with `size` alone. */
  private allocated(): Solver {
    if (this.curvature.size === 0) this.curvature.extend(this.size);
    return this.curvature;
  }

  private checked(field: string, vector: ArrayLike<number>): Float64Array {
    if (!(Array.isArray(vector) || ArrayBuffer.isView(vector))) refuse(field, vector, "an array of numbers");
    if (vector.length !== this.size) {
      throw new InputError(`${field} must have the matrix's ${this.size} entries, not ${vector.length}.`, {
        code: "wrong-length",
      });
    }
    const copy = new Float64Array(this.size);
    for (let i = 0; i < copy.length; i++) {
      const value = vector[i];
      copy[i] =
        typeof value === "number" && BOUNDED.holds(value) ? value : refuse(`${field}[${i}]`, value, BOUNDED.words);
    }
    return copy;
  }
}
