// The filter as a textbook has it, with one explicit matrix over all weights. It shares no code with the product.
import { solve } from "../support/direct.js";

export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

export class DenseFilter {
  /** The intercept, then `dense − 1` weights that are coupled, then `tail` that are kept independent. */
  constructor(prior, dense, tail) {
    const variance = (i) => (i === 0 ? prior.intercept : i < dense ? prior.weight : prior.tail);
    Object.assign(this, { prior, dense });
    this.w = Array(dense + tail).fill(0);
    this.P = this.w.map((_, i) => this.w.map((_, j) => (i === j ? variance(i) : 0)));
  }

  score(x) {
    const Px = this.P.map((row) => dot(row, x));
    return { mean: dot(this.w, x), variance: dot(Px, x) };
  }

  /** Assumed-density filtering, from the first two derivatives of the label's log-probability by the score's mean. */
  update(x, slope, bend) {
    const { P, dense } = this;
    const Px = P.map((row) => dot(row, x));
    this.w = this.w.map((weight, i) => weight + slope * Px[i]);
    const isKept = (i, j) => i === j || (i < dense && j < dense);
    this.P = P.map((row, i) => row.map((entry, j) => (isKept(i, j) ? entry + bend * Px[i] * Px[j] : 0)));
    this.drift(x);
  }

  /** A dense weight takes a random step given those after it, and carries the earlier ones along its regression line. */
  drift(x) {
    const { P, prior, dense } = this;
    const steps = this.w.slice(0, dense).map((_, j) => {
      const A = P.slice(j, dense).map((row) => row.slice(j, dense));
      const inverse = solve(
        A,
        A.map((_, i) => Number(i === 0)),
      );
      const line = P.slice(0, dense).map((row) => dot(row.slice(j, dense), inverse));
      return { line, variance: j === 0 ? prior.interceptDrift : 1 / inverse[0] < prior.weight ? prior.drift : 0 };
    });
    for (const { line, variance } of steps) {
      for (let i = 0; i < dense; i++) for (let j = 0; j < dense; j++) P[i][j] += variance * line[i] * line[j];
    }
    for (let i = dense; i < x.length; i++) if (x[i] !== 0 && P[i][i] < prior.tail) P[i][i] += prior.drift;
  }
}
