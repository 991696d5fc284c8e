import { priorVariance } from "../../step/noise.js";
import { Evidence } from "./evidence.js";
import { type Filter, tailEvidence, vectorsAt, vectorsOf } from "./reading.js";
import { type Source, tailKey } from "./source.js";
import { contrast, translate } from "./translation.js";

/** One filter's evidence in the merged learner's features, as it is added up. */
export class Sum {
  readonly dense: Evidence;
  /** The precision and information of each entry. */
  readonly tail: Float64Array;

  constructor(
    private readonly merged: Source,
    private readonly filter: Filter,
  ) {
    const { m, encoder } = merged;
    this.dense = new Evidence(encoder.dense.size, vectorsAt(m, ...filter).length);
    this.tail = new Float64Array(2 * encoder.tail.size);
  }

  /** Adds `count` times a source's `own` dense evidence, and that of its tail beyond the `base`'s. */
  add(source: Source, own: Evidence, count: number, base?: Source): void {
    const { merged, filter } = this;
    const { dense, tail } = merged.encoder;
    const factor = (count * source.weightUnit) / merged.weightUnit;
    const evidence = this.demote(source, own, factor);
    const beyondBase = (key: number, scale: number): [precision: number, information: number] => {
      const [precision, information] = tailEvidence(source, filter, key, scale);
      const start = base ? tailEvidence(base, filter, key, scale) : [0, 0];
      const held = base && start[0] > 0 ? Math.min(base.weightUnit / source.weightUnit, precision / start[0]) : 0;
      return [precision - held * start[0], information - held * start[1]];
    };
    // The slow weights' average goes with the slow tail, while the weights that foretell the noise have none.
    const forVectors = (amount: number): number[] => (filter[1] === 1 ? [amount, amount] : [amount]);
    for (let entry = 0; entry < tail.size; entry++) {
      const [key, scale] = [tail.key(entry), tail.scale(entry)];
      if (source.entry(key) < 0) continue;
      this.addToTail(entry, factor, ...beyondBase(key, scale));
      // Another centre is another intercept.
      const moved = (tail.centre(entry) - source.encoder.tail.centre(source.entry(key))) / scale;
      const [precision, information] = moved === 0 ? [0, 0] : tailEvidence(source, filter, key, scale);
      if (precision > 0) evidence.shift(forVectors((moved * information) / precision));
    }
    for (const feature of dense.features) {
      const entry = source.entry(tailKey(feature));
      if (entry < 0) continue;
      const [precision, information] = beyondBase(tailKey(feature), source.encoder.tail.scale(entry));
      evidence.observe(contrast(merged, feature, source).step, precision, forVectors(information));
    }
    this.dense.add(evidence, factor);
  }

  /** Gives the tail what the source knows of dense features that found no room, and returns the rest, restated. */
  private demote(source: Source, own: Evidence, factor: number): Evidence {
    const { merged, filter } = this;
    const { dense, tail } = merged.encoder;
    const { images, demoted } = translate(source, merged);
    const extended = own.restated(images, dense.size + demoted.length);
    const [weights] = vectorsOf(source, filter);
    for (const [i, slot] of demoted.entries()) {
      extended.observe([[dense.size + i, 1]], 1 / priorVariance(merged.m, filter[1]));
      const feature = source.encoder.dense.feature(slot);
      const entry = tail.find(tailKey(feature));
      let [effect, variance] = [0, 0];
      for (const [j, amount] of entry < 0 ? [] : contrast(source, feature, merged).step) {
        effect += amount * weights[j];
        variance += amount ** 2 / Math.max(own.precision[j * own.size + j], 1e-100);
      }
      if (variance > 0) this.addToTail(entry, factor, 1 / variance, effect / variance);
    }
    return extended.marginal(dense.size);
  }

  private addToTail(entry: number, factor: number, precision: number, information: number): void {
    this.tail[2 * entry] += factor * precision;
    this.tail[2 * entry + 1] += factor * information;
  }
}
