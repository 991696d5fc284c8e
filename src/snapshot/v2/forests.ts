/** The forests of version 2, and its frozen boosted models. */
import { MAX_MAGNITUDE, SIZE } from "../../core/check.js";
import { State } from "../../core/state.js";
import { BERNOULLI, family } from "../../family/families.js";
import { ownerOf } from "../../features/cells.js";
import { columnOf } from "../../features/names.js";
import { exponentOf, powerOfTwo } from "../../kernel/platform.js";
import { Rule, restoreParts } from "../../learner/rule.js";
import { packBytes, unpackBytes } from "../../trees/packing.js";
import type { Fields } from "../migrate.js";
import { ruleOf, type Term } from "./rule.js";

/** An old stack's signals: the forests' lead at each stage, and then these. */
export const OLD_STAGES = 4;
export const OLD_RECENCY = 4;
export const OLD_MOVED = 5;
/** For classes the base itself, and for a quantity the latest error. */
export const OLD_EXTRA = 6;
export const OLD_SIGNALS = 8;
/** A forest started from this share of the steady score. */
const OLD_START = 0.4;

/** The old horizon was the last row's very cell. This is the next round number, at most the last bin's width on. */
function horizonOf(field: State): number {
  const horizon = field.number("horizon");
  const width = horizon - (field.numbers("edges").at(-1) ?? Number.NaN);
  if (!(horizon < MAX_MAGNITUDE && width > 1e-300)) return MAX_MAGNITUDE;
  const unit = powerOfTwo(exponentOf(width));
  return (Math.floor(horizon / unit) + 1) * unit;
}

function mean(values: Float32Array | Float64Array): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum / values.length;
}

/**
 * A forest for as many scores as there are `intercepts` in the linear model, with the named arrays of its leaves. A
 * class that came after it was grown moves as the others' mean, and stands as far below that as the linear model has it.
 */
export function forestOf(old: State, intercepts: Float64Array, arrays: readonly string[]): Fields {
  const [known, leaves, count] = [old.numbers("biases"), old.number("leaves", SIZE), intercepts.length];
  old.expect("biases", known.length === count || (known.length > 2 && known.length < count), "one for each score");
  const widened = arrays.map((name) => {
    const saved = new Float32Array(unpackBytes(old, name, 4 * leaves * known.length));
    const values = new Float32Array(leaves * count);
    for (let leaf = 0; leaf < leaves; leaf++) {
      const own = saved.subarray(leaf * known.length, (leaf + 1) * known.length);
      values.fill(mean(own), leaf * count, (leaf + 1) * count).set(own, leaf * count);
    }
    return [name, packBytes(values)];
  });
  const usual = mean(intercepts.subarray(0, known.length));
  return {
    fields: old.parts("fields").map((field) => {
      const [name, isCategorical, edges] = [field.raw("name"), field.raw("isCategorical"), field.raw("edges")];
      return { name, isCategorical, edges, horizon: horizonOf(field) };
    }),
    ...Object.fromEntries(["trees", "leaves", "nodes", "covers", "unit"].map((name) => [name, old.raw(name)])),
    ...Object.fromEntries(widened),
    biases: intercepts.map((intercept, score) => known[score] ?? mean(known) + (1 - OLD_START) * (intercept - usual)),
  };
}

/** The old strength of each column that the trees use: its own in the linear `rule`, and the root of its splits' gain. */
function strengthsOf(forests: readonly State[], share: number, rule: Rule): Map<string, number> {
  const variances = new Map<string, number>();
  for (const forest of forests) {
    for (const field of forest.parts("fields")) {
      const column = columnOf(ownerOf(field.string("name")));
      const variance = (forest.number("unit") ** 2 * field.number("gain")) / forests.length;
      variances.set(column, (variances.get(column) ?? 0) + variance);
    }
  }
  const used = rule.strongest(Number.MAX_SAFE_INTEGER).filter(({ feature }) => variances.has(feature));
  const inTrees = (column: string): number => Math.max(share, 0) * Math.sqrt(variances.get(column) as number);
  return new Map(used.map(({ feature, strength }) => [feature, strength + inTrees(feature)]));
}

/** An old stack's sum of the base, the steady rule and the forests is one rule, and a share for each stage. */
export function frozenBoostedFromVersion2(fields: Fields, kind: string): Fields {
  const old = new State(fields, kind, []);
  const [base, forests] = [old.part("base"), old.parts("forests")];
  const coefficients = old.numbers("coefficients", OLD_SIGNALS).map((share) => (forests.length > 0 ? share : 0));
  const shares = coefficients.slice(0, OLD_STAGES);
  for (let stage = OLD_STAGES - 2; stage >= 0; stage--) shares[stage] += shares[stage + 1];
  const errors = old.has("errors") ? old.part("errors") : undefined;
  const terms: Term[] = [
    [base, 1 - shares[0] + coefficients[OLD_RECENCY] + (errors ? 0 : coefficients[OLD_EXTRA])],
    [old.has("steady") ? old.part("steady") : base, OLD_START * shares[0] - coefficients[OLD_RECENCY]],
  ];
  const linear = ruleOf(terms, errors);
  const intercepts = Float64Array.from(base.parts("scores"), (score) => score.numbers("weights")[0]);
  // The family plays no part in a ranking.
  const rule = new Rule(restoreParts(new State(linear, kind, []), family(BERNOULLI), intercepts.length));
  const strengths = strengthsOf(forests, shares[0], rule);
  const ranking = { columns: [...strengths.keys()], strengths: Float64Array.from(strengths.values()) };
  const grown = forests.map((forest) => forestOf(forest, intercepts, ["values"]));
  return { ...linear, trees: { forests: grown, shares, ...ranking } };
}
