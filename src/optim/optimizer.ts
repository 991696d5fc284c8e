import { withRoom } from "../core/arrays.js";
import { COUNT, checkNumber, refuse, SIZE } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { Layout, positionalLayout } from "../core/layout.js";
import { borrowRow, type RawRow, type Row, returnRow } from "../core/row.js";
import { MAX_FEATURES, Slots, tooManyFeatures } from "../core/slots.js";
import { cannotSave, kindOf, type Saveable, type Snapshot, type State } from "../core/state.js";
import type { FactoredInverse } from "../kernel/factored-inverse.js";
import type { Gradient } from "./gradient.js";
import { checkRate, type Rate, rateAt, restoreRate, savedRate } from "./schedulers.js";
import { checkWeights, isRecord, readWeight, type Weights, weightNames, writeWeight } from "./weights.js";
import { borrowWorkspace, returnWorkspace, type Workspace } from "./workspace.js";

export interface OptimizerOptions {
  /** The learning rate: a number or a scheduler. */
  lr?: Rate;
  /** A feature past this many is refused. */
  maxFeatures?: number;
}

/**
 * A rule that moves weights against a gradient. This class validates, gives each feature a slot and moves users'
 * weights to and from an array; a subclass writes `rule`, and `grow` if it keeps something for each feature.
 */
export abstract class Optimizer implements Saveable {
  /** The number of steps taken. */
  steps = 0;
  readonly maxFeatures: number;
  /** @internal */
  slots: Slots = new Slots();
  /** Whether `rule` moves weights that have no slope in the gradient. */
  protected readonly movesAll: boolean = false;
  /** @internal Whether `rule` also needs the weights that no gradient has named. */
  protected needsAll = false;
  private rate: Rate;
  private claimed = false;
  /** The number of slots while they are exactly an array's positions, else -1. */
  private positional = -1;

  constructor({ lr = 0.1, maxFeatures = MAX_FEATURES }: OptimizerOptions = {}) {
    this.rate = checkRate("lr", lr);
    this.maxFeatures = checkNumber("maxFeatures", maxFeatures, SIZE);
  }

  /** A number or a scheduler. It may be changed between steps. */
  get lr(): Rate {
    return this.rate;
  }

  set lr(rate: Rate) {
    this.rate = checkRate("lr", rate);
  }

  /** The rate of the next step. */
  get learningRate(): number {
    return rateAt(this.rate, this.steps);
  }

  /** Moves `w` in place, and returns it. An absent gradient is 0, and an absent weight starts at 0. */
  step<W extends Weights>(w: W, g: RawRow): W {
    const typed = w instanceof Float64Array && g instanceof Float64Array;
    if (typed && w.length === this.positional && g.length === w.length && this.stepArrays(w, g)) return w;
    const row = borrowRow();
    const workspace = borrowWorkspace();
    try {
      row.read(g);
      row.requireNumbers();
      checkWeights(w);
      if (Object.isFrozen(w) && !(w instanceof Map)) {
        throw new InputError("The weights are frozen, and step moves them in place.", { code: "read-only-weights" });
      }
      if (!this.stepAligned(w, row, workspace)) this.stepByName(w, row, workspace);
      const { size } = this.slots;
      if (typed && g.length === size && this.lead === undefined) {
        const layout = positionalLayout(size);
        if (this.slots.locate(layout) === layout.identity) this.positional = size;
      }
      return w;
    } finally {
      returnWorkspace();
      returnRow();
    }
  }

  /** Moves `w` to where the next gradient should be taken, and returns it. The next `step` moves it back. */
  lookAhead<W extends Weights>(w: W): W {
    checkWeights(w);
    for (const [name, weight] of this.shifted(w, 1)) writeWeight(w, name, weight);
    return w;
  }

  /** How far from a slot's weight its gradient is taken. Only an optimizer that looks ahead has this. */
  lead?(slot: number): number;

  snapshot(): Snapshot {
    return cannotSave("optimizer");
  }

  /** A few words for a log. `save` writes the state. */
  toJSON(): object {
    return { kind: kindOf(this), steps: this.steps, features: this.slots.size };
  }

  /** @internal Two models that shared an optimizer would silently mix their gradients. */
  claim(): void {
    if (this.claimed) {
      throw new InputError("The optimizer already belongs to a model. Give each model its own.", {
        code: "shared-part",
      });
    }
    this.claimed = true;
  }

  /** @internal One step, with a row of numbers as the gradient. `weights` has room for the row's new features. */
  stepRow(weights: Float64Array, row: Row, newNames: readonly string[]): void {
    const workspace = borrowWorkspace();
    try {
      this.stepIn(workspace, weights, row, newNames);
    } finally {
      returnWorkspace();
    }
  }

  /** @internal Its matrix, if its rule is Newton's with no domain and no forgetting. */
  plainInverse(): FactoredInverse | undefined {
    return undefined;
  }

  /** @internal The row's features that have no slot yet, if there is room for them. */
  newNames(row: Row): readonly string[] {
    return this.withinLimit(this.slots.newNames(row));
  }

  /** Moves the weights, which stand in their slots. If it throws, it must have changed nothing. */
  protected abstract rule(weights: Float64Array, gradient: Gradient): void;

