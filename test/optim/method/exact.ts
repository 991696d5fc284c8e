// Projections from an explicit A in 900-bit arithmetic. They share no code and no algorithm with the library.

const BITS = 900n;

function big(value: number): bigint {
  let doublings = 0n;
  let whole = value;
  for (; !Number.isInteger(whole); whole *= 2) doublings++;
  return BigInt(whole) << (BITS - doublings);
}

const small = (value: bigint) => Number(value >> (BITS - 300n)) / 2 ** 300;
const times = (a: bigint, b: bigint) => (a * b) >> BITS;
const dot = (a: bigint[], b: bigint[]) => a.reduce((sum, value, i) => sum + times(value, b[i]), 0n);

/** Gauss–Jordan elimination. */
function solve(A: bigint[][], b: bigint[]): bigint[] {
  const rows = A.map((row, i) => [...row, b[i]]);
  for (let j = 0; j < rows.length; j++) {
    const pivot = rows[j].map((value) => (value << BITS) / rows[j][j]);
    for (const [i, row] of rows.entries()) {
      rows[i] = i === j ? pivot : row.map((value, k) => value - times(row[j], pivot[k]));
    }
  }
  return rows.map((row) => row[rows.length]);
}

export type Shape = { radius: number } | { lower: number[]; upper: number[]; sumsToOne?: boolean };

export class ExactMatrix {
  private readonly A: bigint[][];

  constructor(size: number, eps: number) {
    this.A = Array.from({ length: size }, (_, i) => Array.from({ length: size }, (_, j) => big(i === j ? eps : 0)));
  }

  update(g: ArrayLike<number>): void {
    const exact = Array.from(g, big);
    for (const [i, row] of this.A.entries()) for (const j of row.keys()) row[j] += times(exact[i], exact[j]);
  }

  /** The projection of w − lr·A⁻¹g. `guess` only shortens the search. */
  project(shape: Shape, w: ArrayLike<number>, guess: ArrayLike<number>, g?: ArrayLike<number>, lr = 0): number[] {
    // The distance is ½xᵀAx − cᵀx, up to a constant.
    const c = this.A.map((row, i) => dot(row, Array.from(w, big)) - times(big(lr), big(g?.[i] ?? 0)));
    return "radius" in shape ? this.ontoBall(c, shape.radius) : this.ontoPolytope(c, shape, guess);
  }

  /** Bisects for the μ ≥ 0 of the conditions (A + μI)x = c and μ·(‖x‖ − radius) = 0. */
  private ontoBall(c: bigint[], radius: number): number[] {
    const at = (mu: number) =>
      solve(
        this.A.map((row, i) => row.with(i, row[i] + big(mu))),
        c,
      );
    const outside = (x: bigint[]) => dot(x, x) > times(big(radius), big(radius));
    if (!outside(at(0))) return at(0).map(small);
    let [low, high] = [1e-40, 1e70];
    while (high > low * (1 + 1e-13)) {
      const middle = Math.sqrt(low * high);
      [low, high] = outside(at(middle)) ? [middle, high] : [low, middle];
    }
    return at(high).map(small);
  }

  /** Murty's rule: mend the first broken Karush–Kuhn–Tucker condition. It returns only when all of them hold. */
  private ontoPolytope(c: bigint[], shape: Exclude<Shape, { radius: number }>, guess: ArrayLike<number>): number[] {
    const { A } = this;
    const { lower, upper, sumsToOne } = shape;
    const held = c.map((_, i) => [lower[i], upper[i]].find((bound) => bound === guess[i]));
    const noise = 1n << 300n;
    for (let round = 0; round < 1000; round++) {
      const rows = A.map((row, i) => (held[i] === undefined ? row : row.map((_, j) => big(Number(i === j)))));
      const right = c.map((value, i) => (held[i] === undefined ? value : big(held[i])));
      const ones = c.map(() => big(1));
      const base = solve(rows, right);
      const along = solve(
        rows,
        held.map((bound) => big(Number(bound === undefined))),
      );
      const level = sumsToOne ? ((big(1) - dot(ones, base)) << BITS) / dot(ones, along) : 0n;
      const x = base.map((value, i) => value + times(level, along[i]));
      const mended = held.map((bound, i) => {
        const pull = dot(A[i], x) - c[i] - level;
        if (bound !== undefined) {
          return (pull < -noise && bound !== upper[i]) || (pull > noise && bound !== lower[i]) ? undefined : bound;
        }
        if (Number.isFinite(lower[i]) && x[i] < big(lower[i]) - noise) return lower[i];
        return Number.isFinite(upper[i]) && x[i] > big(upper[i]) + noise ? upper[i] : undefined;
      });
      const broken = held.findIndex((bound, i) => bound !== mended[i]);
      if (broken < 0) return x.map(small);
      held[broken] = mended[broken];
    }
    throw new Error("The exact projection did not settle.");
  }
}
