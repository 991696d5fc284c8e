/** The place in the shared heap where one model at a time keeps its weights and its scaler's statistics. */
import { sharedHeap } from "../../kernel/block.js";
import { compile } from "../../kernel/compile.js";
import type { FactoredInverse } from "../../kernel/factored-inverse.js";
import type { Heap } from "../../kernel/heap.js";
import { engineExp, type Memory } from "../../kernel/platform.js";
import { STRIDE } from "../../kernel/scaled-layout.js";
import { stepRows } from "../../kernel/scaled-rows.js";
import { WASM_HEX } from "../../kernel/scaled-wasm.generated.js";

interface Model {
  weights: Float64Array;
}

interface Scaler {
  statistics: Float64Array;
}

/** The weights, and two copies of the statistics, for one count of features. */
type Views = readonly [weights: Float64Array, first: Float64Array, second: Float64Array];

/** An array of just this length. */
function exact(array: Float64Array, length: number): Float64Array {
  return array.length === length ? array : array.slice(0, length);
}

/**
 * Copying the arrays in and out would cost a row as much as its step. So while a model lodges here, its arrays are
 * views of the heap, which all other code uses as it would any array. They are copied out when another model comes.
 */
export class Lodging {
  readonly heap: Heap = sharedHeap();
  /** Where the rows of a block stand. */
  readonly rows: number;
  private readonly starts: readonly number[];
  private readonly stepRows: typeof stepRows;
  private readonly viewsBySize: Views[] = [];
  private views: Views;
  private model: Model;
  private scaler: Scaler;
  /** The arrays that they came with. */
  private weights: Float64Array;
  private statistics: Float64Array;

  constructor() {
    const { spare, input, output, wasm } = this.heap;
    const most = output - input;
    const record = STRIDE * (most + 1);
    this.starts = [spare, spare + most, spare + most + record];
    this.rows = spare + most + 2 * record;
    const exports =
      wasm && new WebAssembly.Instance(compile(WASM_HEX), { env: { memory: wasm }, platform: { engineExp } }).exports;
    this.stepRows = (exports?.stepRows as typeof stepRows | undefined) ?? stepRows;
    this.views = this.viewsOf(0);
    this.weights = this.statistics = new Float64Array(0);
    this.model = { weights: this.weights };
    this.scaler = { statistics: this.statistics };
  }

  /** Steps up to `count` of the rows, and tells how many it did. */
  step(model: Model, scaler: Scaler, inverse: FactoredInverse, count: number): number {
    const { size, diagonal: d, measured: f, triangle: u } = inverse;
    if (model.weights !== this.views[0] || !this.holds(scaler)) this.admit(model, scaler, size);
    const { views, heap } = this;
    const from = scaler.statistics === views[1] ? 1 : 2;
    const { memory, input, output } = heap;
    const weights = this.pointer(0);
    const statistics = this.pointer(from);
    const staged = this.pointer(3 - from);
    const { rows, starts } = this;
    const done = this.stepRows(
      memory,
      size,
      d,
      f,
      u,
      input,
      output,
      starts[0],
      weights,
      statistics,
      staged,
      rows,
      count,
    );
    if (done & 1) scaler.statistics = views[3 - from];
    return done;
  }

  /** One of the views as the routine takes it: in WebAssembly, by its address. */
  private pointer(index: number): Memory {
    return this.heap.wasm ? ((8 * this.starts[index]) as unknown as Memory) : this.views[index];
  }

  private holds({ statistics }: Scaler): boolean {
    return statistics === this.views[1] || statistics === this.views[2];
  }

  private admit(model: Model, scaler: Scaler, size: number): void {
    // An array that has grown meanwhile has left by itself.
    if (this.model.weights === this.views[0]) {
      this.weights.set(this.views[0]);
      this.model.weights = this.weights;
    }
    if (this.holds(this.scaler)) {
      this.statistics.set(this.scaler.statistics);
      this.scaler.statistics = this.statistics;
    }
    const views = this.viewsOf(size);
    this.weights = exact(model.weights, size);
    this.statistics = exact(scaler.statistics, views[1].length);
    views[0].set(this.weights);
    views[1].set(this.statistics);
    model.weights = views[0];
    scaler.statistics = views[1];
    this.views = views;
    this.model = model;
    this.scaler = scaler;
  }

  private viewsOf(size: number): Views {
    const view = (index: number, length: number): Float64Array =>
      this.heap.data.subarray(this.starts[index], this.starts[index] + length);
    this.viewsBySize[size] ??= [view(0, size), view(1, STRIDE * (size + 1)), view(2, STRIDE * (size + 1))];
    return this.viewsBySize[size];
  }
}