  /** @internal One step on arrays whose positions are the slots. False if they hold anything but ordinary numbers. */
  protected stepArrays(w: Float64Array, g: Float64Array): boolean {
    const { gradient } = borrowWorkspace();
    try {
      if (!gradient.readArray(g, w)) return false;
      this.advance(w, gradient);
      return true;
    } finally {
      returnWorkspace();
    }
  }

  /** Called before the first step that has `size` slots. */
  protected grow(_size: number): void {}

  /** About how much memory `size` features take, names included. */
  protected bytesFor(size: number): number {
    return 100 * size;
  }

  /** The part of a snapshot's state that every optimizer has. */
  protected baseState(): Snapshot["state"] {
    return { lr: savedRate(this.rate), maxFeatures: this.maxFeatures, steps: this.steps, names: this.slots.names };
  }

  /** The options in `baseState`. */
  protected static baseOptions(state: State): OptimizerOptions {
    return { lr: restoreRate(state, "lr"), maxFeatures: state.number("maxFeatures") };
  }

  /** Restores the rest of `baseState`, and returns the number of slots. */
  protected restoreBase(state: State): number {
    this.steps = state.number("steps", COUNT);
    this.slots = new Slots(state.names("names"));
    state.expect("names", this.slots.size <= this.maxFeatures, "no more than maxFeatures");
    return this.slots.size;
  }

  private advance(weights: Float64Array, gradient: Gradient): void {
    this.rule(weights, gradient);
    this.steps++;
  }

  private stepIn(workspace: Workspace, weights: Float64Array, row: Row, newNames: readonly string[]): void {
    if (newNames.length > 0) {
      this.stepGrown(workspace, weights, row, newNames);
      return;
    }
    workspace.gradient.readRow(row, this.slots.locate(row.layout));
    this.advance(weights, workspace.gradient);
  }

  private stepGrown(workspace: Workspace, weights: Float64Array, row: Row, newNames: readonly string[]): void {
    const { size } = this.slots;
    this.grow(size + newNames.length);
    this.slots.addAll(newNames);
    this.positional = -1;
    try {
      this.stepIn(workspace, weights, row, []);
    } catch (error) {
      this.slots = new Slots(this.slots.names.slice(0, size));
      throw error;
    }
  }

  private withinLimit(names: readonly string[]): readonly string[] {
    if (this.slots.size + names.length <= this.maxFeatures) return names;
    throw tooManyFeatures(this.slots, names, this.maxFeatures, (size) => this.bytesFor(size));
  }

  /** The features of the row and of the weights that have no slot yet, in a layout's order. */
  private allNewNames(w: Weights, row: Row): readonly string[] {
    const names = new Set(this.slots.newNames(row));
    for (const name of weightNames(w)) {
      if (typeof name !== "string") refuse("A weight's name", name, "a string");
      if (this.slots.get(name) < 0) names.add(name);
    }
    return names.size === 0 ? [] : this.withinLimit(Layout.of([...names]).names);
  }

  /** The step of a steady stream on a record: the row's positions are the slots, and each has its weight in `w`. */
  private stepAligned(w: Weights, row: Row, workspace: Workspace): boolean {
    const { layout } = row;
    const { size } = this.slots;
    if (this.needsAll || this.lead !== undefined || !isRecord(w)) return false;
    if (layout.names.length !== size || this.slots.locate(layout) !== layout.identity) return false;
    const accessors = layout.accessors();
    workspace.weights = withRoom(workspace.weights, size);
    const { weights, gradient } = workspace;
    if (accessors === undefined || !accessors.read(w, weights)) return false;
    gradient.readRow(row, layout.identity);
    this.advance(weights, gradient);
    accessors.write(w, weights);
    return true;
  }

  private stepByName(w: Weights, row: Row, workspace: Workspace): void {
    const newNames = this.needsAll ? this.allNewNames(w, row) : this.newNames(row);
    const { size, names } = this.slots;
    const located = this.slots.locate(row.layout);
    const back = this.lead && this.shifted(w, -1);

    workspace.weights = withRoom(workspace.weights, size + newNames.length);
    const { weights, gradient } = workspace;
    for (let i = 0; i < newNames.length; i++) weights[size + i] = readWeight(w, newNames[i]);
    for (let i = 0; i < (this.movesAll ? size : located.length); i++) {
      const slot = this.movesAll ? i : located[i];
      if (slot >= 0) weights[slot] = back?.get(names[slot]) ?? readWeight(w, names[slot]);
    }

    this.stepIn(workspace, weights, row, newNames);

    if (back) for (const [name, weight] of back) writeWeight(w, name, weight);
    for (let i = 0; i < (this.movesAll ? this.slots.size : gradient.count); i++) {
      const slot = this.movesAll ? i : gradient.slots[i];
      writeWeight(w, this.slots.names[slot], weights[slot]);
    }
  }

  /** The weights in `w` that have a lead, moved along it (1) or back (-1). */
  private shifted(w: Weights, direction: 1 | -1): Map<string, number> {
    const moved = new Map<string, number>();
    if (this.lead === undefined) return moved;
    for (const name of weightNames(w)) {
      const slot = this.slots.get(name);
      if (slot >= 0) moved.set(name, readWeight(w, name) + direction * this.lead(slot));
    }
    return moved;
  }
}
