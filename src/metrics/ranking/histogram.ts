import { EMPTY } from "../../core/arrays.js";
import type { Outcomes } from "../outcomes.js";
import { addPoint, addRow, CELLS, drawCells, END, LIMIT, pointsStart, ROOM, START } from "./cells.js";
import { type Desk, ranked, SEATS, sharedDesk } from "./desk.js";
import { MOST_POINTS, STRIDE } from "./points.js";

/** Merges neighbours among the ranked points on the desk. Returns where those end that are left, and their room follows. */
type Merge = (desk: Desk) => number;

/** The points and their room are full at this length. The last point may reach past it. */
export const FULL: number = STRIDE * MOST_POINTS;

/** Fewer rows are not worth a seat, nor reading all the cells. */
const SHORTEST_BLOCK = 256;

/** By seat of the desk, whose array it is, and the seat that was taken longest ago. */
const seated: Histogram[] = [];
let oldest = 0;

/** Owns an array of cells.ts, and merges its points when they are full. To take rows by the block, it moves to the desk. */
export class Histogram {
  private m: Float64Array = EMPTY;

  constructor(private readonly merge: Merge) {
    this.fill(EMPTY, EMPTY);
  }

  get points(): Float64Array {
    return this.m.subarray(this.m[START], this.m[END]);
  }

  get room(): Float64Array {
    return this.m.subarray(ROOM, ROOM + 2 * this.m[CELLS]);
  }

  private get isSeated(): boolean {
    return seated.includes(this);
  }

  /** Where the points are full. */
  private get full(): number {
    return this.m[START] + FULL - 2 * this.m[CELLS];
  }

  /** Replaces all that it holds. The first points are cells, one for each two numbers of `room`. */
  fill(points: Float64Array, room: Float64Array): void {
    const cells = room.length / 2;
    const start = pointsStart(cells);
    const end = start + points.length;
    if (this.m.length < end) this.m = new Float64Array(end);
    const { m } = this;
    [m[CELLS], m[START], m[END]] = [cells, start, end];
    m.set(room, ROOM);
    m.set(points, start);
    this.setLimit();
    if (cells === 0) return;
    if (this.isSeated) sharedDesk().routines.drawCells(sharedDesk().pointer(m));
    else drawCells(m);
  }

  /** `side` is 1 for a positive row, and else 0. */
  add(score: number, side: number, weight: number): void {
    if (!addRow(this.m, score, side, weight)) this.addPastLimit(score, side, weight);
  }

  addAll({ count, probabilities, cells }: Outcomes): void {
    if (count < SHORTEST_BLOCK) {
      for (let row = 0; row < count; row++) this.add(probabilities[row], cells[row] >> 1, 1);
      return;
    }
    const desk = sharedDesk();
    const { routines, rows } = desk;
    if (!this.isSeated) this.takeSeat(desk);
    rows.set(probabilities.subarray(0, count));
    rows.set(cells.subarray(0, count), count);
    for (let row = 0; row < count; row++) {
      row = routines.addRows(desk.pointer(this.m), desk.pointer(rows), row, count);
      if (row < count) this.addPastLimit(probabilities[row], cells[row] >> 1, 1);
    }
  }

  private addPastLimit(score: number, side: number, weight: number): void {
    if (this.m[END] >= this.full) {
      const desk = ranked(this.points);
      const end = this.merge(desk);
      this.fill(desk.data.subarray(0, end), desk.data.subarray(end, end + (2 * end) / STRIDE));
    }
    const end = this.m[END];
    if (end >= this.m[LIMIT]) this.move(new Float64Array(Math.min(2 * end - this.m[START], this.full) + STRIDE));
    addPoint(this.m, score, side, weight);
  }

  private takeSeat({ seats }: Desk): void {
    const other: Histogram | undefined = seated[oldest];
    other?.move(new Float64Array(other.m[END]));
    seated[oldest] = this;
    this.move(seats[oldest]);
    oldest = (oldest + 1) % SEATS;
  }

  private move(to: Float64Array): void {
    to.set(this.m.subarray(0, this.m[END]));
    this.m = to;
    this.setLimit();
  }

  private setLimit(): void {
    this.m[LIMIT] = Math.min(this.m.length - STRIDE + 1, this.full);
  }
}
