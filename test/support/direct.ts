// The textbook computations that the factored kernel is held to. They share no code with it.

/** Solves Ax = b by Gauss–Jordan elimination with partial pivoting. */
export function solve(A: readonly (readonly number[])[], b: ArrayLike<number>): number[] {
  const rows = A.map((row, i) => [...row, b[i]]);
  for (let j = 0; j < rows.length; j++) {
    for (let i = j + 1; i < rows.length; i++) {
      if (Math.abs(rows[i][j]) > Math.abs(rows[j][j])) [rows[i], rows[j]] = [rows[j], rows[i]];
    }
    for (const row of rows) {
      const factor = row === rows[j] ? 0 : row[j] / rows[j][j];
      for (let k = j; k < row.length; k++) row[k] -= factor * rows[j][k];
    }
  }
  return rows.map((row, i) => row[rows.length] / row[i]);
}

/** The weights after Newton steps from 0, solving with A = eps·I + Σggᵀ afresh each time. Short gradients end in 0. */
export function directNewton(gradients: readonly ArrayLike<number>[], lr: number, eps: number): number[] {
  const weights: number[] = Array(Math.max(...gradients.map((g) => g.length))).fill(0);
  const A = weights.map((_, i) => weights.map((_, j) => (i === j ? eps : 0)));
  for (const gradient of gradients) {
    const g = weights.map((_, i) => gradient[i] ?? 0);
    for (const [i, row] of A.entries()) for (let j = 0; j < g.length; j++) row[j] += g[i] * g[j];
    for (const [i, step] of solve(A, g).entries()) weights[i] -= lr * step;
  }
  return weights;
}

/** The same weights for few steps on many features, from the small system of A⁻¹Gᵀ = Gᵀ(eps·I + GGᵀ)⁻¹. */
export function dualNewton(gradients: readonly Float64Array[], lr: number, eps: number): number[] {
  const weights: number[] = Array(Math.max(...gradients.map((g) => g.length))).fill(0);
  const gram = gradients.map((a) =>
    gradients.map((b) => a.reduce((sum, value, i) => sum + value * (b[i] ?? 0), a === b ? eps : 0)),
  );
  for (let steps = 1; steps <= gradients.length; steps++) {
    const seen = gram.slice(0, steps).map((row) => row.slice(0, steps));
    const last = seen.map((_, s) => Number(s === steps - 1));
    for (const [s, share] of solve(seen, last).entries()) {
      for (let i = 0; i < gradients[s].length; i++) weights[i] -= lr * share * gradients[s][i];
    }
  }
  return weights;
}
