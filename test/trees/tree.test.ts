import { describe, expect, test } from "vitest";
import { BERNOULLI, family, GAUSSIAN } from "../../src/family/families.js";
import { categoryCell } from "../../src/features/cells.js";
import { FlatTrees, NODE, treeKernel, useTreeKernel } from "../../src/kernel/tree-kernel.js";
import { Bins, MISSING } from "../../src/trees/bins.js";
import { Objective } from "../../src/trees/objective.js";
import { growTree } from "../../src/trees/tree.js";
import { Window } from "../../src/trees/window.js";
import { Random } from "../support/random.js";

const SIZE = 301;
const PENALTIES = { ridge: 1.5, leastHessian: 4, categoryRidge: 0 };

/** A smooth number, a number with gaps, a flag and a category, with gradients that depend on them all. */
function sampleOf(seed) {
  const random = new Random(seed);
  const makers = [
    () => random.normal(),
    () => (random.uniform() < 0.3 ? Number.NaN : random.below(9)),
    () => random.below(2),
    () => categoryCell("abcdef"[random.below(6)]),
  ];
  const columns = makers.map((make) => Float64Array.from({ length: SIZE }, make));
  const bins = columns.map((cells) => Bins.of(cells, SIZE, 0.5));
  const table = Uint8Array.from({ length: 4 * SIZE }, (_, i) => bins[i % 4].binAt(columns[i % 4], i >> 2));
  const pairs = new Float64Array(2 * SIZE);
  for (let row = 0; row < SIZE; row++) {
    const [a, b, c] = columns.map((cells) => cells[row]);
    pairs[2 * row] = a * (c - 0.3) + (b > 4 || Number.isNaN(b) ? 1 : 0) + (table[4 * row + 3] % 3) + random.normal();
    pairs[2 * row + 1] = 0.5 + random.uniform();
  }
  const rows = Int32Array.from({ length: SIZE }, (_, row) => row).filter((row) => row % 5 > 0);
  return { table, width: 4, bins, pairs, rows, fields: [0, 1, 2, 3] };
}

/** Every set of bins that a split of this field may send right. */
function* divisions({ isCategorical, count }) {
  if (isCategorical) for (let set = 0; set < 2 ** count; set++) yield (bin) => (set >> bin) & 1;
  for (let first = 1; !isCategorical && first < count; first++) {
    for (const missing of [true, false]) yield (bin) => (bin === MISSING ? missing : bin >= first);
  }
}

/** The leaves, as lists of rows, of the tree that trying every division of every leaf's rows gives. */
function bruteForce({ table, bins, pairs, rows }, { ridge, leastHessian }, maxLeaves) {
  const sum = (some, part) => some.reduce((total, row) => total + pairs[2 * row + part], 0);
  const worth = (some) => sum(some, 0) ** 2 / (sum(some, 1) + ridge);
  const leaves = [{ rows: [...rows] }];
  while (leaves.length < maxLeaves) {
    let best = { gain: 0 };
    for (const leaf of leaves) {
      for (const [field, ofField] of bins.entries()) {
        for (const goesRight of divisions(ofField)) {
          const sides = [false, true].map((side) =>
            leaf.rows.filter((row) => !!goesRight(table[4 * row + field]) === side),
          );
          const gain = worth(sides[0]) + worth(sides[1]) - worth(leaf.rows);
          if (gain > best.gain && sides.every((side) => sum(side, 1) >= leastHessian)) best = { gain, leaf, sides };
        }
      }
    }
    if (best.gain === 0) break;
    leaves.splice(leaves.indexOf(best.leaf), 1, ...best.sides.map((side) => ({ rows: side })));
  }
  return leaves.map((leaf) => leaf.rows);
}

const byFirstRow = (leaves) => leaves.sort((a, b) => a[0] - b[0]);

describe.each(["wasm", "js"])("with the %s kernel", (kind) => {
  test.each([
    [1, 8],
    [2, 12],
    [3, 6],
  ])("a tree divides the rows as a search of every split does (seed %d, %d leaves)", (seed, leaves) => {
    expect(useTreeKernel(kind)).toBe(kind);
    const sample = sampleOf(seed);
    const tree = growTree(sample, PENALTIES, leaves);
    const found = Array.from({ length: tree.leaves }, (_, leaf) =>
      [...sample.rows].filter((row) => tree.leafOf[row] === leaf),
    );
    expect(tree.leaves).toBeGreaterThan(5);
    expect(byFirstRow(found)).toEqual(byFirstRow(bruteForce(sample, PENALTIES, leaves)));
  });

  test("one row reaches the leaf that it reached among all, also after the kernel has forgotten the tree", () => {
    useTreeKernel(kind);
    const sample = sampleOf(4);
    const { nodes, leafOf } = growTree(sample, PENALTIES, 20);
    const expected = [...leafOf];
    const trees = new FlatTrees(nodes, Int32Array.of(0));
    const found = expected.map((_, row) => {
      // Two of these overflow the room for forests.
      if (row % 100 === 50)
        treeKernel().walk(new FlatTrees(new Int32Array(NODE * 300_000), Int32Array.of(0)), sample.table, 4);
      return treeKernel().walk(trees, sample.table.subarray(4 * row), 4)[0];
    });
    expect(found).toEqual(expected);
  });
});

