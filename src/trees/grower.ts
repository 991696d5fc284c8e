import { FlatTrees, NODE } from "../kernel/tree-kernel.js";
import { Bins } from "./bins.js";
import { type Field, Forest, STAGES } from "./forest.js";
import type { Leaves, Loss } from "./objective.js";
import { Random } from "./random.js";
import { growTree, type Tree } from "./tree.js";
import type { Window } from "./window.js";

/** What a forest is to be grown from. With the window, which holds those rows still meanwhile, it settles every bit. */
export type Plan = {
  readonly seed: number;
  /** The window's first so many rows and fields. */
  readonly size: number;
  readonly width: number;
  readonly trees: number;
};

/** Splits are sought among a share of the rows and fields, drawn anew for each tree, and at most so many. */
const ROW_SHARE = 0.6;
export const MOST_ROWS = 4096;
const FIELD_SHARE = 0.85;
const MOST_FIELDS = 32;
const FEWEST_FIELDS = 3;
/** A tree's leaves, and those where the labels have so little noise that a forest gets the most trees. */
const LEAVES = 16;
const MORE_LEAVES = 32;
/** This share of the trees try only a few thresholds of each field. */
const COARSE_SHARE = 0.5;

/** Newton boosting in steps of about equal work: one for each field's bins, and then one for each tree. */
export class Grower {
  steps = 0;
  private readonly random: Random;
  private readonly table: Uint8Array;
  private readonly bins: Bins[] = [];
  /** The fields with more than one bin in use. */
  private readonly varied: number[] = [];
  private readonly gains: Float64Array;
  private readonly trees: (Omit<Tree, "leafOf"> & Leaves)[] = [];
  private objective: Loss | undefined = undefined;

  constructor(
    private readonly window: Window,
    readonly plan: Plan,
    /** Called once the fields are binned. */
    private readonly lossOf: () => Loss,
  ) {
    this.random = new Random(plan.seed);
    this.table = new Uint8Array(plan.size * plan.width);
    this.gains = new Float64Array(plan.width);
  }

  get stepsInAll(): number {
    return this.plan.width + 1 + this.plan.trees;
  }

  get isDone(): boolean {
    return this.steps === this.stepsInAll || (this.steps >= this.plan.width && this.varied.length === 0);
  }

  advance(): void {
    const { plan, objective } = this;
    if (this.steps < plan.width) this.binField(this.steps);
    else if (objective !== undefined) this.addTree(objective);
    else this.objective = this.lossOf();
    this.steps++;
  }

  /** Takes all the steps that are left. */
  finish(): Forest | undefined {
    while (!this.isDone) this.advance();
    return this.harvest()?.forest;
  }

  /** The trees in one array, over just the fields that they use. There are none if no field varies. */
  harvest(): { forest: Forest; precisions: Float32Array } | undefined {
    const { trees, objective, gains } = this;
    if (objective === undefined) return undefined;
    const used = this.varied.filter((field) => gains[field] > 0);
    const slotOf = new Int32Array(this.plan.width);
    for (const [slot, field] of used.entries()) slotOf[field] = slot;
    const nodes = joined(
      Int32Array,
      trees.map((tree) => tree.nodes),
    );
    const roots = new Int32Array(trees.length);
    for (let tree = 0, root = 0, firstLeaf = 0; tree < trees.length; tree++) {
      const end = root + 2 * trees[tree].leaves - 1;
      for (let at = NODE * root; at < NODE * end; at += NODE) {
        nodes[at] = (nodes[at + 2] | nodes[at + 3]) === 0 ? nodes[at] + (firstLeaf << 16) : slotOf[nodes[at]];
        nodes[at + 1] += root;
      }
      roots[tree] = root;
      root = end;
      firstLeaf += trees[tree].leaves;
    }
    const fields = used.map((field): Field => ({ name: this.window.fields.names[field], bins: this.bins[field] }));
    const [values, covers, precisions] = (["values", "covers", "precisions"] as const).map((part) =>
      joined(
        Float32Array,
        trees.map((tree) => tree[part]),
      ),
    );
    const { biases, unit } = objective;
    return {
      forest: new Forest({ fields, trees: new FlatTrees(nodes, roots), values, covers, biases, unit }),
      precisions,
    };
  }

  private binField(field: number): void {
    const { size, width } = this.plan;
    const { table } = this;
    const cells = this.window.columns[field];
    const bins = Bins.of(cells, size, this.random.next(), this.window.oldest);
    const counts = new Float64Array(bins.count);
    for (let row = 0; row < size; row++) {
      const bin = bins.binAt(cells, row);
      table[row * width + field] = bin;
      counts[bin]++;
    }
    this.bins.push(bins);
    if (!counts.includes(size)) this.varied.push(field);
  }

  private addTree(objective: Loss): void {
    const { table, bins, random, plan } = this;
    const rows = random.subset(plan.size, Math.min(ROW_SHARE, MOST_ROWS / plan.size));
    objective.aim(rows, random);
    const sample = { table, width: plan.width, bins, pairs: objective.pairs, rows, fields: this.chooseFields() };
    const isPrecise = plan.trees === STAGES.at(-1);
    const tree = growTree(
      sample,
      objective.penalties,
      isPrecise ? MORE_LEAVES : LEAVES,
      random.next() < COARSE_SHARE ? random : undefined,
    );
    const { nodes, leaves, gains } = tree;
    this.trees.push({ nodes, leaves, gains, ...objective.step(tree) });
    for (let node = 0; node < gains.length; node++) if (gains[node] > 0) this.gains[nodes[NODE * node]] += gains[node];
  }

  private chooseFields(): number[] {
    const { varied, random } = this;
    const wanted = Math.min(Math.max(Math.ceil(FIELD_SHARE * varied.length), FEWEST_FIELDS), MOST_FIELDS);
    if (wanted >= varied.length) return varied;
    const keys = this.gains.map(() => random.next());
    return varied
      .slice()
      .sort((a, b) => keys[a] - keys[b])
      .slice(0, wanted)
      .sort((a, b) => a - b);
  }
}

function joined<Numbers extends Int32Array | Float32Array>(
  Type: new (length: number) => Numbers,
  parts: readonly Numbers[],
): Numbers {
  const whole = new Type(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
