import { ownerOf } from "../features/cells.js";
import { NODE } from "../kernel/tree-kernel.js";
import { type Forest, STAGES } from "./forest.js";

function goesRight(nodes: Int32Array, node: number, bin: number): number {
  return (nodes[NODE * node + 2 + (bin >> 5)] >>> bin) & 1;
}

function isLeaf(nodes: Int32Array, node: number): boolean {
  return nodes[NODE * node + 1] === node;
}

/** Each node's mean value over the rows that reached it. */
function meansOf(forest: Forest, values: Float32Array, score: number): Float64Array {
  const { nodes } = forest.grown.trees;
  const means = new Float64Array(nodes.length / NODE);
  const covers = new Float64Array(means.length);
  // Children stand after their parents.
  for (let node = means.length - 1; node >= 0; node--) {
    const [word, left] = [nodes[NODE * node], nodes[NODE * node + 1]];
    if (left === node) {
      covers[node] = forest.grown.covers[word >>> 16];
      means[node] = values[(word >>> 16) * forest.count + score];
      continue;
    }
    covers[node] = covers[left] + covers[left + 1];
    const right = covers[left + 1] / covers[node] || 0;
    means[node] = (1 - right) * means[left] + right * means[left + 1];
  }
  return means;
}

/**
 * Adds to `parts` what each field gives one score of the row that the forest last read, with these `values` in its
 * leaves and each stage's trees counting for their share. Every split on the row's path credits its field with the
 * change in the mean.
 *
 * @see Saabas (2014), Interpreting Random Forests
 */
export function attribute(
  forest: Forest,
  values: Float32Array,
  score: number,
  shares: readonly number[],
  parts: Map<string, number>,
): void {
  const { row, grown } = forest;
  const { nodes, roots } = grown.trees;
  const means = meansOf(forest, values, score);
  for (const [tree, root] of roots.entries()) {
    const share = grown.unit * (shares[STAGES.findIndex((stage) => tree < stage)] ?? 0);
    for (let node = root; !isLeaf(nodes, node); ) {
      const slot = nodes[NODE * node];
      const child = nodes[NODE * node + 1] + goesRight(nodes, node, row[slot]);
      const field = ownerOf(grown.fields[slot].name);
      parts.set(field, (parts.get(field) ?? 0) + share * (means[child] - means[node]));
      node = child;
    }
  }
}
