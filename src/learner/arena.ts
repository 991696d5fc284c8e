import { EMPTY } from "../core/arrays.js";
import { preload } from "../core/preload.js";
import { compile } from "../kernel/compile.js";
import { FAMILY } from "../step/layout.js";
import * as twin from "../step/step.js";
import { WASM_HEX } from "../step/wasm.generated.js";

/** The entry points of step.ts in WebAssembly, where a `Memory` is the address of the double before its first. */
interface Compiled {
  read(m: number, rows: number, at: number): void;
  conclude(m: number): void;
  learn(m: number): void;
  stepBlock(m: number, rows: number, at: number, stride: number, count: number, out: number): number;
}

const PAGE = 65_536;
// The memory, in doubles: a page for the kernel's own data, the rows on their way in, and then the arenas.
const ROWS_AT = PAGE / 8;
const ROWS_ADDRESS = 8 * (ROWS_AT - 1);
const ROWS_LENGTH = 16_384;
const START = ROWS_AT + ROWS_LENGTH;
const FIRST_ROOM = 4 * 1024 * 1024;
/** An arena longer than this keeps no second array while it is in the memory. */
const SMALL = 65_536;
/** Of an arena up to this length, a row reads nearly all. */
const PRELOADED = 2048;

/**
 * Engines allow few WebAssembly memories (Chromium about 120), so all arenas share one. When it is full, they all move
 * out to plain arrays, and those still in use move back as they are needed. If those fill most of it again, it doubles.
 * Nobody has to dispose of a model, and the memory's pages count only once they are used.
 */
class Heap {
  rows: Float64Array = EMPTY;
  /** All of the memory. */
  all: Float64Array = EMPTY;
  /** The address of the arena last preloaded. */
  preloaded = 0;
  private readonly memory: WebAssembly.Memory | undefined;
  /** By family. Null where WebAssembly is absent or forbidden. */
  private readonly kernels: (Compiled | null)[] = [];
  private residents: Arena[] = [];
  private used = START;
  /** The room taken by residents that had been moved out before. */
  private returned = 0;

  constructor() {
    try {
      this.memory = new WebAssembly.Memory({ initial: (8 * (START + FIRST_ROOM)) / PAGE });
      this.view(this.memory);
    } catch {
      this.rows = new Float64Array(ROWS_LENGTH);
    }
  }

  kernelOf(family: number): Compiled | null {
    if (this.kernels[family] !== undefined) return this.kernels[family];
    try {
      const imports = { env: { memory: this.memory as WebAssembly.Memory } };
      const { exports } = new WebAssembly.Instance(compile(WASM_HEX[family]), imports);
      const { read, conclude, learn, stepBlock } = exports as unknown as Compiled;
      this.kernels[family] = { read, conclude, learn, stepBlock };
    } catch {
      this.kernels[family] = null;
    }
    return this.kernels[family];
  }

  /** Room for an arena, if the memory can have it. That may move all others out. */
  admit(arena: Arena, length: number, returns: boolean): Float64Array | undefined {
    const { memory } = this;
    if (memory === undefined) return undefined;
    if (8 * (this.used + length) > memory.buffer.byteLength) {
      for (const resident of this.residents) resident.leave();
      if (2 * this.returned > this.used) this.reserve(memory, 2 * this.used);
      this.residents = [];
      this.used = START;
      this.returned = 0;
      // A few large models that take turns should not drive each other out.
      if (!this.reserve(memory, START + 3 * length) && !this.reserve(memory, START + length)) return undefined;
    }
    this.residents.push(arena);
    this.used += length;
    if (returns) this.returned += length;
    return new Float64Array(memory.buffer, 8 * (this.used - length), length);
  }

  /** The last arena gives its room back, so that growing step by step leaves no trail. */
  release(arena: Arena, length: number): void {
    if (this.residents.at(-1) !== arena) return;
    this.residents.pop();
    this.used -= length;
  }

  private reserve(memory: WebAssembly.Memory, length: number): boolean {
    const pages = Math.ceil((8 * length - memory.buffer.byteLength) / PAGE);
    // Addresses cross into the kernel as signed integers.
    if (pages <= 0 || 8 * length >= 2 ** 31) return pages <= 0;
    try {
      memory.grow(pages);
    } catch {
      return false;
    }
    this.view(memory);
    return true;
  }

  private view({ buffer }: WebAssembly.Memory): void {
    this.all = new Float64Array(buffer);
    this.rows = this.all.subarray(ROWS_AT, START);
  }
}

let heap: Heap | undefined;

/** All the numbers of one learner, in one array that the kernel can step. */
export class Arena {
  /** The array as a `Memory` of the kernel's, or 0 while it is outside. */
  private address = 0;
  /** How much of it to `preload`. */
  private hotLength = 0;
  private kernel: Compiled | null = null;
  private hasLeft = false;
  private outside: Float64Array | undefined = undefined;

  /** `m` is replaced whenever another arena is opened, so keep no reference to it across that. */
  constructor(public m: Float64Array) {}

  /** Makes the arena ready to be stepped, and returns the array in which to put its rows. */
  open(): Float64Array {
    heap ??= new Heap();
    if (this.address > 0) return heap.rows;
    this.kernel = heap.kernelOf(this.m[FAMILY] | 0);
    const room = this.kernel === null ? undefined : heap.admit(this, this.m.length, this.hasLeft);
    if (room !== undefined) {
      room.set(this.m);
      this.outside = room.length > SMALL ? undefined : this.m;
      this.m = room;
      this.address = room.byteOffset - 8;
      this.hotLength = room.length <= PRELOADED ? room.length : 0;
    }
    return heap.rows;
  }

  /** Whether it is in the memory, where another arena has been preloaded since it was. */
  get isCold(): boolean {
    return this.address > 0 && this.address !== (heap as Heap).preloaded;
  }

  /** Reads a cold arena by its address, which is known without waiting for `m`. */
  preload(): void {
    (heap as Heap).preloaded = this.address;
    preload((heap as Heap).all, this.hotLength, (this.address >> 3) + 1);
  }

  leave(): void {
    if (this.address === 0) return;
    const outside = this.outside ?? new Float64Array(this.m.length);
    outside.set(this.m);
    this.m = outside;
    this.hasLeft = true;
    this.address = 0;
  }

  /** Takes on another array, as when the learner has grown. */
  replace(m: Float64Array): void {
    if (this.address > 0) heap?.release(this, this.m.length);
    this.address = 0;
    this.outside = undefined;
    this.hasLeft = false;
    this.m = m;
  }

  read(): void {
    if (this.address > 0) this.kernel?.read(this.address, ROWS_ADDRESS, 0);
    else twin.read(this.m, (heap as Heap).rows, 0);
  }

  conclude(): void {
    if (this.address > 0) this.kernel?.conclude(this.address);
    else twin.conclude(this.m);
  }

  learn(): void {
    if (this.address > 0) this.kernel?.learn(this.address);
    else twin.learn(this.m);
  }

  stepBlock(at: number, stride: number, count: number, out: number): number {
    if (this.address > 0)
      return (this.kernel as Compiled).stepBlock(this.address, ROWS_ADDRESS, at, stride, count, out);
    return twin.stepBlock(this.m, (heap as Heap).rows, at, stride, count, out);
  }
}
