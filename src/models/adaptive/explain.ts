import { COUNT, checkNumber } from "../../core/check.js";
import type { Influence } from "../../core/model.js";
import { type Bank, SPEEDS } from "./bank.js";
import { type Encoded, WORD } from "./encoded.js";

/** Why a model scored a row as it did: `score` is `baseline` plus all the `contributions`. */
export interface Explanation {
  /** A regressor's prediction, or a classifier's log-odds. */
  readonly score: number;
  /** The score of a row with every dense feature at its recent mean, and no other feature. */
  readonly baseline: number;
  /** What each feature adds, the largest in size first. */
  readonly contributions: Map<string, number>;
}

/** One score as a single linear model: the filters from `first` on, each times its share, plus an offset. */
export class Combined {
  constructor(
    private readonly bank: Bank,
    private readonly first: number,
    private readonly shares: readonly number[],
    private readonly offset: number = 0,
  ) {}

  /** Every dense feature, and those of the tail that have recurred, in the user's units. */
  influences(): Influence[] {
    const { encoder } = this.bank;
    const { head, tail, rows } = encoder;
    const influences: Influence[] = [];
    for (let slot = 1; slot < head.size; slot++) {
      const weight = this.sum("weights", slot);
      const strength = Math.abs(weight) * head.scales.spread(slot);
      influences.push({ feature: encoder.denseName(slot), weight: weight * head.scales.factor(slot), strength });
    }
    for (const [entry, feature] of tail.names.entries()) {
      if (feature === null) continue;
      const weight = this.sum("tail", 2 * entry);
      const share = Math.min(1, tail.seen(entry) / rows);
      const strength = Math.abs(weight) * Math.sqrt(share * (1 - share));
      influences.push({ feature, weight: weight / tail.scale(entry), strength });
    }
    return influences;
  }

  weights(): Map<string, number> {
    return new Map(this.influences().map(({ feature, weight }) => [feature, weight]));
  }

  /** The score where every feature is 0. */
  intercept(): number {
    const { head, tail } = this.bank.encoder;
    const { scales, size } = head;
    let intercept = this.offset + this.sum("weights", 0);
    for (let slot = 1; slot < size; slot++) {
      intercept -= this.sum("weights", slot) * scales.factor(slot) * scales.centre(slot);
    }
    for (let entry = 0; entry < tail.size; entry++) {
      intercept -= (this.sum("tail", 2 * entry) * tail.centre(entry)) / tail.scale(entry);
    }
    return intercept;
  }

  explain(encoded: Encoded): Explanation {
    const { encoder } = this.bank;
    const parts = new Map<string, number>();
    const add = (name: string, part: number): unknown => parts.set(name, (parts.get(name) ?? 0) + part);
    for (let slot = 1; slot < encoded.size; slot++) {
      // A field's categories are one feature to the user: the one that the row has, against those it has not.
      add(encoder.head.column(slot).field, this.sum("weights", slot) * encoded.z[slot]);
    }
    for (let place = 0; place < encoded.count; place++) {
      const entry = encoded.entries[place];
      const name = encoded.kinds[place] === WORD ? encoded.name(place) : encoded.fields[place];
      add(name, entry < 0 ? 0 : this.sum("tail", 2 * entry) * encoded.scaled[place]);
    }
    const baseline = this.offset + this.sum("weights", 0);
    const sorted = [...parts].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
    return { score: sorted.reduce((sum, [, part]) => sum + part, baseline), baseline, contributions: new Map(sorted) };
  }

  private sum(array: "weights" | "tail", index: number): number {
    let sum = 0;
    for (let speed = 0; speed < SPEEDS; speed++) {
      sum += this.shares[speed] * this.bank.filters[this.first + speed][array][index];
    }
    return sum;
  }
}

export function strongestOf(influences: Influence[], count: number): Influence[] {
  return influences.sort((a, b) => b.strength - a.strength).slice(0, checkNumber("count", count, COUNT));
}
