import { NODE } from "../kernel/tree-kernel.js";
import { type Forest, STAGES } from "./forest.js";

/** One score of a forest, with each stage's trees counting for their share. */
export interface ForestScore {
  readonly forest: Forest;
  /** The leaves' values, as grown or as they are now. */
  readonly values: Float32Array;
  readonly score: number;
  readonly shares: readonly number[];
}

function goesRight(nodes: Int32Array, node: number, bin: number): number {
  return (nodes[NODE * node + 2 + (bin >> 5)] >>> bin) & 1;
}

function isLeaf(nodes: Int32Array, node: number): boolean {
  return nodes[NODE * node + 1] === node;
}

/** Each node's mean value over the rows that reached it. */
function meansOf({ forest, values, score }: ForestScore): Float64Array {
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

function shareOf({ forest, shares }: ForestScore, tree: number): number {
  return forest.grown.unit * (shares[STAGES.findIndex((stage) => tree < stage)] ?? 0);
}

/**
 * What each field adds to the score of the row that the forest last read: every split on the row's path credits its
 * field with the change in the mean.
 *
 * @see Saabas (2014), Interpreting Random Forests
 */
export function contributionsOf(of: ForestScore): [field: string, part: number][] {
  const { row, grown } = of.forest;
  const { nodes, roots } = grown.trees;
  const means = meansOf(of);
  const parts = new Float64Array(grown.fields.length);
  for (const [tree, root] of roots.entries()) {
    const share = shareOf(of, tree);
    for (let node = root; !isLeaf(nodes, node); ) {
      const slot = nodes[NODE * node];
      const child = nodes[NODE * node + 1] + goesRight(nodes, node, row[slot]);
      parts[slot] += share * (means[child] - means[node]);
      node = child;
    }
  }
  return grown.fields.map(({ name }, slot) => [name, parts[slot]]);
}

/** The deviation of the score that each field's splits account for, were the whole forest to count. */
export function strengthsOf({ grown }: Forest): [field: string, strength: number][] {
  return grown.fields.map(({ name, gain }) => [name, grown.unit * Math.sqrt(gain)]);
}
