import { MAX_MAGNITUDE } from "../core/check.js";
import { type Routines, SCALAR } from "./panels.js";

/** assembly/kernel.ts in JavaScript. Every sum keeps the vector code's order, so the bits are the same. */
export class Twin implements Routines {
  constructor(private readonly heap: Float64Array) {}

  measure(panels: number, d: number, f: number, u: number, x: number): void {
    const { heap } = this;
    let even = 0;
    let odd = 0;
    for (let rows = 4; rows <= 4 * panels; rows += 4) {
      for (let column = 0; column < 4; column++) heap[f + column] = this.dot(u + 2 * column, x, rows);
      even += heap[d] * heap[f] * heap[f] + heap[d + 2] * heap[f + 2] * heap[f + 2];
      odd += heap[d + 1] * heap[f + 1] * heap[f + 1] + heap[d + 3] * heap[f + 3] * heap[f + 3];
      u += 4 * rows;
      d += 4;
      f += 4;
    }
    heap[SCALAR] = even + odd;
  }

  absorb(panels: number, d: number, f: number, u: number, k: number): void {
    const { heap } = this;
    const h = heap[SCALAR];
    let a = 1;
    for (let rows = 4; rows <= 4 * panels; rows += 4) {
      for (let i = rows - 4; i < rows; i++) heap[k + i] = 0;
      for (let column = 0; column < 4; column++, d++, f++) {
        const hf = h * heap[f];
        const v = heap[d] * heap[f];
        const l = hf / a;
        const after = a + hf * v;
        heap[d] *= a / after;
        a = after;
        for (let i = k, at = u + 2 * column; i < k + rows; i += 2, at += 8) {
          const first = heap[at];
          const second = heap[at + 1];
          heap[at] = first - l * heap[i];
          heap[at + 1] = second - l * heap[i + 1];
          heap[i] += first * v;
          heap[i + 1] += second * v;
        }
      }
      u += 4 * rows;
    }
    heap[SCALAR] = a;
  }

  update(panels: number, d: number, f: number, u: number, x: number, k: number): void {
    const h = this.heap[SCALAR];
    this.measure(panels, d, f, u, x);
    this.heap[SCALAR] = h;
    this.absorb(panels, d, f, u, k);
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

  private dot(at: number, x: number, rows: number): number {
    const { heap } = this;
    let even = 0;
    let odd = 0;
    for (let i = x; i < x + rows; i += 4, at += 16) {
      even += heap[at] * heap[i] + heap[at + 8] * heap[i + 2];
      odd += heap[at + 1] * heap[i + 1] + heap[at + 9] * heap[i + 3];
    }
    return even + odd;
  }
}
