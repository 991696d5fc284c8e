import { Slots } from "../core/slots.js";
import type { Cells } from "../features/cells.js";
import { type FlatTrees, treeKernel } from "../kernel/tree-kernel.js";
import { type Bins, MISSING } from "./bins.js";

/** A forest gives its score after each of these numbers of trees, so that when to stop can be learned. */
export const STAGES: readonly number[] = [10, 30, 80, 200];

/** A field that a forest splits on. */
export interface Field {
  readonly name: string;
  readonly bins: Bins;
}

/** What a forest is made of. None of it ever changes, so forests may share it. */
export interface Grown {
  readonly fields: readonly Field[];
  readonly trees: FlatTrees;
  /** For each leaf, its step in every score, and its share of the rows. */
  readonly values: Float32Array;
  readonly covers: Float32Array;
  /** One for each score. */
  readonly biases: Float64Array;
  /** What 1 in a leaf is in the score. */
  readonly unit: number;
}

/** Boosted trees, and the last row that went through them, since a row is mostly predicted and then learned. */
export class Forest {
  /** How many scores it gives. */
  readonly count: number;
  /** The row's bin of each field, and its leaf of each tree. */
  readonly row: Uint8Array;
  readonly leaves: Int32Array;
  /** For each stage, the row's scores, without their start. */
  readonly scores: Float64Array;
  private readonly slots: Slots;
  private readonly next: Uint8Array;

  constructor(readonly grown: Grown) {
    const { fields, trees, biases } = grown;
    this.count = biases.length;
    this.slots = new Slots(fields.map(({ name }) => name));
    // No bin is 255, so the first row differs from this one.
    this.row = new Uint8Array(fields.length + 1).fill(255);
    this.next = new Uint8Array(fields.length + 1);
    this.leaves = new Int32Array(trees.roots.length);
    this.scores = new Float64Array(STAGES.length * this.count);
  }

  /** Takes a row through the trees. False if its bins are the last row's, so that nothing has changed. */
  read(cells: Cells): boolean {
    const { row, next, leaves } = this;
    const { fields, trees, values } = this.grown;
    this.binRow(cells);
    let differs = 0;
    for (let field = 0; field < row.length; field++) {
      differs |= row[field] ^ next[field];
      row[field] = next[field];
    }
    if (differs === 0) return false;
    const reached = treeKernel().walk(trees, row, fields.length);
    for (let tree = 0; tree < leaves.length; tree++) leaves[tree] = reached[tree];
    this.sum(values, this.scores);
    return true;
  }

  /** Sets `out` to each stage's scores, with these `values` in the row's leaves. */
  sum(values: Float32Array, out: Float64Array): void {
    const { leaves, count } = this;
    const { biases, unit } = this.grown;
    for (let score = 0; score < count; score++) {
      let sum = 0;
      for (let stage = 0, tree = 0; stage < STAGES.length; stage++) {
        for (const end = Math.min(STAGES[stage], leaves.length); tree < end; tree++)
          sum += values[leaves[tree] * count + score];
        out[stage * count + score] = biases[score] + unit * sum;
      }
    }
  }

  private binRow({ layout, values, members }: Cells): void {
    const { next } = this;
    const { fields } = this.grown;
    for (let field = 0; field < next.length; field++) next[field] = MISSING;
    const slots = this.slots.locate(layout);
    for (let i = 0; i < slots.length; i++) if (slots[i] >= 0) next[slots[i]] = fields[slots[i]].bins.binAt(values, i);
    for (let i = 0; i < members.length; i++) {
      const slot = this.slots.get(members[i]);
      if (slot >= 0) next[slot] = fields[slot].bins.binAt(PRESENT, 0);
    }
  }
}

const PRESENT: Float64Array = /* @__PURE__ */ Float64Array.of(1);
