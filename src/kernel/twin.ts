import { MAX_MAGNITUDE } from "../core/check.js";
import { absorb, measure } from "./platform.js";

/** Where a heap keeps the one fraction that goes into or comes out of a routine. */
export const SCALAR = 0;

/** The routines of assembly/kernel.ts, which documents them, in JavaScript and with the same bits. */
export class Twin {
  constructor(private readonly heap: Float64Array) {}

  update(panels: number, d: number, f: number, u: number, x: number, k: number): void {
    const { heap } = this;
    if (x) measure(heap, panels, d, f, u, x);
    if (k) heap[SCALAR] = absorb(heap, panels, d, f, u, k, heap[SCALAR]);
  }

  descend(panels: number, d: number, f: number, u: number, x: number, k: number, w: number): 0 | 1 {
    const { heap } = this;
    const size = 4 * panels;
    for (let i = 0; i < size; i++) if (!(Math.abs(heap[x + i]) + Math.abs(heap[w + i]) <= MAX_MAGNITUDE)) return 0;
    const rate = heap[SCALAR];
    heap[SCALAR] = 1;
    this.update(panels, d, f, u, x, k);
    const scale = rate / heap[SCALAR];
    for (let i = 0; i < size; i++) heap[w + i] -= scale * heap[k + i];
    return 1;
  }
}

export type Routines = Pick<Twin, keyof Twin>;
