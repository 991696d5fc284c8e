import { COUNT } from "../core/check.js";
import { Slots } from "../core/slots.js";
import type { Snapshot, State } from "../core/state.js";
import type { Cells } from "../features/cells.js";
import { packColumn, unpackColumn } from "./packing.js";

/** The most fields that trees look at. */
export const MAX_FIELDS = 256;
/** When the fields run out, one that fewer than this share of the rows hold makes way. */
const RARE = 0.01;
const FIRST_ROOM = 8;

/** What is known of a row beside its cells. */
export interface Outcome {
  /** The target, or the index of the class. */
  readonly target: number;
  readonly weight: number;
  /** The scores that the trees are to improve on, from before the label was known. */
  readonly steady: Float64Array;
  /** How many scores there are. */
  readonly count: number;
}

/** The rows that forests are grown from, by column, in a ring that grows as they come. */
export class Window {
  size = 0;
  fields: Slots = new Slots();
  columns: Float64Array[] = [];
  targets: Float64Array = new Float64Array(0);
  weights: Float64Array = new Float64Array(0);
  /** A column for each score. */
  starts: Float64Array[] = [];
  /** Where the oldest row stands. */
  oldest = 0;
  /** How many cells of each column are not missing. */
  private present: number[] = [];

  constructor(readonly limit: number) {}

  get isFull(): boolean {
    return this.size === this.limit;
  }

  /** Adds a row, in place of the oldest if the window is full. */
  push(cells: Cells, outcome: Outcome): void {
    if (this.isFull) {
      this.replace(this.oldest, cells, outcome);
      this.oldest = (this.oldest + 1) % this.size;
      return;
    }
    if (this.size === this.targets.length) this.rearrange(this.size, Math.max(FIRST_ROOM, 2 * this.size));
    this.replace(this.size++, cells, outcome);
  }

  replace(row: number, { layout, values, members }: Cells, { target, weight, steady }: Outcome): void {
    const { columns, present, starts } = this;
    for (let field = 0; field < columns.length; field++) {
      if (!Number.isNaN(columns[field][row])) present[field]--;
      columns[field][row] = Number.NaN;
    }
    const slots = this.fields.locate(layout);
    for (let i = 0; i < slots.length; i++) {
      if (Number.isNaN(values[i])) continue;
      const field = slots[i] < 0 ? this.admit(layout.names[i]) : slots[i];
      if (field < 0) continue;
      // Adding 0 turns -0 into 0, as saving a column of few values would.
      columns[field][row] = values[i] + 0;
      present[field]++;
    }
    for (let i = 0; i < members.length; i++) {
      const known = this.fields.get(members[i]);
      const field = known < 0 ? this.admit(members[i]) : known;
      if (field < 0 || !Number.isNaN(columns[field][row])) continue;
      columns[field][row] = 1;
      present[field]++;
    }
    this.targets[row] = target + 0;
    this.weights[row] = weight;
    for (let score = 0; score < starts.length; score++) starts[score][row] = steady[score] + 0;
  }

  /** Makes room for `count` scores. For the rows so far, a new class starts out as the least likely. */
  widen(count: number): void {
    const { starts, size } = this;
    if (starts.length === 1 && count > 1) {
      const second = starts[0].map((logOdds) => logOdds / 2);
      starts.splice(
        0,
        1,
        second.map((score) => 0 - score),
        second,
      );
    }
    if (starts.length >= count) return;
    const least = starts[0]?.slice() ?? new Float64Array(this.targets.length);
    for (const column of starts) for (let row = 0; row < size; row++) least[row] = Math.min(least[row], column[row]);
    while (starts.length < count) starts.push(least.slice());
  }

  /** Forgets all but the latest `count` rows. */
  keepLatest(count: number): void {
    this.rearrange(Math.min(count, this.size), Math.max(FIRST_ROOM, count));
    this.present = this.columns.map(countPresent);
  }

  /** Drops the fields that no row holds any more, and the rare ones too if there is no room for new ones. */
  retireFields(): void {
    const fewest = this.columns.length < MAX_FIELDS ? 1 : Math.max(2, RARE * this.size);
    const stays = (_: unknown, field: number): boolean => this.present[field] >= fewest;
    if (this.columns.every(stays)) return;
    this.fields = new Slots(this.fields.names.filter(stays));
    this.columns = this.columns.filter(stays);
    this.present = this.present.filter(stays);
  }

  state(): Snapshot["state"] {
    const { size, oldest } = this;
    const pack = (column: Float64Array): Snapshot["state"] => packColumn(column.subarray(0, size));
    const columns = { columns: this.columns.map(pack), starts: this.starts.map(pack) };
    return {
      size,
      oldest,
      fields: this.fields.names,
      ...columns,
      targets: pack(this.targets),
      weights: pack(this.weights),
    };
  }

  restore(state: State): void {
    const size = state.number("size", COUNT);
    state.expect("size", size <= this.limit, "at most maxRows");
    this.size = size;
    this.oldest = state.number("oldest", COUNT);
    state.expect("oldest", this.oldest < (this.isFull ? size : 1), "a row of a full window, or 0");
    this.fields = new Slots(state.names("fields"));
    state.expect("fields", this.fields.size <= MAX_FIELDS, `at most ${MAX_FIELDS} names`);
    state.expect("columns", state.list("columns").length === this.fields.size, "one for each field");
    this.columns = state.parts("columns").map((part) => unpackColumn(part, size));
    this.present = this.columns.map(countPresent);
    this.starts = state.parts("starts").map((part) => unpackColumn(part, size));
    this.targets = unpackColumn(state.part("targets"), size);
    this.weights = unpackColumn(state.part("weights"), size);
    state.expect(
      "starts",
      this.starts.every((column) => column.every(Number.isFinite)),
      "finite",
    );
    state.expect("targets", this.targets.every(Number.isFinite), "finite");
    state.expect(
      "weights",
      this.weights.every((weight) => weight > 0 && Number.isFinite(weight)),
      "above 0",
    );
  }

  private admit(name: string): number {
    if (this.columns.length === MAX_FIELDS) return -1;
    this.columns.push(new Float64Array(this.targets.length).fill(Number.NaN));
    this.present.push(0);
    return this.fields.add(name);
  }

  /** Moves the latest `count` rows, oldest first, into columns with `room` for so many. */
  private rearrange(count: number, room: number): void {
    const { size } = this;
    const first = size === 0 ? 0 : (this.oldest + size - count) % size;
    const unbroken = Math.min(count, size - first);
    const move = (column: Float64Array): Float64Array => {
      const moved = new Float64Array(Math.min(room, this.limit)).fill(Number.NaN, count);
      moved.set(column.subarray(first, first + unbroken));
      moved.set(column.subarray(0, count - unbroken), unbroken);
      return moved;
    };
    this.columns = this.columns.map(move);
    this.starts = this.starts.map(move);
    this.targets = move(this.targets);
    this.weights = move(this.weights);
    this.size = count;
    this.oldest = 0;
  }
}

function countPresent(column: Float64Array): number {
  let count = 0;
  for (let row = 0; row < column.length; row++) if (!Number.isNaN(column[row])) count++;
  return count;
}
