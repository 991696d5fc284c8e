import type { Snapshot, State } from "../core/state.js";
import { CURVATURE, GAIN, TAIL_MEAN, TAIL_VARIANCE, VARIANCE } from "../family/family.js";
import type { Change } from "../features/changes.js";
import type { FeatureVector } from "../features/vector.js";
import { elapsed, LOOSEST } from "../step/filters.js";
import { FIRST_FILTER, HAS_TAIL, MEMBERS, readingAt, SCORES, TARGET, vectorAt, WEIGHT } from "../step/layout.js";
import { INDICATOR } from "./linear-score.js";
import type { Prior } from "./priors.js";
import { TailWeights } from "./tail-weights.js";

/** With many classes, a row tells of its own, and of those that it pulls down by more than this. */
const INFORMATIVE = 0.05;

/**
 * Each filter's weights outside its matrix, with a variance each and no covariance. They hand the kernel their part of
 * a reading, and take their part of its step. A feature that is seen for the first time adds nothing, so that a column
 * of IDs changes nothing.
 */
export class Tails {
  /** Score by score. Empty until the encoder has a tail. */
  weights: TailWeights[] = [];

  constructor(private readonly priors: readonly Prior[]) {}

  of(score: number, member: number): TailWeights | undefined {
    return this.weights[score * this.priors.length + member];
  }

  /** Makes room for so many scores and entries. */
  cover(scores: number, entries: number): void {
    const { weights, priors } = this;
    while (entries > 0 && weights.length < scores * priors.length) {
      weights.push(new TailWeights(priors[weights.length % priors.length].tail, entries));
    }
    for (const tail of weights) tail.cover(entries);
  }

  read({ count, entries, scaled }: FeatureVector, m: Float64Array): void {
    const members = this.priors.length;
    m[HAS_TAIL] = Number(count > 0 && this.weights.length > 0);
    for (let filter = 0; count > 0 && filter < this.weights.length; filter++) {
      const { cells, values } = this.weights[filter];
      let mean = 0;
      let variance = 0;
      for (let i = 0; i < count; i++) {
        if (entries[i] < 0) continue;
        const cell = cells[entries[i]];
        mean += values[cell] * scaled[i];
        variance += values[cell + 1] * scaled[i] * scaled[i];
      }
      const reading = readingAt(m, Math.floor(filter / members), filter % members);
      m[reading + TAIL_MEAN] = mean;
      m[reading + TAIL_VARIANCE] = variance;
    }
  }

  /** Takes the step that the kernel has just taken. */
  learn({ count, entries, scaled }: FeatureVector, m: Float64Array): void {
    if (m[WEIGHT] === 0) return;
    for (let filter = 0; filter < this.weights.length; filter++) {
      const [score, member] = [Math.floor(filter / m[MEMBERS]), filter % m[MEMBERS]];
      const tail = this.weights[filter];
      const prior = this.priors[member];
      const reading = readingAt(m, score, member);
      const shrinkage = m[reading + CURVATURE] / (1 + m[reading + CURVATURE] * m[reading + VARIANCE]);
      const drift = prior.drift * elapsed(m, score);
      const isInformed = isInformative(m, score, reading);
      for (let i = 0; i < count; i++) {
        if (entries[i] < 0) continue;
        const cell = isInformed ? tail.own(entries[i]) : tail.cells[entries[i]];
        if (cell === 0) continue;
        const { values } = tail;
        const u = values[cell + 1] * scaled[i];
        values[cell] += m[reading + GAIN] * u;
        values[cell + 1] *= Math.max(0, 1 - shrinkage * u * scaled[i]);
        if (values[cell + 1] < prior.tail) values[cell + 1] += drift;
      }
    }
  }

  /** Follows a change of the features that came with the row last learned. */
  apply(change: Change, m: Float64Array): void {
    if (change.kind === "number" || change.entry < 0) return;
    const { entry } = change;
    for (let filter = 0; filter < this.weights.length; filter++) {
      const [score, member] = [Math.floor(filter / m[MEMBERS]), filter % m[MEMBERS]];
      const tail = this.weights[filter];
      const prior = this.priors[member].tail;
      const dense = vectorAt(m, score, FIRST_FILTER + member);
      if (change.kind === "recentred") {
        m[dense] += change.shift * tail.weight(entry);
        tail.set(entry, change.stretch * tail.weight(entry), prior);
        continue;
      }
      if (change.kind === "indicator") m[dense + change.slot] += tail.weight(entry) / INDICATOR;
      tail.reset(entry);
      const reading = readingAt(m, score, member);
      if (change.kind !== "entered" || m[WEIGHT] === 0 || !isInformative(m, score, reading)) continue;
      const variance =
        prior / (1 + (prior * m[reading + CURVATURE]) / (1 + m[reading + CURVATURE] * m[reading + VARIANCE]));
      tail.set(entry, m[reading + GAIN] * variance * change.sign, variance);
    }
  }

  inflate(factor: number): void {
    for (const tail of this.weights) tail.inflate(factor, LOOSEST);
  }

  /** For a third class: the one score of two is split evenly between them. */
  split(entries: number): void {
    const first = this.weights.slice();
    this.cover(2, entries);
    for (const [member, tail] of first.entries()) {
      for (let entry = 0; entry < entries; entry++) {
        if (tail.cells[entry] === 0) continue;
        this.of(1, member)?.set(entry, tail.weight(entry) / 2, tail.variance(entry));
        tail.set(entry, -tail.weight(entry) / 2, tail.variance(entry));
      }
    }
  }

  state(entries: number): Snapshot["state"][] {
    return this.weights.map((tail) => tail.state(entries));
  }

  restore(state: State, scores: number, entries: number): void {
    const saved = state.parts("tails");
    state.expect("tails", saved.length === (entries > 0 ? scores * this.priors.length : 0), "one for each filter");
    this.cover(scores, entries);
    for (const [i, tail] of this.weights.entries()) tail.restore(saved[i], entries);
  }
}

/** Whether a step says enough to give the row's tail features cells of their own. */
function isInformative(m: Float64Array, score: number, reading: number): boolean {
  return m[SCORES] === 1 || score === m[TARGET] || Math.abs(m[reading + GAIN]) > INFORMATIVE;
}
