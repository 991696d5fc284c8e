import { compile } from "./compile.js";
import { descend, stepScaled, update } from "./newton.js";
import { engineExp, type Memory } from "./platform.js";
import { STRIDE } from "./scaled.js";
import { WASM_HEX } from "./wasm.generated.js";

export type Kernel = "wasm" | "js";

const DOUBLES_PER_PAGE = 8192;

const TWIN = { update, descend, stepScaled };

/** `null` once compiling has failed. It is lazy and synchronous, because top-level await would break `require`. */
let compiled: WebAssembly.Module | null | undefined;

function instantiate(length: number): [Float64Array, typeof TWIN] | undefined {
  if (compiled === null) return undefined;
  try {
    compiled ??= compile(WASM_HEX);
    const pages = Math.ceil(length / DOUBLES_PER_PAGE);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const { exports } = new WebAssembly.Instance(compiled, { env: { memory }, platform: { engineExp } });
    return [new Float64Array(memory.buffer), { ...exports } as unknown as typeof TWIN];
  } catch {
    // WebAssembly may be absent, forbidden by a Content Security Policy, or out of address space.
    compiled ??= null;
    return undefined;
  }
}

/** Memory, and the routines that work in it. It never grows, since that would detach `data`. */
export class Heap {
  readonly kernel: Kernel;
  readonly data: Float64Array;
  readonly routines: typeof TWIN;
  /** The routines' first argument: `data`, or in WebAssembly its address. */
  readonly memory: Memory;
  /** Where the vector that goes into a routine stands. Every matrix in the heap shares it. */
  readonly input: number = 8;
  /** Where the vector that comes out stands. */
  readonly output: number;
  /** Where the weights that `descend` moves stand. */
  readonly weights: number;
  /** Where a scaler's statistics stand, twice, and the rows that it is to scale. */
  readonly statistics: number;
  readonly rows: number;
  /** Where the room for matrices begins. */
  readonly start: number;
  private readonly views: Map<number, Float64Array> = new Map();

  /** A heap with `room` doubles for matrices of at most `size` features, a multiple of four. */
  constructor(size: number, room: number) {
    this.output = this.input + size;
    this.weights = this.output + size;
    this.statistics = this.weights + size;
    this.rows = this.statistics + 2 * STRIDE * size;
    this.start = this.rows + 8 * size;
    const wasm = instantiate(this.start + room);
    this.kernel = wasm ? "wasm" : "js";
    this.data = wasm ? wasm[0] : new Float64Array(this.start + room);
    this.routines = wasm ? wasm[1] : TWIN;
    this.memory = wasm ? (0 as unknown as Memory) : this.data;
  }

  /** A view of the first `count` weights. It is kept, since making one allocates. */
  leadingWeights(count: number): Float64Array {
    let view = this.views.get(count);
    if (view === undefined) {
      view = this.data.subarray(this.weights, this.weights + count);
      this.views.set(count, view);
    }
    return view;
  }
}
