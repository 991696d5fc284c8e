import { compile, DOUBLES_PER_PAGE } from "./compile.js";
import { descend, update } from "./newton.js";
import type { Memory } from "./platform.js";
import { WASM_HEX } from "./wasm.generated.js";

const TWIN = { update, descend };

/** `null` once compiling has failed. It is lazy and synchronous, because top-level await would break `require`. */
let compiled: WebAssembly.Module | null | undefined;

function instantiate(length: number): [WebAssembly.Memory, typeof TWIN] | undefined {
  if (compiled === null) return undefined;
  try {
    compiled ??= compile(WASM_HEX);
    const pages = Math.ceil(length / DOUBLES_PER_PAGE);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
    return [memory, { ...exports } as unknown as typeof TWIN];
  } catch {
    // WebAssembly may be absent, forbidden by a Content Security Policy, or out of address space.
    compiled ??= null;
    return undefined;
  }
}

/** Memory, and the routines that work in it. It never grows, since that would detach `data`. */
export class Heap {
  /** @internal The memory behind `data`, if the routines are WebAssembly. */
  readonly wasm: WebAssembly.Memory | undefined;
  readonly data: Float64Array;
  readonly routines: typeof TWIN;
  /** The routines' first argument: `data`, or in WebAssembly its address. */
  readonly memory: Memory;
  /** Where the vector that goes into a routine stands. Every matrix in the heap shares it. */
  readonly input: number = 16;
  /** Where the vector that comes out stands. */
  readonly output: number;
  /** Where the weights that `descend` moves stand. */
  readonly weights: number;
  /** Where the room begins that a scaler's kernel lays out for itself. */
  readonly spare: number;
  /** Where the room for matrices begins. */
  readonly start: number;
  private readonly views: Map<number, Float64Array> = new Map();

  /** A heap with `room` doubles for matrices of at most `size` features, a multiple of four. */
  constructor(size: number, room: number) {
    this.output = this.input + size;
    this.weights = this.output + size;
    this.spare = this.weights + size;
    this.start = this.spare + 18 * size;
    const wasm = instantiate(this.start + room);
    this.wasm = wasm?.[0];
    this.data = wasm ? new Float64Array(wasm[0].buffer) : new Float64Array(this.start + room);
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
