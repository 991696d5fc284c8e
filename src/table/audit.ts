import { COUNT } from "../core/check.js";
import type { Label } from "../core/labels.js";
import { Classifier, Model, Regressor, score } from "../core/model.js";
import { Row } from "../core/row.js";
import { Scores } from "../core/scores.js";
import type { Class, Snapshot, State } from "../core/state.js";
import { logLossOf } from "../metrics/classification.js";
import { KeyField } from "../models/keyed/key.js";
import { KeyedClassifier, KeyedRegressor } from "../models/keyed/keyed.js";
import { mix } from "./mix.js";
import { StaleCopy } from "./stale-copy.js";

/** Before this many rows a model is mostly its prior. */
const FIRST_COPY = 8;
/** A copy is made each time the rows grow by this share. Two are kept, so each meets about a quarter more rows. */
const GROWTH = 1 / 8;
const COPIES = 2;
/** An endless stream still gets new copies. */
const LONGEST_GAP = 2 ** 18;
/** Each copy is scored on about this many rows of each gap. */
const SCORED_ROWS = 1024;
/** What the sums keep at each copy. */
const FADE = 0.7;
/** Keeps the sums finite when a model diverges. */
const LARGEST_LOSS = 1e250;

const SUMS = ["rows", "liveLoss", "weight", "staleLoss", "excess", "squaredExcess"] as const;

export type Keyed = KeyedClassifier | KeyedRegressor;

export function asKeyed(model: Model): Keyed | undefined {
  return model instanceof KeyedClassifier || model instanceof KeyedRegressor ? model : undefined;
}

export function bounded(loss: number): number {
  return Number.isNaN(loss) ? LARGEST_LOSS : Math.min(loss, LARGEST_LOSS);
}

/** Mean losses of the latest rows: log losses, or squared errors. */
export interface Staleness {
  /** Of the model that had every earlier label. */
  readonly live: number;
  /** Of frozen copies that had no label of the rows since they were made. */
  readonly stale: number;
  /** The standard error of their difference. */
  readonly error: number;
}

/**
 * Measures what a frozen model will lose, by freezing copies along the way and scoring them on the rows that follow.
 *
 * The copies see a sample of rows, each weighed by one over its chance (Horvitz and Thompson). Only their excess over
 * the live model is taken from that sample, as the live loss is known for every row and holds most of the noise.
 */
export class Audit {
  private copies: StaleCopy[] = [];
  private nextCopy = FIRST_COPY;
  private rows = 0;
  private liveLoss = 0;
  private weight = 0;
  private staleLoss = 0;
  private excess = 0;
  private squaredExcess = 0;
  /** The weight and the weighted loss that the copies gave the row in hand. */
  private rowWeight = 0;
  private rowLoss = 0;
  private readonly keyed: Keyed | undefined;
  private readonly keyField: KeyField | undefined;
  private readonly live: (key: string) => Model;
  private readonly scratch = new Row();
  private readonly scores = new Scores();

  constructor(model: Model) {
    const keyed = asKeyed(model);
    this.keyed = keyed;
    this.keyField = keyed && new KeyField(keyed.by);
    this.live = keyed ? (key) => keyed.reading(key) : () => model;
    // A model that cannot be saved cannot be copied either, and its frozen view would go on learning.
    if (model.snapshot === Model.prototype.snapshot) this.nextCopy = Number.POSITIVE_INFINITY;
  }

  /** Scores the copies on a row that the model has yet to learn. `clock` numbers the row. */
  before(row: Row, key: string, label: Label, clock: number): void {
    this.rowWeight = 0;
    this.rowLoss = 0;
    for (let i = 0; i < this.copies.length; i++) {
      const copy = this.copies[i];
      const part = copy.meet(key, this.live);
      if (part === undefined || mix(clock, copy.seed) >= part.rate) continue;
      this.rowWeight += 1 / part.chance;
      this.rowLoss += this.lossOf(part.model, row, label) / part.chance;
    }
  }

  /** Counts that row, now that the live model has taken it at `loss`, and has learned `learned` rows. */
  after(loss: number, learned: number): void {
    const { copies, rowWeight, rowLoss } = this;
    for (let i = 0; i < copies.length; i++) copies[i].pass();
    if (copies.length > 0) {
      this.rows++;
      this.liveLoss += loss;
    }
    if (rowWeight > 0) {
      const excess = rowLoss - rowWeight * loss;
      this.weight += rowWeight;
      this.staleLoss += rowLoss;
      this.excess += excess;
      this.squaredExcess += excess * excess;
    }
    if (learned >= this.nextCopy) this.copy(learned);
  }

  staleness(): Staleness | undefined {
    if (this.weight === 0) return undefined;
    const live = this.liveLoss / this.rows;
    const corrected = live + this.excess / this.weight;
    const sampled = this.staleLoss / this.weight;
    // A wild row of the live model's that falls in the sample is taken away many times over.
    const stale = Math.max(corrected, Math.min(live, sampled) / 2);
    return { live, stale, error: Math.sqrt(this.squaredExcess) / this.weight };
  }

  private lossOf(model: Model, row: Row, label: Label): number {
    const { scratch, scores } = this;
    scratch.copy(row);
    this.keyField?.take(scratch);
    score(model, scratch, scores);
    return bounded(model instanceof Classifier ? logLossOf(label, scores) : (scores.value - (label as number)) ** 2);
  }

  private copy(learned: number): void {
    const gap = Math.min(Math.ceil(GROWTH * learned), LONGEST_GAP);
    this.nextCopy = learned + gap;
    this.copies = [...this.copies, StaleCopy.at(learned, this.keyed?.size ?? 1, SCORED_ROWS / gap)].slice(-COPIES);
    for (const sum of SUMS) this[sum] *= sum === "squaredExcess" ? FADE * FADE : FADE;
  }

  state(): Snapshot["state"] {
    const sums = Object.fromEntries(SUMS.map((sum) => [sum, this[sum]]));
    return { ...sums, nextCopy: this.nextCopy, copies: this.copies.map((copy) => copy.state()) };
  }

  static restore(state: State, model: Model): Audit {
    const audit = new Audit(model);
    for (const sum of SUMS) audit[sum] = state.number(sum);
    audit.nextCopy = state.number("nextCopy", COUNT);
    const base: Class<Model> = model instanceof Classifier ? Classifier : Regressor;
    audit.copies = state.parts("copies").map((copy) => StaleCopy.restore(copy, base));
    state.expect("copies", audit.copies.length <= COPIES, `at most ${COPIES} copies`);
    return audit;
  }
}
