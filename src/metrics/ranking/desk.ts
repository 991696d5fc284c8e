import { compile } from "../../kernel/compile.js";
import type { Memory } from "../../kernel/platform.js";
import { GUIDE_LENGTH } from "./guide.js";
import { MOST_POINTS, STRIDE } from "./points.js";
import { CURVE_STRIDE } from "./precision.js";
import * as twin from "./routines.js";
import { sortingRoom } from "./sort.js";
import { WASM_HEX } from "./wasm.generated.js";

const DOUBLES_PER_PAGE = 8192;

/**
 * Where a metric's points are ranked and merged. That happens only a few times in a stream, which is too seldom for
 * JavaScript to be compiled well. All metrics share one desk, so what is on it lasts until the next `deskWith`.
 */
export class Desk {
  readonly data: Float64Array;
  readonly routines: typeof twin = twin;
  /** The routines' first argument: `data`, or in WebAssembly its address. */
  readonly memory: Memory;
  /** Where the points on it end. */
  end = 0;

  constructor(readonly capacity: number) {
    const length = STRIDE * capacity + Math.max(sortingRoom(capacity), CURVE_STRIDE * capacity + GUIDE_LENGTH);
    try {
      const memory = new WebAssembly.Memory({ initial: Math.ceil(length / DOUBLES_PER_PAGE) });
      const { exports } = new WebAssembly.Instance(compile(WASM_HEX), { env: { memory } });
      this.routines = exports as unknown as typeof twin;
      this.data = new Float64Array(memory.buffer);
      this.memory = 0 as unknown as Memory;
    } catch {
      this.data = this.memory = new Float64Array(length);
    }
  }
}

let shared: Desk | undefined;

/** The desk, with a copy of these points at its start. */
export function deskWith(points: Float64Array): Desk {
  const count = points.length / STRIDE;
  if (shared === undefined || shared.capacity < count) shared = new Desk(Math.max(MOST_POINTS, 2 * count));
  shared.data.set(points);
  shared.end = points.length;
  return shared;
}

/** The same in rising order of score, with equal scores as one point. */
export function ranked(points: Float64Array): Desk {
  const desk = deskWith(points);
  desk.end = desk.routines.sort(desk.memory, desk.end);
  return desk;
}
