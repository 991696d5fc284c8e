import { compile } from "./compile.js";
import { TreeTwin } from "./tree-twin.js";
import { WASM_HEX } from "./tree-wasm.generated.js";

/**
 * A node is four 32-bit words: its field, its left child, and a mask of the 64 bins that go to the right child, which
 * is the next node. A leaf has its number in the first word's high half, is its own child, and has an empty mask.
 */
export const NODE = 4;
export const MAX_BINS = 64;
/** The most fields of a row, and the most trees of a forest. */
export const MAX_WIDTH = 1024;
export const MAX_TREES = 1024;

/** Trees whose nodes no longer change, so that the kernel may keep a copy. */
export class FlatTrees {
  /** Where the copy stands, and in which filling of the memory. Only the kernel uses these. */
  at = 0;
  filling = -1;

  constructor(
    readonly nodes: Int32Array,
    readonly roots: Int32Array,
  ) {}
}

// The memory, in bytes: a row's bins and leaves, copies of the forests in use, and then the tree that is being grown.
const ROW = 16;
const ROW_LEAVES = ROW + MAX_WIDTH;
const FORESTS = ROW_LEAVES + 4 * MAX_TREES + 16;
const GROWING = 8 * 1024 * 1024;
const PAGE = 65_536;
/** The routine for walks takes four at a time, so up to three rows or roots past the last. */
const OVERRUN = 3;

const aligned = (bytes: number): number => (bytes + 15) & ~15;

/** Counted over all kernels, so that none takes another's copy for its own. */
let fillings = 0;

function instantiate(): { memory: WebAssembly.Memory; routines: TreeTwin } | undefined {
  try {
    const module = compile(WASM_HEX);
    const memory = new WebAssembly.Memory({ initial: GROWING / PAGE });
    const { exports } = new WebAssembly.Instance(module, { env: { memory } });
    return { memory, routines: { ...exports } as unknown as TreeTwin };
  } catch {
    // WebAssembly may be absent, forbidden by a Content Security Policy, or out of address space.
    return undefined;
  }
}

/**
 * Histograms and walks for every tree of every model, in one memory, since engines allow few. It holds only copies,
 * so nothing needs disposing of. An array that it returns is good until the next call.
 */
export class TreeKernel {
  readonly kind: "wasm" | "js";
  private readonly memory: WebAssembly.Memory | undefined;
  private routines!: TreeTwin;
  private bytes!: Uint8Array;
  private words!: Int32Array;
  private doubles!: Float64Array;
  private rowLeaves!: Int32Array;
  private filling = fillings++;
  private used = FORESTS;
  private size = 0;
  private width = 0;
  private bins = 0;
  private readonly at = { pairs: 0, rows: 0, spare: 0, chosen: 0, chosenEnd: 0, histograms: 0, nodes: 0 };

  constructor(wanted: "wasm" | "js") {
    const wasm = wanted === "wasm" ? instantiate() : undefined;
    this.kind = wasm ? "wasm" : "js";
    this.memory = wasm?.memory;
    if (wasm) this.routines = wasm.routines;
    this.view(wasm ? wasm.memory.buffer : new ArrayBuffer(GROWING));
  }

  /** The leaf that a row of `width` bins reaches in each tree. */
  walk(trees: FlatTrees, row: Uint8Array, width: number): Int32Array {
    if (trees.filling !== this.filling) this.admit(trees);
    const { bytes } = this;
    for (let field = 0; field < width; field++) bytes[ROW + field] = row[field];
    this.routines.descend(trees.at, trees.at + trees.nodes.byteLength, 4, ROW, 0, trees.roots.length, ROW_LEAVES);
    return this.rowLeaves;
  }

