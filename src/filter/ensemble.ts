import { FINITE } from "../core/check.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Encoder } from "../features/encoder.js";
import type { AdaptiveOptions } from "../features/options.js";
import type { Estimate } from "./estimate.js";
import { GaussianFilter, LOOSEST, type Prior } from "./gaussian-filter.js";
import { SampleWeights } from "./sample-weights.js";
import { type Loss, StaleForecasts } from "./stale-forecasts.js";

/** An encoder, and for each score a filter for each of the priors: the members. The first is the steady one. */
export class Ensemble {
  readonly encoder: Encoder;
  /** Score by score. */
  readonly filters: GaussianFilter[] = [];
  readonly members: number;
  readonly stale: StaleForecasts;
  readonly sampleWeights: SampleWeights = new SampleWeights();
  /** Each member's usual moderation, by which its weights count. Only a classifier's are not 1. */
  moderations: Float64Array;
  /** The deviation whose square is the unit of the filters' variances. Only a regressor's is not 1. */
  noise = 1;
  /** The logarithm of all that the variances have been multiplied by, as their unit changed. */
  inflation = 0;
  /** The estimate whose row the filters last read. */
  private latest: Estimate | undefined = undefined;

  /** Without drift, only the first of the priors is used. */
  constructor(
    options: Required<AdaptiveOptions>,
    private readonly priors: readonly Prior[],
    loss: Loss,
  ) {
    this.encoder = new Encoder(options);
    this.members = options.drift ? priors.length : 1;
    this.moderations = new Float64Array(this.members).fill(1);
    this.stale = new StaleForecasts(this.filters, this.members, loss);
    this.addScore();
  }

  get scores(): number {
    return this.filters.length / this.members;
  }

  /** Adds the filters of one more score, and returns them. */
  addScore(): GaussianFilter[] {
    const { dense, tail } = this.encoder;
    const added = this.priors.slice(0, this.members).map((prior) => new GaussianFilter(prior, dense.size, tail.size));
    this.filters.push(...added);
    this.stale.restart();
    this.latest = undefined;
    return added;
  }

  /** Encodes a row, and has each filter read it. */
  read(row: Row, estimate: Estimate): void {
    const { filters } = this;
    const { features, readings } = estimate;
    this.encoder.encode(row, features);
    for (let i = 0; i < filters.length; i++) filters[i].read(features, readings[i]);
    this.latest = undefined;
    estimate.owner = undefined;
  }

  /** Notes that `estimate` is that of this row, which may well be learned next. */
  remember(row: Row, estimate: Estimate): void {
    estimate.row.copy(row);
    estimate.owner = this;
    this.latest = estimate;
  }

  /** Whether `estimate` was remembered for this row, and nothing has happened since. */
  recalls(row: Row, estimate: Estimate): boolean {
    return this.latest === estimate && estimate.owner === this && estimate.row.equals(row);
  }

  /** Sets the estimate's `weight` from a sample weight. The first move in learning a row. True if it read the row anew. */
  weigh(estimate: Estimate, weight: number): boolean {
    const { sampleWeights } = this;
    const { unit } = sampleWeights;
    const moved = sampleWeights.add(weight) && unit > 0;
    if (moved) this.restate(estimate, sampleWeights.unit / unit);
    estimate.weight = weight / sampleWeights.unit;
    return moved;
  }

  /** Learns the row last read, by the step in each of its readings. */
  learn(row: Row, { features, readings, changes, weight }: Estimate): void {
    const { filters, encoder } = this;
    this.latest = undefined;
    for (let i = 0; i < filters.length; i++) {
      readings[i].elapsed = Math.min(weight, 1);
      filters[i].update(features, readings[i]);
    }
    if (changes.length > 0) changes.length = 0;
    encoder.learn(row, features, changes);
    for (let at = 0; at < changes.length; at++) {
      for (let i = 0; i < filters.length; i++) filters[i].apply(changes[at], readings[i], this.noise);
    }
    this.stale.learn(changes, encoder.rows, encoder.dense.size);
  }

  /** Widens the variances, for when the noise's variance has proved `factor` times smaller. */
  inflate(factor: number): void {
    for (const filter of this.filters) filter.inflate(factor, LOOSEST);
    this.inflation += Math.log(factor);
  }

  state(): Snapshot["state"] {
    const { encoder, moderations, noise, inflation } = this;
    const filters = this.filters.map((filter) => filter.state(encoder.tail.size));
    const parts = { sampleWeights: this.sampleWeights.state(), stale: this.stale.state(encoder.dense.size) };
    return { ...encoder.state(), ...parts, moderations, noise, inflation, filters };
  }

  /** Fills a new ensemble that is to have so many scores. */
  restore(state: State, scores: number): void {
    const { encoder, filters, members } = this;
    const saved = state.parts("filters");
    state.expect("filters", saved.length === members * scores, `${members * scores} filters`);
    while (filters.length < saved.length) this.addScore();
    encoder.restore(state);
    for (const [i, filter] of filters.entries()) filter.restore(saved[i], encoder.dense.size, encoder.tail.size);
    this.sampleWeights.restore(state.part("sampleWeights"));
    this.stale.restore(state.part("stale"), encoder.dense.size);
    this.moderations = state.numbers("moderations", members);
    this.noise = state.number("noise", FINITE);
    this.inflation = state.number("inflation", FINITE);
  }

  /** Restates the variances in a unit of sample weight that is `ratio` times the last. The prior does not fade. */
  private restate({ features, readings }: Estimate, ratio: number): void {
    const factor = Math.min(ratio, 1e100);
    for (const [i, filter] of this.filters.entries()) {
      filter.inflate(factor, filter.prior.weight);
      filter.read(features, readings[i]);
    }
    this.inflation += Math.log(factor);
  }
}
