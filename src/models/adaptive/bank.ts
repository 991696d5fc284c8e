import { BOUNDED } from "../../core/check.js";
import { Row } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import type { Heap } from "../../kernel/heap.js";
import { Encoded } from "./encoded.js";
import { Encoder, type Follower } from "./encoder.js";
import { type Belief, Filter } from "./filter.js";
import { type AdaptiveOptions, withDefaults } from "./options.js";

/** Each score is the work of three filters: one for a steady stream, one for slow drift and one for fast. */
export const SPEEDS = 3;

/** The row last scored by any model, kept so that learning it next does not repeat the work. */
class Recent {
  readonly row = new Row();
  readonly encoded = new Encoded();
  owner: Bank | undefined = undefined;
  measured = false;
  /** Counts the rows measured, by all models. */
  serial = 0;
}

const recent: Recent = /* @__PURE__ */ new Recent();

/** An encoder and the filters that learn its features: `SPEEDS` in a row for each score. */
export class Bank implements Follower {
  readonly encoder: Encoder;
  readonly filters: Filter[] = [];
  /** The sample weight of the row being learned, relative to the usual one. */
  weight = Number.NaN;
  private logWeights = 0;

  constructor(
    options: AdaptiveOptions,
    private readonly beliefs: readonly Belief[],
  ) {
    this.encoder = new Encoder(withDefaults(options));
    this.addScore();
  }

  /** Adds the filters of one more score, and returns them. */
  addScore(): Filter[] {
    const added = this.beliefs.map((belief) => new Filter(belief));
    for (const filter of added) filter.join(this.encoder.head.size, this.encoder.tail.size);
    this.filters.push(...added);
    recent.owner = undefined;
    return added;
  }

  /** Sets each filter's `mean` for a row. The result holds until any model scores another row. */
  score(row: Row): Encoded {
    const { encoded } = recent;
    if (recent.owner === this && recent.row.equals(row)) return encoded;
    this.encoder.encode(row, encoded);
    const { filters } = this;
    for (let i = 0; i < filters.length; i += SPEEDS) Filter.score(filters[i], filters[i + 1], filters[i + 2], encoded);
    recent.row.copy(row);
    recent.owner = this;
    recent.measured = false;
    return encoded;
  }

  /** `score`, and each filter's `variance`. */
  measure(row: Row): Encoded {
    const encoded = this.score(row);
    if (recent.measured) return encoded;
    let heap: Heap | undefined;
    for (let i = 0; i < this.filters.length; i++) heap = this.filters[i].measure(encoded, heap);
    recent.measured = true;
    recent.serial++;
    return encoded;
  }

  /** Changes whenever any model's filters measure a row anew. */
  get serial(): number {
    return recent.serial;
  }

  /** Sets `weight`. Dividing by the weights' geometric mean makes their unit as irrelevant as a feature's. */
  weigh(weight: number): void {
    if (weight !== 1) this.logWeights += Math.log(weight);
    const usual = this.logWeights === 0 ? 1 : Math.exp(this.logWeights / (this.encoder.rows + 2));
    this.weight = Math.min(Math.max(weight / usual, 1e-12), 1e12);
  }

  /** Learns the row last measured, by each filter's `gain` and `curvature`. */
  learn(row: Row): void {
    const { filters, encoder } = this;
    const { encoded } = recent;
    recent.owner = undefined;
    for (let i = 0; i < filters.length; i++) filters[i].learn(encoded);
    encoder.learn(row, encoded, this);
    if (encoder.head.size > encoded.size) for (const filter of filters) filter.grow(encoder.head.size);
  }

  rescale(slot: number, change: Float64Array, leap: boolean): void {
    for (let i = 0; i < this.filters.length; i++) this.filters[i].rescale(slot, change, leap);
  }

  start(entry: number, place: number): void {
    const sign = recent.encoded.scaled[place] < 0 ? -1 : 1;
    for (let i = 0; i < this.filters.length; i++) this.filters[i].start(entry, sign);
  }

  promote(entry: number, slot: number): void {
    const { scales, size } = this.encoder.head;
    for (const filter of this.filters) {
      filter.grow(size);
      filter.weights[0] += filter.tail[2 * entry] * scales.centre(slot);
      filter.weights[slot] = filter.tail[2 * entry] / scales.factor(slot);
    }
  }

  recentre(entry: number, change: Float64Array): void {
    for (const [i, { weights, tail }] of this.filters.entries()) {
      weights[0] += change[0] * tail[2 * entry];
      tail[2 * entry] *= change[1];
      tail[2 * entry + 1] = this.beliefs[i % SPEEDS].tailPrior;
    }
  }

  state(): Snapshot["state"] {
    const filters = this.filters.map((filter) => filter.state(this.encoder.tail.size));
    return { ...this.encoder.state(), logWeights: this.logWeights, filters };
  }

  /** Fills a new bank that is to have so many scores. */
  restore(state: State, scores: number): void {
    const { encoder, filters } = this;
    const saved = state.parts("filters");
    state.expect("filters", saved.length === SPEEDS * scores, `${SPEEDS * scores} filters`);
    while (filters.length < saved.length) this.addScore();
    encoder.restore(state);
    this.logWeights = state.number("logWeights", BOUNDED);
    for (const [i, filter] of filters.entries()) filter.restore(saved[i], encoder.head.size, encoder.tail.size);
  }
}
