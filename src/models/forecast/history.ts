import { type Fields, numbers, type Stored } from "../../core/fields.js";
import { between } from "./ranges.js";

/** The latest values of a series, by the number of their step. */
export class History implements Stored {
  values: Float64Array;

  constructor(readonly capacity: number) {
    this.values = new Float64Array(capacity);
  }

  fields(): Fields<History> {
    return { values: numbers() };
  }

  /** Steps before the first repeat it. */
  at(step: number): number {
    return this.values[step > 0 ? step % this.capacity : 0];
  }

  set(step: number, value: number): void {
    this.values[step % this.capacity] = value;
  }

  add(amount: number): void {
    for (let i = 0; i < this.capacity; i++) this.values[i] += amount;
  }

  stretch(pivot: number, factor: number): void {
    for (let i = 0; i < this.capacity; i++) this.values[i] = between(pivot, this.values[i], factor);
  }

  sum(first: number, last: number): number {
    let sum = 0;
    for (let step = first; step <= last; step++) sum += this.at(step);
    return sum;
  }
}
