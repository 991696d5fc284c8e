import type { DenseFeature } from "../../features/dense.js";
import type { Encoder } from "../../features/encoder.js";
import { CATEGORY, featureKey, NUMBER } from "../../features/names.js";
import type { Learner } from "../../learner/learner.js";
import * as at from "../../step/layout.js";
import { wake } from "../../step/postponed.js";
import { WEIGHT_UNIT } from "../../step/sample-weights.js";
import { CENTRE, COUNT, FACTOR, SCALE } from "../../step/scales.js";

/** The same for a feature in every model. */
export function idOf({ field, category, code, lacks }: DenseFeature): string {
  return JSON.stringify([field, category, code, lacks]);
}

/** The key that a number or a category has in a tail. Other features are never there. */
export function tailKey({ field, category, code, lacks }: DenseFeature): number {
  return (code ?? lacks) === undefined
    ? featureKey(category === undefined ? NUMBER : CATEGORY, field, category ?? "")
    : -1;
}

/** A learner as a merge reads it. A merge steps no learner, so their arenas stay where they are. */
export class Source {
  readonly encoder: Encoder;
  readonly m: Float64Array;
  /** By `idOf`. */
  readonly slots: ReadonlyMap<string, number>;
  /** Its part in a mean over the sources: its share of the weight that they have learned since their base. */
  share = 1;
  /** The dense numbers that most of its rows came before, and that another source or the base lacks. */
  late: readonly string[] = [];

  /**
   * `scores` holds, for each score of the merged model, this one's own and the sign that it has there.
   * `unmet` are the merged model's scores of classes that this one has never met.
   */
  constructor(
    readonly learner: Learner,
    readonly scores: readonly (readonly [score: number, sign: number])[] = [[0, 1]],
    readonly unmet: readonly number[] = [],
  ) {
    this.encoder = learner.encoder;
    // Steps that wait are taken in a copy, as a merge leaves its models as they were.
    this.m = learner.arena.m[at.IS_POSTPONING] > 0 ? learner.arena.m.slice() : learner.arena.m;
    wake(this.m);
    this.slots = new Map(this.encoder.dense.features.map((feature, i) => [idOf(feature), i + 1]));
  }

  /** The sample weight of a row that counts 1 in its filters. */
  get weightUnit(): number {
    return this.m[at.SAMPLE_WEIGHTS + WEIGHT_UNIT] || 1;
  }

  /** A model without drift has only the steady filter, which then stands for the others. */
  member(member: number): number {
    return Math.min(member, this.m[at.MEMBERS] - 1);
  }

  /** Where a dense number's scale stands. */
  scaleAt(field: string): number {
    return this.m[at.SCALES] + SCALE * this.encoder.dense.numbers.get(field);
  }

  /** The share of its rows that a dense number's scale has seen. */
  heldShare(field: string): number {
    return this.m[this.scaleAt(field) + COUNT] / this.m[at.ROWS];
  }

  /** A value of a dense number, in deviations from its centre. */
  standardized(field: string, value: number): number {
    return (value - this.m[this.scaleAt(field) + CENTRE]) * this.m[this.scaleAt(field) + FACTOR];
  }

  /** The entry that a feature has in the tail, or -1 if it has none or has left for the matrix. */
  entry(key: number): number {
    const entry = this.encoder.tail.find(key);
    return entry >= 0 && this.encoder.tail.seen(entry) > 0 ? entry : -1;
  }
}

export interface Merge {
  readonly merged: Source;
  /** The greatest share first. */
  readonly sources: readonly Source[];
  readonly base: Source | undefined;
  /** For each pair of sources, the rows that both have learned. */
  readonly shared: readonly number[][];
}

/** By their shares. It is exact where all agree. */
export function meanOver(sources: readonly Source[], of: (source: Source, index: number) => number): number {
  const values = sources.map(of);
  return values.reduce((mean, value, i) => mean + sources[i].share * (value - values[0]), values[0]);
}
