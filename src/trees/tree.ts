import { NODE, treeKernel } from "../kernel/tree-kernel.js";
import type { Bins } from "./bins.js";
import type { Random } from "./random.js";
import { type Penalties, Split, SplitSearch } from "./split.js";

/** What one tree is grown from. */
export interface Sample {
  /** For each row, the bin of each of `width` fields. */
  readonly table: Uint8Array;
  readonly width: number;
  readonly bins: readonly Bins[];
  /** For each row, its gradient (downhill) and its Hessian. */
  readonly pairs: Float64Array;
  /** The rows and the fields among which splits are sought. */
  readonly rows: Int32Array;
  readonly fields: readonly number[];
}

export interface Tree {
  /** As the kernel lays them out, with the root first and every child after its parent. */
  readonly nodes: Int32Array;
  readonly leaves: number;
  /** The leaf of every row of the table. It is good until the next tree is grown. */
  readonly leafOf: Int32Array;
  /** For each node that splits, its gain over the root's Hessian: the variance of the score that it accounts for. */
  readonly gains: Float64Array;
}

/** A leaf of the growing tree. Its number is also that of its histogram. */
interface Leaf {
  readonly node: number;
  /** Its stretch of the kernel's list of rows. */
  readonly begin: number;
  readonly end: number;
  readonly split: Split;
}

/**
 * Grows a tree by always splitting the leaf that gains most (Shi, 2007; Ke et al., 2017). With `coarse` draws, each
 * leaf tries only a few thresholds of each field.
 */
export function growTree(sample: Sample, penalties: Penalties, maxLeaves: number, coarse?: Random): Tree {
  const { bins, fields, rows } = sample;
  const kernel = treeKernel();
  const chosen = new Int32Array(2 * fields.length);
  let length = 0;
  for (let i = 0; i < fields.length; i++) {
    chosen[2 * i] = fields[i];
    chosen[2 * i + 1] = length;
    length += bins[fields[i]].count;
  }
  const sums = kernel.open(sample, chosen, length, maxLeaves);
  const search = new SplitSearch(penalties, coarse);
  const leaves: Leaf[] = [];
  const place = (slot: number, leaf: Leaf): void => {
    leaves[slot] = leaf;
    if (leaf.split.hessian < 2 * penalties.leastHessian) return;
    for (let i = 0; i < fields.length; i++) {
      const { isCategorical, count } = bins[fields[i]];
      const at = 2 * (slot * length + chosen[2 * i + 1]);
      if (isCategorical) search.categories(leaf.split, fields[i], sums, at, count);
      else search.numbers(leaf.split, fields[i], sums, at, count);
    }
  };

  kernel.histogram(0, 0, rows.length);
  const root = totalOf(sums, bins[fields[0]].count);
  place(0, { node: 0, begin: 0, end: rows.length, split: root });
  const nodes = new Int32Array(NODE * (2 * maxLeaves - 1));
  const gains = new Float64Array(2 * maxLeaves - 1);
  for (let slot = bestOf(leaves); slot >= 0 && leaves.length < maxLeaves; slot = bestOf(leaves)) {
    const { node, begin, end, split } = leaves[slot];
    const { field, low, high, gradient, hessian, rightGradient, rightHessian } = split;
    const child = 2 * leaves.length - 1;
    nodes[NODE * node] = field;
    nodes[NODE * node + 1] = child;
    nodes[NODE * node + 2] = low;
    nodes[NODE * node + 3] = high;
    gains[node] = split.gain / root.hessian;
    const middle = kernel.partition(begin, end, field, low, high);
    const rest = new Split(gradient - rightGradient, hessian - rightHessian);
    const left = { node: child, begin, end: middle, split: rest };
    const right = {
      node: child + 1,
      begin: middle,
      end,
      split: new Split(rightGradient, rightHessian),
    };
    // Only the smaller child is counted. The larger has what that leaves of its parent's histogram.
    const smaller = middle - begin < end - middle ? left : right;
    kernel.histogram(leaves.length, smaller.begin, smaller.end);
    kernel.subtract(slot, leaves.length);
    place(leaves.length, smaller);
    place(slot, smaller === left ? right : left);
  }

  for (let slot = 0; slot < leaves.length; slot++) {
    nodes[NODE * leaves[slot].node] = slot << 16;
    nodes[NODE * leaves[slot].node + 1] = leaves[slot].node;
  }
  const used = nodes.subarray(0, NODE * (2 * leaves.length - 1));
  return { nodes: used, leaves: leaves.length, leafOf: kernel.route(used), gains };
}

/** Every row is in one bin of the first field. */
function totalOf(sums: Float64Array, count: number): Split {
  let gradient = 0;
  let hessian = 0;
  for (let bin = 0; bin < count; bin++) {
    gradient += sums[2 * bin];
    hessian += sums[2 * bin + 1];
  }
  return new Split(gradient, hessian);
}

function bestOf(leaves: readonly Leaf[]): number {
  let best = -1;
  for (let slot = 0, gain = 0; slot < leaves.length; slot++) {
    if (!(leaves[slot].split.gain > gain)) continue;
    gain = leaves[slot].split.gain;
    best = slot;
  }
  return best;
}
