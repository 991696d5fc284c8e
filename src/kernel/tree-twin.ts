/** assembly/trees.ts in JavaScript: the same sums in the same order, and so the same bits. Addresses are in bytes. */
export class TreeTwin {
  private readonly bytes: Uint8Array;
  private readonly words: Int32Array;
  private readonly doubles: Float64Array;

  constructor(buffer: ArrayBuffer) {
    this.bytes = new Uint8Array(buffer);
    this.words = new Int32Array(buffer);
    this.doubles = new Float64Array(buffer);
  }

  histogram(
    rows: number,
    rowsEnd: number,
    table: number,
    width: number,
    pairs: number,
    chosen: number,
    chosenEnd: number,
    out: number,
  ): void {
    const { bytes, words, doubles } = this;
    for (let i = rows >> 2; i < rowsEnd >> 2; i++) {
      const row = words[i];
      const gradient = doubles[(pairs >> 3) + 2 * row];
      const hessian = doubles[(pairs >> 3) + 2 * row + 1];
      const bins = table + row * width;
      for (let at = chosen >> 2; at < chosenEnd >> 2; at += 2) {
        const bin = (out >> 3) + 2 * (words[at + 1] + bytes[bins + words[at]]);
        doubles[bin] += gradient;
        doubles[bin + 1] += hessian;
      }
    }
  }

  subtract(from: number, fromEnd: number, part: number): void {
    const { doubles } = this;
    for (let i = from >> 3, j = part >> 3; i < fromEnd >> 3; i++, j++) doubles[i] -= doubles[j];
  }

  partition(
    rows: number,
    rowsEnd: number,
    column: number,
    width: number,
    low: number,
    high: number,
    spare: number,
  ): number {
    const { bytes, words } = this;
    words[0] = low;
    words[1] = high;
    let left = rows >> 2;
    let right = spare >> 2;
    for (let i = left; i < rowsEnd >> 2; i++) {
      const row = words[i];
      const bin = bytes[column + row * width];
      const step = (words[bin >> 5] >>> bin) & 1;
      words[left] = row;
      words[right] = row;
      left += 1 - step;
      right += step;
    }
    words.copyWithin(left, spare >> 2, right);
    return left - (rows >> 2);
  }

  descend(
    nodes: number,
    roots: number,
    rootsStep: number,
    bins: number,
    binsStep: number,
    count: number,
    out: number,
  ): void {
    const { bytes, words } = this;
    for (let i = 0; i < count; i++, roots += rootsStep, bins += binsStep) {
      let node = (nodes >> 2) + 4 * words[roots >> 2];
      while ((words[node + 2] | words[node + 3]) !== 0) {
        const bin = bytes[bins + words[node]];
        node = (nodes >> 2) + 4 * (words[node + 1] + ((words[node + 2 + (bin >> 5)] >>> bin) & 1));
      }
      words[(out >> 2) + i] = words[node] >>> 16;
    }
  }
}
