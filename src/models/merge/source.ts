import type { Column } from "../../features/dense.js";
import type { Encoder } from "../../features/encoder.js";
import type { Ensemble } from "../../filter/ensemble.js";
import type { GaussianFilter } from "../../filter/gaussian-filter.js";
import { constant, Evidence, type Term } from "./evidence.js";

/** What rounding may leave of a precision that is taken from itself. */
const ROUNDED = 0.999;
const HALVINGS = 8;

export function columnKey({ field, category, lacks }: Column): string {
  return JSON.stringify([field, category, lacks]);
}

/** Precision, and precision times the mean, of one weight. */
export type Belief = [precision: number, information: number];

/**
 * What one model brings to a merge: what its steady filters know, less what it had from its base.
 * A model with no base brings all that it knows, the prior included.
 */
export class Source {
  readonly encoder: Encoder;
  readonly slots: ReadonlyMap<string, number>;
  /** How much the base's rows count in this model, which has changed the unit of its variances since. */
  readonly inherited: number;

  /**
   * `scores` holds, for each score of the merged model, this model's own and the sign that it has there.
   * `unmet` are the merged model's scores of classes that this one has never met.
   */
  constructor(
    readonly ensemble: Ensemble,
    private readonly scores: readonly (readonly [score: number, sign: number])[],
    readonly base?: Source,
    private readonly unmet: readonly number[] = [],
  ) {
    this.encoder = ensemble.encoder;
    this.slots = new Map(this.encoder.dense.columns.map((column, i) => [columnKey(column), i + 1]));
    this.inherited = base ? Math.exp(base.ensemble.inflation - ensemble.inflation) : 1;
  }

  /** The rows that it has learned beyond its base. */
  get rows(): number {
    return this.encoder.rows - (this.base?.encoder.rows ?? 0);
  }

  filter(score: number): GaussianFilter {
    return this.ensemble.filters[this.scores[score][0] * this.ensemble.members];
  }

  weights(score: number): Float64Array {
    return this.filter(score).weights.map((weight) => this.scores[score][1] * weight);
  }

  /** On its own dense features. Also gives the share of the base's evidence that it had, and that is now taken out. */
  dense(score: number): [evidence: Evidence, share: number] {
    const { base, inherited } = this;
    const own = this.all(score);
    if (base === undefined || !this.keepsScalesOf(base)) return [own, 0];
    const shared = this.shared(base, score);
    // After a jump in level a filter has dropped some of what it inherited.
    let [low, high] = [own.holds(shared, ROUNDED * inherited) ? 1 : 0, 1];
    for (let step = 0; step < HALVINGS && low < high; step++) {
      if (own.holds(shared, (inherited * (low + high)) / 2)) low = (low + high) / 2;
      else high = (low + high) / 2;
    }
    return [own.add(shared, -low * inherited), low];
  }

  /** The mean square, over its rows, of the difference between its first score and that of other dense weights. */
  distance(weights: Float64Array): number {
    const difference = this.weights(0).map((weight, slot) => weight - weights[slot]);
    const own = this.all(0);
    return own.times(difference).reduce((sum, entry, slot) => sum + entry * difference[slot], 0) / own.precision[0];
  }

  /** The entry that a feature has in the tail, or -1 if it has none or has left for the matrix. */
  entry(key: number): number {
    const entry = this.encoder.tail.find(key);
    return entry >= 0 && this.encoder.tail.seen(entry) > 0 ? entry : -1;
  }

  /** On what one unit of a feature in the tail adds, beyond the prior. */
  tail(score: number, key: number): Belief {
    const own = this.learned(score, key);
    const shared = this.base?.learned(score, key) ?? [0, 0];
    const share = shared[0] > 0 ? Math.min(this.inherited, own[0] / shared[0]) : 0;
    return [own[0] - share * shared[0], own[1] - share * shared[1]];
  }

  private learned(score: number, key: number): Belief {
    const entry = this.entry(key);
    const { tail, prior } = this.filter(score);
    if (entry < 0 || tail.cells[entry] === 0) return [0, 0];
    const precision = 1 / Math.max(tail.variance(entry), 1e-150);
    const scale = this.encoder.tail.scale(entry);
    const information = this.scores[score][1] * precision * tail.weight(entry);
    return [Math.max(0, precision - 1 / prior.tail) * scale * scale, information * scale];
  }

  private keepsScalesOf({ slots, encoder }: Source): boolean {
    const { scales } = this.encoder.dense;
    return [...slots].every(([key, from]) =>
      scales.continues(this.slots.get(key) as number, encoder.dense.scales, from),
    );
  }

  private all(score: number): Evidence {
    const evidence = Evidence.of(this.weights(score), this.filter(score).covariance.factors());
    return this.unmet.includes(score) ? this.withAbsence(evidence) : evidence;
  }

  /**
   * Rows without a class are evidence against it, which no filter has taken. One would have given it a chance of about
   * 1/t at row t, so ended with a score of -log(rows) around these rows, and a precision of log(rows), the sum of 1/t.
   */
  private withAbsence(evidence: Evidence): Evidence {
    const log = Math.log1p(this.encoder.rows);
    evidence.addRow([[0, 1]], log, -log * log);
    for (const slot of this.slots.values()) {
      if (this.encoder.dense.scales.factor(slot) > 0) evidence.addRow([[slot, 1]], log, 0);
    }
    return evidence;
  }

  /** The base's evidence as this model holds it, with the prior of the features that have come since. */
  private shared(base: Source, score: number): Evidence {
    const { columns, scales } = this.encoder.dense;
    const terms = columns.map((column, i): Term => {
      const [origin, growth] = scales.restating(i + 1);
      const slot = base.slots.get(columnKey(column));
      if (slot === undefined) return constant(origin);
      const [baseOrigin, baseGrowth] = base.encoder.dense.scales.restating(slot);
      return { slot, scale: baseGrowth / growth, offset: origin - (baseOrigin * baseGrowth) / growth };
    });
    const shared = base.all(score).restated([constant(1), ...terms]);
    for (const [i, { slot }] of terms.entries()) {
      const [, growth] = scales.restating(i + 1);
      if (slot === 0) shared.addRow([[i + 1, 1 / growth]], 1 / this.filter(score).prior.weight, 0);
    }
    return shared;
  }
}
