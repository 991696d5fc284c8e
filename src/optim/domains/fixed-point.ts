/** Linear algebra on BigInts that stand for multiples of 2^−bits. Slow, and as exact as asked. */
export class FixedPoint {
  private readonly bits: number;
  private readonly shift: bigint;

  constructor(bits: number) {
    this.bits = bits;
    this.shift = BigInt(bits);
  }

  from(value: number): bigint {
    let exponent = 0;
    let whole = value;
    for (; whole % 1; exponent += 64) whole *= 2 ** 64;
    return BigInt(whole) << BigInt(this.bits - exponent);
  }

  toNumber(value: bigint): number {
    const dropped = Math.max(0, 4 * value.toString(16).length - 80);
    // In two halves, since the whole power of two can underflow where the result does not.
    const half = (dropped - this.bits) >> 1;
    return Number(value >> BigInt(dropped)) * 2 ** half * 2 ** (dropped - this.bits - half);
  }

  times(a: bigint, b: bigint): bigint {
    return (a * b) >> this.shift;
  }

  dot(a: readonly bigint[], b: readonly bigint[]): bigint {
    return a.reduce((total, value, i) => total + value * b[i], 0n) >> this.shift;
  }

  /** Gaussian elimination. A positive definite matrix needs no pivoting. */
  solve(matrix: readonly bigint[][], right: readonly bigint[]): bigint[] {
    const size = right.length;
    const rows = matrix.map((row, i) => [...row, right[i]]);
    for (const [j, pivot] of rows.entries()) {
      for (let k = size; k >= j; k--) pivot[k] = (pivot[k] << this.shift) / pivot[j];
      for (const row of rows.slice(j + 1)) {
        for (let k = size; k > j; k--) row[k] -= this.times(row[j], pivot[k]);
      }
    }
    const solution = right.map(() => 0n);
    for (let j = size - 1; j >= 0; j--) solution[j] = rows[j][size] - this.dot(solution, rows[j]);
    return solution;
  }
}
