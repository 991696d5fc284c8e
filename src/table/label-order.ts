import { COUNT } from "../core/check.js";
import type { Label } from "../core/labels.js";
import type { RowBlock } from "../core/row-block.js";
import type { Snapshot, State } from "../core/state.js";

/** Rows in random order must be expected to change their label this often, before few changes mean anything. */
const LEAST_EXPECTED_CHANGES = 10;
/** A few sorted files, one after another, are as bad as one. */
const MOST_RUNS_PER_CLASS = 4;
/** Classes are grouped if they change this much less often than in random order. */
const GROUPED_SHARE = 1 / 5;
/** So many standard errors fewer changes than in random order are no chance. */
const RUN_ERRORS = 3;
/** Numbers are sorted if at most this share of their changes go the other way. */
const REVERSED_SHARE = 1 / 50;
/** Past so many changes, classes are no longer counted: they are not sorted. */
const MOST_COUNTED_CHANGES = 10_000;

const COUNTS = ["rows", "changes", "rises", "run"] as const;

/** How each label follows from the one before it. */
export class LabelOrder {
  rows = 0;
  private last: Label | undefined = undefined;
  private changes = 0;
  private rises = 0;
  private squaredSteps = 0;
  /** The length of the present run of equal labels, and the squared lengths of the earlier ones. */
  private run = 0;
  private squaredRuns = 0;
  /** Each class's rows before the present run. */
  private readonly classRows = new Map<Label, number>();

  constructor(private readonly numeric: boolean) {}

  add(label: Label): void {
    const { last } = this;
    this.rows++;
    this.last = label;
    if (label === last || last === undefined) {
      this.run++;
      return;
    }
    this.changes++;
    if (this.numeric) {
      const step = (label as number) - (last as number);
      this.squaredSteps += step * step;
      this.squaredRuns += this.run * this.run;
      if (step > 0) this.rises++;
    } else if (this.changes <= MOST_COUNTED_CHANGES) {
      this.classRows.set(last, (this.classRows.get(last) ?? 0) + this.run);
    }
    this.run = 1;
  }

  /** `add` for a block's first rows. */
  addBlock(block: RowBlock, count: number): void {
    let added = 0;
    do this.add(block.label(added++));
    while (added < count && (this.numeric || this.changes <= MOST_COUNTED_CHANGES));
    // Now only the changes count, which needs no branch that the labels decide.
    const { targets, first } = block;
    const last = first + count - 1;
    let changes = 0;
    for (let at = first + added; at <= last; at++) changes += +(targets[at] !== targets[at - 1]);
    let run = 1;
    while (changes > 0 && targets[last - run] === targets[last]) run++;
    this.run = changes > 0 ? run : this.run + count - added;
    this.changes += changes;
    this.rows += count - added;
    this.last = block.label(count - 1);
  }

  /** The share of rows whose label is the previous row's. */
  get repeats(): number {
    return 1 - this.changes / (this.rows - 1);
  }

  /** The RMSE of the previous label, or its log loss when it is given the probability `repeats`. */
  lastLabelLoss(classes: number): number | undefined {
    if (this.rows < 2) return undefined;
    if (this.numeric) return Math.sqrt(this.squaredSteps / (this.rows - 1));
    const surprise = (share: number, ways: number): number => (share > 0 ? share * Math.log(ways / share) : 0);
    return surprise(this.repeats, 1) + surprise(1 - this.repeats, Math.max(1, classes - 1));
  }

  /** How often these labels would change in random order, where neighbours differ with probability 1 − Σ share². */
  expectedChanges(): number {
    const { rows, run, last } = this;
    if (last === undefined) return 0;
    const squares = this.numeric
      ? this.squaredRuns + run * run
      : [...this.classCounts(last).values()].reduce((sum, count) => sum + count * count, 0);
    return rows - squares / rows;
  }

  /** Whether a label repeats the last one clearly more often than in random order. */
  hasRuns(): boolean {
    const expected = this.expectedChanges();
    return this.changes < expected - RUN_ERRORS * Math.sqrt(expected);
  }

  isSorted(): boolean {
    const { changes, rises, last } = this;
    const expected = this.expectedChanges();
    if (last === undefined || expected < LEAST_EXPECTED_CHANGES) return false;
    if (this.numeric) return Math.min(rises, changes - rises) <= REVERSED_SHARE * changes;
    return this.hasFewRuns() && changes <= GROUPED_SHARE * expected;
  }

  /** Whether the classes so far have stood in no more runs than sorted ones do. */
  hasFewRuns(): boolean {
    const classes = this.classRows.size + Number(!this.classRows.has(this.last as Label));
    return this.changes <= Math.min(MOST_RUNS_PER_CLASS * classes, MOST_COUNTED_CHANGES);
  }

  private classCounts(last: Label): Map<Label, number> {
    return new Map(this.classRows).set(last, (this.classRows.get(last) ?? 0) + this.run);
  }

  state(): Snapshot["state"] {
    const { rows, last, changes, rises, squaredSteps, run, squaredRuns, classRows } = this;
    const classes = { classes: [...classRows.keys()], classRows: Float64Array.from(classRows.values()) };
    return { rows, last, changes, rises, squaredSteps, run, squaredRuns, ...classes };
  }

  static restore(state: State, numeric: boolean): LabelOrder {
    const order = new LabelOrder(numeric);
    for (const name of COUNTS) order[name] = state.number(name, COUNT);
    order.squaredSteps = state.number("squaredSteps");
    order.squaredRuns = state.number("squaredRuns");
    if (state.has("last")) order.last = numeric ? state.number("last") : (state.raw("last") as Label);
    const classes = state.list("classes") as Label[];
    for (const [i, rows] of state.numbers("classRows", classes.length).entries()) order.classRows.set(classes[i], rows);
    return order;
  }
}
