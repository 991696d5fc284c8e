import { EMPTY, withRoom } from "../../core/arrays.js";
import { withRow } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { addCode, learnFeatures } from "../../features/admission.js";
import type { Change } from "../../features/changes.js";
import { Encoder } from "../../features/encoder.js";
import type { AdaptiveOptions } from "../../features/options.js";
import { FeatureVector } from "../../features/vector.js";
import { clamp } from "../../kernel/elementary.js";
import { BELIED, CODE, deviations, FACTOR, NEAR, NOTHING, observe, openScale, SCALE } from "../../step/scales.js";

/** A valid row with nothing nested in it, and nothing missing. */
export type Fields = ReadonlyMap<string, number | string>;

/** What a dense term is, which decides its prior. */
export type Shape = "intercept" | "straight" | "bend";

/** A row as terms. */
export interface Point {
  /** The dense terms, of which the first is 1. */
  readonly terms: Float64Array;
  /** The rare features that have been seen before. */
  readonly rare: readonly (readonly [key: number, value: number])[];
}

/** A category or a gap counts as a step of so many deviations. */
const FLAG = 1.5;
/** E|z| of a standard normal z, and the deviation of |z|. */
const MEAN_BEND = Math.sqrt(2 / Math.PI);
const BEND_DEVIATION = Math.sqrt(1 - 2 / Math.PI);

/**
 * One side of a choice, the context or the action, as terms. Each dense feature is a term. A number has a second one,
 * |z|, so that its effect may bend, as when an offer suits the middle-aged.
 *
 * Weights are not restated when a scale moves, as products would not allow it. They stay effects per deviation.
 */
export class Side {
  readonly shapes: Shape[] = ["intercept"];
  /** The term of each of the encoder's slots. A number's bend comes next. */
  readonly straight: number[] = [0];
  readonly encoder: Encoder;
  private scales: Float64Array = EMPTY;
  private readonly features = new FeatureVector();

  constructor(options: Required<AdaptiveOptions>) {
    this.encoder = new Encoder(options);
  }

  point(fields: Fields): Point {
    const { encoder, features, shapes, straight } = this;
    const { dense } = encoder;
    withRow(fields, (row) => encoder.encode(row, features));
    const { numbers, indicators, slots, amounts, count, entries, keys, scaled } = features;
    const terms = new Float64Array(shapes.length);
    terms[0] = 1;
    // A rare category's effect is no larger than a common one's, as it would be if it were standardized.
    for (let slot = 1; slot < straight.length; slot++) terms[straight[slot]] -= FLAG * dense.share(slot, encoder.rows);
    for (let i = 0; i < indicators; i++) terms[straight[slots[i]]] += FLAG * amounts[i];
    for (const [index, slot] of dense.numberSlots.entries()) {
      if (Number.isNaN(numbers[index]) || this.scales[SCALE * index + FACTOR] === 0) continue;
      const z = clamp(deviations(this.scales, SCALE * index, numbers[index]), -NEAR, NEAR);
      terms[straight[slot]] = z;
      terms[straight[slot] + 1] = (Math.abs(z) - MEAN_BEND) / BEND_DEVIATION;
    }
    const rare: [number, number][] = [];
    for (let i = 0; i < count; i++) if (entries[i] >= 0) rare.push([keys[i], scaled[i]]);
    return { terms, rare };
  }

  /** Takes a row into the scales and categories. That may add terms. */
  learn(fields: Fields): void {
    const { encoder, features } = this;
    const changes: Change[] = [];
    withRow(fields, (row) => {
      encoder.encode(row, features);
      const known = encoder.dense.numbers.size;
      learnFeatures(encoder, row, features, changes);
      for (let index = 0; index < known; index++) this.observe(index, features.numbers[index]);
    });
    for (const change of changes) {
      if (change.kind !== "number") continue;
      this.scales = withRoom(this.scales, SCALE * (change.index + 1));
      openScale(this.scales, SCALE * change.index);
      this.observe(change.index, change.value);
    }
    this.addTerms();
  }

  state(): Snapshot["state"] {
    return { encoder: this.encoder.state(), scales: this.scales.subarray(0, SCALE * this.encoder.dense.numbers.size) };
  }

  restore(state: State): void {
    this.encoder.restore(state.part("encoder"));
    this.scales = state.numbers("scales", SCALE * this.encoder.dense.numbers.size);
    this.addTerms();
  }

  private observe(index: number, value: number): void {
    const found = Number.isNaN(value) ? NOTHING : observe(this.scales, SCALE * index, value);
    if (found === BELIED || (found === CODE && addCode(this.encoder, index, value, 1, [])))
      openScale(this.scales, SCALE * index);
  }

  private addTerms(): void {
    const { shapes, straight } = this;
    const { dense } = this.encoder;
    for (let slot = straight.length; slot < dense.size; slot++) {
      straight.push(shapes.push("straight") - 1);
      if (dense.numberSlots.includes(slot)) shapes.push("bend");
    }
  }
}