  /**
   * Begins a tree of up to `leaves` leaves, each with a histogram. `table` has `width` bins for each row, and `pairs` its
   * gradient and Hessian. `chosen` pairs each field to be searched with its first place among a histogram's `bins`.
   */
  open(
    { table, width, pairs, rows }: { table: Uint8Array; width: number; pairs: Float64Array; rows: Int32Array },
    chosen: Int32Array,
    bins: number,
    leaves: number,
  ): Float64Array {
    const { at } = this;
    this.size = pairs.length / 2;
    this.width = width;
    this.bins = bins;
    at.pairs = GROWING + aligned(table.length + OVERRUN * width);
    at.rows = at.pairs + pairs.byteLength;
    at.spare = at.rows + aligned(rows.byteLength);
    at.chosen = at.spare + aligned(4 * (this.size + OVERRUN + 1));
    at.chosenEnd = at.chosen + chosen.byteLength;
    at.histograms = aligned(at.chosenEnd);
    at.nodes = at.histograms + 16 * bins * leaves;
    this.reserve(at.nodes + 4 * NODE * 2 * leaves);
    this.bytes.set(table, GROWING);
    this.doubles.set(pairs, at.pairs >> 3);
    this.words.set(rows, at.rows >> 2);
    this.words.set(chosen, at.chosen >> 2);
    return this.doubles.subarray(at.histograms >> 3, at.nodes >> 3);
  }

  /** Makes histogram `slot` that of the listed rows from `begin` to `end`. */
  histogram(slot: number, begin: number, end: number): void {
    const { pairs, rows, chosen, chosenEnd, histograms } = this.at;
    const out = histograms + 16 * this.bins * slot;
    this.doubles.fill(0, out >> 3, (out >> 3) + 2 * this.bins);
    this.routines.histogram(rows + 4 * begin, rows + 4 * end, GROWING, this.width, pairs, chosen, chosenEnd, out);
  }

  /** Takes histogram `part` off histogram `slot`. */
  subtract(slot: number, part: number): void {
    const { histograms } = this.at;
    const length = 16 * this.bins;
    this.routines.subtract(histograms + length * slot, histograms + length * (slot + 1), histograms + length * part);
  }

  /** Reorders the listed rows from `begin` to `end`, and returns where those start whose bin is in the mask. */
  partition(begin: number, end: number, field: number, low: number, high: number): number {
    const { rows, spare } = this.at;
    return (
      begin + this.routines.partition(rows + 4 * begin, rows + 4 * end, GROWING + field, this.width, low, high, spare)
    );
  }

  /** The leaf that each row of the table, listed or not, reaches in one tree. */
  route(nodes: Int32Array): Int32Array {
    const { at, size } = this;
    this.words.set(nodes, at.nodes >> 2);
    this.words[0] = 0;
    this.routines.descend(at.nodes, 0, 0, GROWING, this.width, size, at.spare);
    return this.words.subarray(at.spare >> 2, (at.spare >> 2) + size);
  }

  /** When the room for forests is full, all are forgotten, and those still in use are copied again. */
  private admit(trees: FlatTrees): void {
    const { nodes, roots } = trees;
    const length = aligned(nodes.byteLength + roots.byteLength + 4 * OVERRUN);
    if (this.used + length > GROWING) {
      this.filling = fillings++;
      this.used = FORESTS;
    }
    trees.at = this.used;
    trees.filling = this.filling;
    this.used += length;
    this.words.fill(0, (trees.at >> 2) + nodes.length, this.used >> 2);
    this.words.set(nodes, trees.at >> 2);
    this.words.set(roots, (trees.at >> 2) + nodes.length);
  }

  private reserve(length: number): void {
    const lacking = length - this.bytes.length;
    if (lacking <= 0) return;
    // Each growth may cost a collection of garbage, so it takes a megabyte or more.
    const pages = Math.ceil(lacking / PAGE) + 16;
    this.memory?.grow(pages);
    this.view(this.memory?.buffer ?? new ArrayBuffer(this.bytes.length + pages * PAGE));
    this.filling = fillings++;
    this.used = FORESTS;
  }

  private view(buffer: ArrayBuffer): void {
    this.bytes = new Uint8Array(buffer);
    this.words = new Int32Array(buffer);
    this.doubles = new Float64Array(buffer);
    this.rowLeaves = new Int32Array(buffer, ROW_LEAVES, MAX_TREES);
    if (this.memory === undefined) this.routines = new TreeTwin(buffer);
  }
}

let shared: TreeKernel | undefined;

export function treeKernel(): TreeKernel {
  shared ??= new TreeKernel("wasm");
  return shared;
}

/** The switch between the kernel and its twin, for tests and benchmarks. It returns the one that is now in use. */
export function useTreeKernel(kind: "wasm" | "js"): "wasm" | "js" {
  shared = new TreeKernel(kind);
  return shared.kind;
}
