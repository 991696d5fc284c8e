import { BOUNDED } from "../core/check.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Encoder } from "../features/encoder.js";
import { type AdaptiveOptions, withDefaults } from "../features/options.js";
import type { Estimate } from "./estimate.js";
import { GaussianFilter, type Prior } from "./gaussian-filter.js";

/** An encoder, and for each score a filter for each of the priors. The first prior is the steady one. */
export class Ensemble {
  readonly encoder: Encoder;
  /** Score by score. */
  readonly filters: GaussianFilter[] = [];
  private logWeights = 0;
  /** The estimate whose row the filters last read. */
  private latest: Estimate | undefined = undefined;

  constructor(
    options: AdaptiveOptions,
    readonly priors: readonly Prior[],
  ) {
    this.encoder = new Encoder(withDefaults(options));
    this.addScore();
  }

  get scores(): number {
    return this.filters.length / this.priors.length;
  }

  /** Adds the filters of one more score, and returns them. */
  addScore(): GaussianFilter[] {
    const { dense, tail } = this.encoder;
    const added = this.priors.map((prior) => new GaussianFilter(prior, dense.size, tail.size));
    this.filters.push(...added);
    this.latest = undefined;
    return added;
  }

  /** Encodes a row, and has each filter read it. */
  read(row: Row, estimate: Estimate): void {
    const { filters } = this;
    const { features, readings } = estimate;
    this.encoder.encode(row, features);
    for (let i = 0; i < filters.length; i++) filters[i].read(features, readings[i]);
    estimate.row.copy(row);
    estimate.owner = this;
    this.latest = estimate;
  }

  /** Whether `estimate` is still that of this row, as it is when a row is predicted and then learned. */
  recalls(row: Row, estimate: Estimate): boolean {
    return this.latest === estimate && estimate.owner === this && estimate.row.equals(row);
  }

  /** A sample weight beside the weights' geometric mean, which makes their unit as irrelevant as a feature's. */
  weigh(weight: number): number {
    if (weight !== 1) this.logWeights += Math.log(weight);
    const usual = this.logWeights === 0 ? 1 : Math.exp(this.logWeights / (this.encoder.rows + 2));
    return Math.min(Math.max(weight / usual, 1e-12), 1e12);
  }

  /** Learns the row last read, by the step in each of its readings. */
  learn(row: Row, { features, readings, changes }: Estimate): void {
    const { filters } = this;
    this.latest = undefined;
    for (let i = 0; i < filters.length; i++) filters[i].update(features, readings[i]);
    if (changes.length > 0) changes.length = 0;
    this.encoder.learn(row, features, changes);
    for (let at = 0; at < changes.length; at++) {
      for (let i = 0; i < filters.length; i++) filters[i].apply(changes[at], readings[i]);
    }
  }

  state(): Snapshot["state"] {
    const filters = this.filters.map((filter) => filter.state(this.encoder.tail.size));
    return { ...this.encoder.state(), logWeights: this.logWeights, filters };
  }

  /** Fills a new ensemble that is to have so many scores. */
  restore(state: State, scores: number): void {
    const { encoder, filters, priors } = this;
    const saved = state.parts("filters");
    state.expect("filters", saved.length === priors.length * scores, `${priors.length * scores} filters`);
    while (filters.length < saved.length) this.addScore();
    encoder.restore(state);
    this.logWeights = state.number("logWeights", BOUNDED);
    for (const [i, filter] of filters.entries()) filter.restore(saved[i], encoder.dense.size, encoder.tail.size);
  }
}
