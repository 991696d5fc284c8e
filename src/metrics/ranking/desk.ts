import { compile, DOUBLES_PER_PAGE } from "../../kernel/compile.js";
import type { Memory } from "../../kernel/platform.js";
import { OUTCOMES } from "../outcomes.js";
import { pointsStart } from "./cells.js";
import { MOST_POINTS, STRIDE } from "./points.js";
import * as twin from "./routines.js";
import { WASM_HEX } from "./wasm.generated.js";

/** One for each of a table's two ranking metrics. */
export const SEATS = 2;
/** Enough for any metric's array. */
const SEAT_LENGTH = pointsStart(MOST_POINTS) + STRIDE * MOST_POINTS;

// In doubles: points with room to sort them and for their curve, the rows on their way in, and the seats.
const ROWS_AT = 8 * MOST_POINTS;
const SEATS_AT = ROWS_AT + 3 * OUTCOMES;
const LENGTH = SEATS_AT + SEATS * SEAT_LENGTH;

/** The memory that the ranking metrics' kernel works in. All metrics share it, and its pages count only once they are used. */
export class Desk {
  readonly routines: typeof twin = twin;
  /** Its start holds the points that were last `ranked`, up to `end`. */
  readonly data: Float64Array;
  end = 0;
  readonly rows: Float64Array;
  readonly seats: readonly Float64Array[];
  private readonly isCompiled: boolean = false;

  constructor() {
    try {
      const memory = new WebAssembly.Memory({ initial: Math.ceil(LENGTH / DOUBLES_PER_PAGE) });
      const { exports } = new WebAssembly.Instance(compile(WASM_HEX), { env: { memory } });
      this.routines = exports as unknown as typeof twin;
      this.data = new Float64Array(memory.buffer);
      this.isCompiled = true;
    } catch {
      this.data = new Float64Array(LENGTH);
    }
    this.rows = this.data.subarray(ROWS_AT, SEATS_AT);
    this.seats = Array.from({ length: SEATS }, (_, seat) =>
      this.data.subarray(SEATS_AT + seat * SEAT_LENGTH, SEATS_AT + (seat + 1) * SEAT_LENGTH),
    );
  }

  /** `data` as the routines take it. */
  get memory(): Memory {
    return this.pointer(this.data);
  }

  /** A part of `data` as the routines take it: in WebAssembly, by its address. */
  pointer(part: Float64Array): Memory {
    return this.isCompiled ? (part.byteOffset as unknown as Memory) : part;
  }
}

let shared: Desk | undefined;

export function sharedDesk(): Desk {
  shared ??= new Desk();
  return shared;
}

/** The desk with these points in rising order of score, and equal scores as one point. The next call overwrites them. */
export function ranked(points: Float64Array): Desk {
  const desk = sharedDesk();
  desk.data.set(points);
  desk.end = desk.routines.sort(desk.memory, points.length);
  return desk;
}
