import { withRow } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { Encoder } from "../../features/encoder.js";
import type { AdaptiveOptions } from "../../features/options.js";
import { FeatureVector } from "../../features/vector.js";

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
  private readonly encoder: Encoder;
  private readonly features = new FeatureVector();

  constructor(options: Required<AdaptiveOptions>) {
    this.encoder = new Encoder(options);
  }

  point(fields: Fields): Point {
    const { encoder, features, shapes, straight } = this;
    withRow(fields, (row) => encoder.encode(row, features));
    const { z, values, count, entries, keys, scaled } = features;
    const terms = new Float64Array(shapes.length);
    terms[0] = 1;
    for (let slot = 1; slot < straight.length; slot++) {
      if (Number.isNaN(values[slot])) continue;
      const term = straight[slot];
      if (shapes[term + 1] !== "bend") {
        // A rare category's effect is no larger than a common one's, as it would be if it were standardized.
        terms[term] = FLAG * (values[slot] - encoder.dense.scales.centre(slot));
      } else if (encoder.dense.scales.factor(slot) > 0) {
        terms[term] = z[slot];
        terms[term + 1] = (Math.abs(z[slot]) - MEAN_BEND) / BEND_DEVIATION;
      }
    }
    const rare: [number, number][] = [];
    for (let i = 0; i < count; i++) if (entries[i] >= 0) rare.push([keys[i], scaled[i]]);
    return { terms, rare };
  }

  /** Takes a row into the scales and categories. That may add terms. */
  learn(fields: Fields): void {
    const { encoder, features } = this;
    withRow(fields, (row) => {
      encoder.encode(row, features);
      encoder.learn(row, features, []);
    });
    this.addTerms();
  }

  state(): Snapshot["state"] {
    // The options are the bandit's.
    return Object.fromEntries(
      Object.entries(this.encoder.state()).filter(([field]) => !(field in this.encoder.options)),
    );
  }

  restore(state: State): void {
    this.encoder.restore(state);
    this.addTerms();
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
