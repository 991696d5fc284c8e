/** The frozen adaptive models of version 2. Of the old scales, which held rows' cells, only centre and factor stay. */

import { State } from "../../core/state.js";
import { savedOptions } from "../../features/options.js";
import { roundedUp } from "../../features/tail.js";
import { ANY_NUMBER } from "../../learner/distribution.js";
import { UNRANKED } from "../../learner/importance.js";
import { TailWeights } from "../../learner/tail-weights.js";
import type { Fields } from "../migrate.js";
import { Columns, isCounter, OLD } from "./encoder.js";
import { residualsOf } from "./residuals.js";

/** An old rule, and how much it counts in a sum of rules over the same features. */
export type Term = readonly [rule: State, share: number];

/** Rounds the tail's scales, each of which was some row's very cell. Returns how much each entry's has grown. */
function roundScales(scales: Float64Array): Map<number, number> {
  const stretches = new Map<number, number>();
  for (let at = 0; at < scales.length; at += 3) {
    const rounded = roundedUp(scales[at + 2]);
    stretches.set(scales[at], rounded / scales[at + 2]);
    scales[at + 2] = rounded;
  }
  return stretches;
}

function scoreOf(terms: readonly Term[], columns: Columns, entries: number, stretches: Map<number, number>): Fields {
  const [[first]] = terms;
  const weights = new Float64Array(columns.size);
  const tailPrior = first.number("tailPrior");
  const sum = new TailWeights(tailPrior, entries);
  for (const [score, share] of terms) {
    for (const [slot, weight] of score.numbers("weights", columns.size).entries()) weights[slot] += share * weight;
    const tail = new TailWeights(tailPrior, 0);
    tail.restore(score, entries);
    for (let entry = 0; entry < entries; entry++) {
      if (tail.cells[entry] === 0) continue;
      const weight = share * (stretches.get(entry) ?? 1) * tail.weight(entry);
      sum.set(entry, sum.weight(entry) + weight, tail.variance(entry));
    }
  }
  const whole = terms.reduce((total, [, share]) => total + share, 0);
  const costs = first.numbers("costs", columns.size).map((cost, slot) => (slot > 0 ? whole ** 2 * cost : cost));
  for (const { slot } of columns.numbers.filter(isCounter)) costs[slot] = UNRANKED;
  return { weights: columns.weights(weights), costs, tailPrior, ...sum.state(entries) };
}

/** Today's rule for a sum of old ones. `errors` are a quantity's, whose support was not kept. */
export function ruleOf(terms: readonly Term[], errors: State | undefined): Fields {
  const [[old]] = terms;
  const columns = new Columns(old);
  const tail = old.part("tail");
  const [names, scales] = [tail.list("names"), tail.numbers("scales")];
  const stretches = roundScales(scales);
  const saved = terms.map(([rule]) => rule.parts("scores"));
  const scores = saved[0].map((_, score) => {
    const own = terms.map(([, share], term): Term => [saved[term][score], share]);
    return scoreOf(own, columns, names.length, stretches);
  });
  const weights = new Float64Array(columns.size);
  return {
    classes: old.raw("classes"),
    ...savedOptions(old),
    encoder: { ...columns.encoder(), tail: { names, keys: tail.raw("keys"), scales } },
    centres: Float64Array.from(columns.numbers, ({ scale }) => (scale[OLD.factor] > 0 ? scale[OLD.centre] : 0)),
    factors: Float64Array.from(columns.numbers, ({ scale }) => scale[OLD.factor]),
    clip: old.part("clip").raw("limit"),
    scores,
    noise: old.raw("noise"),
    errors: errors && {
      ...ANY_NUMBER,
      weights,
      least: 0,
      knots: 0,
      residuals: residualsOf(errors),
    },
  };
}

export function frozenAdaptiveFromVersion2(fields: Fields, kind: string): Fields {
  const old = new State(fields, kind, []);
  return ruleOf([[old, 1]], old.has("errors") ? old.part("errors") : undefined);
}
