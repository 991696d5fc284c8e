import { Heap } from "./heap.js";
import { triangleLength } from "./panels.js";

export type Kernel = "wasm" | "js";

/**
 * Engines allow few WebAssembly memories (Chromium about 120), so matrices of up to 512 features share one.
 * When it is full, all move out to plain arrays, and those still in use move back as they are needed. Nobody
 * has to dispose of a model, and the heap's pages take no memory until they are used.
 */
const SHARED_PANELS = 128;
const SHARED_ROOM = 4 * 1024 * 1024;

let shared: Heap | undefined;
let residents: Block[] = [];
let used = 0;

export function sharedHeap(): Heap {
  shared ??= new Heap(4 * SHARED_PANELS, SHARED_ROOM);
  return shared;
}

/** Which kernel does the arithmetic here: "wasm", or "js" where WebAssembly is unavailable. Results are the same. */
export function activeKernel(): Kernel {
  return sharedHeap().wasm ? "wasm" : "js";
}

/** Room for one matrix of up to `capacity` panels: D, then f = Uᵀx, then U. */
export class Block {
  /** Set whenever `at` is. */
  heap!: Heap;
  /** Where the block stands in its heap, or -1 while it is moved out. */
  at = -1;
  capacity = 0;
  private parked: Float64Array | undefined = undefined;

  private get length(): number {
    return 8 * this.capacity + triangleLength(this.capacity);
  }

  /** Moves the block into a heap. That can move others out, but leaves the heap's input and output alone. */
  enter(): void {
    const { length } = this;
    if (this.capacity > SHARED_PANELS) {
      this.heap = new Heap(4 * this.capacity, length);
      this.at = this.heap.start;
      return;
    }
    if (used + length > SHARED_ROOM) {
      // A block that has outgrown the shared heap may still be on its list.
      for (const resident of residents) if (resident.capacity <= SHARED_PANELS) resident.leave();
      residents = [];
      used = 0;
    }
    this.heap = sharedHeap();
    this.at = this.heap.start + used;
    used += length;
    residents.push(this);
    if (this.parked) this.heap.data.set(this.parked, this.at);
    else this.heap.data.fill(0, this.at, this.at + length);
  }

  /** Makes room for `panels` panels, keeping D and U. */
  enlarge(panels: number): void {
    const { capacity } = this;
    // The last block in the shared heap gives its room back, so that growing step by step leaves no trail.
    const last = capacity <= SHARED_PANELS && this.at >= 0 && residents.at(-1) === this;
    if (last) {
      used -= this.length;
      residents.pop();
    }
    if (capacity <= SHARED_PANELS) this.leave();
    const old = this.at < 0 ? this.parked : this.heap.data.subarray(this.at, this.at + this.length);
    this.parked = undefined;
    // Growing by a sixteenth keeps copying amortized, and wastes about an eighth of the memory at most.
    this.capacity = Math.max(panels, capacity + (capacity >> 4));
    this.enter();
    if (old === undefined) return;
    this.heap.data.set(old.subarray(0, 4 * capacity), this.at);
    this.heap.data.set(old.subarray(8 * capacity), this.at + 8 * this.capacity);
  }

  private leave(): void {
    if (this.at < 0) return;
    this.parked ??= new Float64Array(this.length);
    this.parked.set(this.heap.data.subarray(this.at, this.at + this.length));
    this.at = -1;
  }
}
