import type { Part } from "./memory.js";

/** The latest values of a series, by the number of their step. */
export class History implements Part {
  private readonly values: Float64Array;

  constructor(readonly capacity: number) {
    this.values = new Float64Array(capacity);
  }

  learned(): readonly string[] {
    return ["values"];
  }

  /** Steps before the first repeat it. */
  at(step: number): number {
    return this.values[step > 0 ? step % this.capacity : 0];
  }

  set(step: number, value: number): void {
    this.values[step % this.capacity] = value;
  }

  sum(first: number, last: number): number {
    let sum = 0;
    for (let step = first; step <= last; step++) sum += this.at(step);
    return sum;
  }
}
