import type { State } from "../core/state.js";

/** Each later trial leaves an earlier one this share of its say. */
const FADE = 0.6;

const SUMS = ["rows", "liveLoss", "weight", "staleLoss", "excess", "squaredExcess"] as const;

/** Mean losses of the latest rows: log losses, or squared errors. */
export interface Staleness {
  /** Of the model that had every earlier label. */
  readonly live: number;
  /** Of a frozen copy that has had no label since it was made. */
  readonly stale: number;
  /** By how many standard errors the copies did worse. */
  readonly evidence: number;
}

/**
 * How one frozen copy did on the rows after it. It sees a sample of them, each weighed by one over its chance (Horvitz
 * and Thompson). Only its excess is taken from that, as the live loss is known for every row and holds most of the noise.
 */
export class Trial {
  rows = 0;
  liveLoss = 0;
  weight = 0;
  staleLoss = 0;
  excess = 0;
  squaredExcess = 0;

  /** Counts a row. Its `weight` is 0 if the copy was not scored on it. */
  add(liveLoss: number, staleLoss: number, weight: number): void {
    this.rows++;
    this.liveLoss += liveLoss;
    if (weight > 0) this.addStale(liveLoss, staleLoss, weight);
  }

  /** Counts many rows, of which `addStale` is then told those that the copy was scored on. */
  addLive(losses: Float64Array, count: number): void {
    let sum = this.liveLoss;
    for (let i = 0; i < count; i++) sum += losses[i];
    this.rows += count;
    this.liveLoss = sum;
  }

  addStale(liveLoss: number, staleLoss: number, weight: number): void {
    const excess = weight * (staleLoss - liveLoss);
    this.weight += weight;
    this.staleLoss += weight * staleLoss;
    this.excess += excess;
    this.squaredExcess += excess * excess;
  }

  /** The copy's loss over the live model's. */
  get ratio(): number {
    const live = this.liveLoss / this.rows;
    // A wild row of the live model's that falls in the sample is taken away many times over.
    const least = Math.min(live, this.staleLoss / this.weight) / 2;
    return live > 0 ? Math.max(live + this.excess / this.weight, least) / live : 1;
  }

  /** The standard error of `ratio`, or NaN if the copy has not been scored. */
  get error(): number {
    return Math.sqrt(this.squaredExcess) / this.weight / (this.liveLoss / this.rows);
  }

  state(): Record<string, number> {
    return Object.fromEntries(SUMS.map((sum) => [sum, this[sum]]));
  }

  static restore(state: State): Trial {
    const trial = new Trial();
    for (const sum of SUMS) trial[sum] = state.number(sum);
    return trial;
  }
}

/**
 * What trials, oldest first, say of the next copy: the live loss times their weighted median ratio. A mean would be
 * ruled by the one copy that followed a passing trend.
 */
export function stalenessOf(trials: readonly Trial[]): Staleness | undefined {
  const scored = trials
    .map((trial, i) => ({ trial, fade: FADE ** (trials.length - i) }))
    .filter(({ trial }) => trial.weight > 0)
    .sort((a, b) => a.trial.ratio - b.trial.ratio);
  const total = (term: (trial: Trial) => number, power = 1): number =>
    scored.reduce((sum, { trial, fade }) => sum + fade ** power * term(trial), 0);
  const rows = total((trial) => trial.rows);
  const live = total((trial) => trial.liveLoss) / rows;
  const evidence = total((trial) => trial.excess) / Math.sqrt(total((trial) => trial.squaredExcess, 2));
  let below = 0;
  for (const { trial, fade } of scored) {
    below += fade * trial.rows;
    if (below >= rows / 2) return { live, stale: live * trial.ratio, evidence };
  }
  return undefined;
}