describe("a leaf's value", () => {
  const random = new Random(5);
  const leafOf = Int32Array.from({ length: 90 }, (_, row) => row % 3);
  const windowOf = (target) => {
    const window = new Window(100);
    window.starts = [new Float64Array(90)];
    window.targets = Float64Array.from(leafOf, target);
    window.weights = Float64Array.from(leafOf, (_, row) => (row % 2 ? 0.5 : 1.5));
    return window;
  };
  const rowsOf = (leaf) => [...leafOf.keys()].filter((row) => leafOf[row] === leaf);

  test("is where a search of a fine grid finds the least penalized squared error", () => {
    const window = windowOf((leaf) => 3 * leaf - 2 + random.normal());
    const objective = new Objective(family(GAUSSIAN), window, 90, 1);
    const { values } = objective.step({ leaves: 3, leafOf }, 1);
    const grid = Array.from({ length: 4001 }, (_, i) => i / 1000 - 2);
    for (const leaf of [0, 1, 2]) {
      const residual = (row) => (window.targets[row] - objective.biases[0]) / objective.unit;
      const loss = (value) =>
        rowsOf(leaf).reduce(
          (sum, row) => sum + window.weights[row] * (residual(row) - value) ** 2,
          objective.penalties.ridge * value ** 2,
        );
      expect(values[leaf]).toBeCloseTo(
        grid.reduce((best, value) => (loss(value) < loss(best) ? value : best)),
        2,
      );
    }
  });

  test("leads, step by step, to the log-odds of the leaf's rows", () => {
    const window = windowOf((leaf) => Number(random.uniform() < 0.2 + 0.3 * leaf));
    const objective = new Objective(family(BERNOULLI), window, 90, 1);
    const steps = Array.from({ length: 12 }, () => objective.step({ leaves: 3, leafOf }, 1).values);
    for (const leaf of [0, 1, 2]) {
      const weightOf = (y) =>
        rowsOf(leaf).reduce((sum, row) => sum + (window.targets[row] === y ? window.weights[row] : 0), 0);
      const score = steps.reduce((sum, values) => sum + values[leaf], objective.biases[0]);
      expect(score).toBeCloseTo(Math.log(weightOf(1) / weightOf(0)), 4);
    }
  });
});

describe("bins", () => {
  const binsOf = (cells) => {
    const column = Float64Array.from(cells);
    const bins = Bins.of(column, column.length, 0.3);
    return cells.map((_, row) => bins.binAt(column, row));
  };

  test("keep the order of numbers, and hold about equal counts of them", () => {
    const found = binsOf(Array.from({ length: 12_400 }, (_, i) => Math.exp(i / 100)));
    expect(found).toEqual(found.toSorted((a, b) => a - b));
    const counts = [...new Set(found)].map((bin) => found.lastIndexOf(bin) - found.indexOf(bin) + 1);
    expect(counts.length).toBeGreaterThan(60);
    expect(Math.max(...counts)).toBeLessThan(220);
  });

  test("are spent on the other values of a column that is nearly all 0", () => {
    expect(new Set(binsOf(Array.from({ length: 4000 }, (_, i) => (i % 20 ? 0 : i)))).size).toBeGreaterThan(55);
  });

  test("tell apart numbers of any size, and take a stray word for a missing number", () => {
    expect(binsOf([-1e100, 1e-300, 2e-300, 1e9, 1e9 + 1e-6, 1e100, Number.NaN, categoryCell("n/a")])).toEqual([
      1, 2, 3, 4, 5, 6, 0, 0,
    ]);
  });

  test("take a number past the end of a field that only rises for missing, wherever the ring starts", () => {
    const asked = Float64Array.of(5, 6);
    const found = (cells, oldest) => [0, 1].map((i) => Bins.of(Float64Array.from(cells), 5, 0, oldest).binAt(asked, i));
    expect(found([4, 5, 1, 2, 3], 2)).toEqual([5, MISSING]);
    expect(found([4, 5, 1, 2, 3], 0)).toEqual([5, 5]);
  });

  test("go to the commonest categories, and not to one seen once", () => {
    const names = Array.from({ length: 3000 }, (_, i) => (i % 3 ? `common ${i % 60}` : `id ${i}`));
    const found = binsOf(names.map(categoryCell));
    expect(found.filter((_, i) => i % 3 === 0).every((bin) => bin === MISSING)).toBe(true);
    expect(new Set(found).size).toBe(41);
  });
});
