import { COUNT } from "../core/check.js";
import type { Label } from "../core/labels.js";
import { Classifier, Model, Regressor } from "../core/model.js";
import { Row } from "../core/row.js";
import type { RowBlock } from "../core/row-block.js";
import { Scores } from "../core/scores.js";
import type { Class, Snapshot, State } from "../core/state.js";
import { logLossOf } from "../metrics/classification.js";
import { KeyField } from "../models/keyed/key.js";
import { KeyedClassifier, KeyedRegressor } from "../models/keyed/keyed.js";
import { type Part, StaleCopy } from "./stale-copy.js";
import { type Staleness, stalenessOf, Trial } from "./trial.js";

/** Before this many rows a model is mostly its prior. */
const FIRST_COPY = 8;
/** A copy is made each time the rows grow by this share. Two are kept, so each meets about a quarter more rows. */
const GROWTH = 1 / 8;
const COPIES = 2;
/** An endless stream still gets new copies. */
const LONGEST_GAP = 2 ** 18;
/** Each copy is scored on enough rows of each gap to tell its loss within this share, but on no fewer or more than these. */
const PRECISION = 0.005;
const FEWEST_SCORED = 128;
const MOST_SCORED = 1024;
/** A small sample would miss a rare class altogether, so a classifier's must hold this much log loss. */
const FEWEST_NATS = 64;
/** Older trials would have no say. */
const TRIALS = 10;
/** Keeps the sums finite when a model diverges. */
export const LARGEST_LOSS = 1e250;

export type Keyed = KeyedClassifier | KeyedRegressor;

export function asKeyed(model: Model): Keyed | undefined {
  return model instanceof KeyedClassifier || model instanceof KeyedRegressor ? model : undefined;
}

export function bounded(loss: number): number {
  return Number.isNaN(loss) ? LARGEST_LOSS : Math.min(loss, LARGEST_LOSS);
}

/** Measures what a frozen model will lose, by freezing copies along the way and scoring them on the rows that follow. */
export class Audit {
  private copies: StaleCopy[] = [];
  /** Oldest first. The last ones belong to `copies`. */
  private trials: Trial[] = [];
  private nextCopy = FIRST_COPY;
  /** Each copy's loss on the row in hand, and its weight, which is 0 if the row is not in the copy's sample. */
  private readonly losses = new Float64Array(COPIES);
  private readonly weights = new Float64Array(COPIES);
  private readonly classifies: boolean;
  private readonly keyed: Keyed | undefined;
  private readonly keyField: KeyField | undefined;
  private readonly live: (key: string) => Model;
  private readonly scratch = new Row();
  private readonly scores = new Scores();

  constructor(model: Model) {
    const keyed = asKeyed(model);
    this.classifies = model instanceof Classifier;
    this.keyed = keyed;
    this.keyField = keyed && new KeyField(keyed.by);
    this.live = keyed ? (key) => keyed.router.models.reading(key) : () => model;
    // A model that cannot be saved cannot be copied either, and its frozen view would go on learning.
    if (model.snapshot === Model.prototype.snapshot) this.nextCopy = Number.POSITIVE_INFINITY;
  }

  /** How many rows a model without keys may learn before they are shown here. A new copy is made by `before`. */
  slack(learned: number): number {
    return this.copies.every((copy) => copy.hasParts) ? this.nextCopy - learned : 0;
  }

  /** `before` and `after` for the first rows of a block, within the `slack`. */
  addBlock(block: RowBlock, count: number, losses: Float64Array, clock: number, learned: number): void {
    const { copies, trials } = this;
    for (let index = 0; index < copies.length; index++) {
      const copy = copies[index];
      const trial = trials[trials.length - copies.length + index];
      const part = copy.meet("", this.live) as Part;
      trial.addLive(losses, count);
      for (let i = -1; ; ) {
        i = copy.nextDrawn(part, clock + i + 1) - clock;
        if (i >= count) break;
        const stale = this.lossOf(part.model, block.read(i, this.scratch), block.label(i));
        trial.addStale(losses[i], stale, 1 / part.chance);
      }
      copy.pass(count);
    }
    if (learned >= this.nextCopy) this.copy(learned);
  }

  /** Scores the copies on a row that the model has yet to learn. `clock` numbers the row. */
  before(row: Row, key: string, label: Label, clock: number): void {
    for (let i = 0; i < this.copies.length; i++) {
      const copy = this.copies[i];
      const part = copy.meet(key, this.live);
      this.weights[i] = 0;
      if (part === undefined || copy.nextDrawn(part, clock) > clock) continue;
      this.weights[i] = 1 / part.chance;
      this.scratch.copy(row);
      this.losses[i] = this.lossOf(part.model, this.scratch, label);
    }
  }

  /** Counts that row, now that the live model has taken it at `loss`, and has learned `learned` rows. */
  after(loss: number, learned: number): void {
    const { copies, trials } = this;
    for (let i = 0; i < copies.length; i++) {
      copies[i].pass(1);
      trials[trials.length - copies.length + i].add(loss, this.losses[i], this.weights[i]);
    }
    if (learned >= this.nextCopy) this.copy(learned);
  }

  staleness(): Staleness | undefined {
    return stalenessOf(this.trials);
  }

  private lossOf(model: Model, row: Row, label: Label): number {
    const { scores } = this;
    this.keyField?.take(row);
    model.engine.score(row, scores);
    return bounded(this.classifies ? logLossOf(label, scores) : (scores.value - (label as number)) ** 2);
  }

  private copy(learned: number): void {
    const gap = Math.min(Math.ceil(GROWTH * learned), LONGEST_GAP);
    this.nextCopy = learned + gap;
    const copy = StaleCopy.at(learned, this.keyed?.size ?? 1, this.rowsToScore() / gap);
    this.copies = [...this.copies, copy].slice(-COPIES);
    this.trials = [...this.trials, new Trial()].slice(-TRIALS);
  }

  /** On a steady stream a copy's losses are nearly the live model's, and a few rows show that. The oldest copy tells. */
  private rowsToScore(): number {
    const { copies, trials } = this;
    const trial = trials[trials.length - COPIES];
    if (trial === undefined) return MOST_SCORED;
    const forPrecision = (copies[0].rowRate * trial.rows * (trial.error / PRECISION) ** 2) / COPIES;
    const needed = Math.max(
      forPrecision,
      FEWEST_SCORED,
      this.classifies ? (FEWEST_NATS * trial.rows) / trial.liveLoss : 0,
    );
    return Math.min(needed, MOST_SCORED) || MOST_SCORED;
  }

  state(): Snapshot["state"] {
    const { nextCopy, copies, trials } = this;
    return { nextCopy, copies: copies.map((copy) => copy.state()), trials: trials.map((trial) => trial.state()) };
  }

  static restore(state: State, model: Model): Audit {
    const audit = new Audit(model);
    audit.trials = state.parts("trials").map(Trial.restore);
    audit.nextCopy = state.number("nextCopy", COUNT);
    const base: Class<Model> = model instanceof Classifier ? Classifier : Regressor;
    audit.copies = state.parts("copies").map((copy) => StaleCopy.restore(copy, base));
    state.expect("copies", audit.copies.length === Math.min(COPIES, audit.trials.length), "those of the last trials");
    return audit;
  }
}
