/** A running 64-bit hash of records. It notices another or an edited input, and is no defence against forgery. */
export class Digest {
  private low = 0x811c9dc5 | 0;
  private high = 0x9e3779b9 | 0;

  add(text: string, start: number, end: number): void {
    let { low, high } = this;
    for (let at = start; at < end; at++) {
      const code = text.charCodeAt(at);
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul(high ^ (high >>> 15) ^ code, 0x2c1b3c6d);
    }
    this.low = low;
    this.high = high;
  }

  toString(): string {
    return [this.high, this.low].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
  }
}
