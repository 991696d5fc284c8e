/** The boosted models of version 2. Each held an adaptive one, which has been migrated already. */

import { COUNT, UNSIGNED } from "../../core/check.js";
import { stateOf } from "../../core/fields.js";
import { State } from "../../core/state.js";
import { stackerSpans, stateOfSpans } from "../../learner/saving.js";
import { AdaptiveClassifier, AdaptiveRegressor } from "../../models/adaptive/index.js";
import { BOLDNESS } from "../../step/backtest.js";
import { CONSTANT, familyOf, SCORES } from "../../step/layout.js";
import { COEFFICIENTS, openStacker, STACKED_ERROR, STACKED_ROWS, stackerLength } from "../../step/stacker.js";
import { ChangeTest } from "../../trees/change.js";
import { Effort } from "../../trees/effort.js";
import { packColumn } from "../../trees/packing.js";
import { LEADS, LINE, MOVED, RECENCY, TO_CONSTANT } from "../../trees/stack.js";
import type { Fields } from "../migrate.js";
import { presumeBoldness } from "./backtest.js";
import { forestOf, OLD_EXTRA, OLD_MOVED, OLD_RECENCY, OLD_SIGNALS, OLD_STAGES } from "./forests.js";
import { fillErrors, fillStacker } from "./learner.js";

/** At least this share of the window's rows came after the older of two forests was begun. */
const UNSEEN = 0.1;

/** An old stack's base was `boldness` times as far from the constant as today's is. */
function stackOf(old: State, isQuantity: boolean, boldness: number): Fields {
  const m = new Float64Array(stackerLength(LINE - 1));
  openStacker(m, 0, LINE - 1);
  const only = (signal: number, by = 1): number[] =>
    Array.from({ length: signal + 1 }, (_, i) => (i < signal ? 0 : by));
  const matrix = Array.from({ length: LINE - 1 }, (): number[] => []);
  for (let stage = 0; stage < OLD_STAGES; stage++) matrix[LEADS - 1 + stage] = only(stage);
  matrix[RECENCY - 1] = only(OLD_RECENCY);
  matrix[MOVED - 1] = only(OLD_MOVED);
  // A quantity's old signals followed the forests' errors, where today's follows the stack's own, and starts anew.
  if (!isQuantity) matrix[TO_CONSTANT - 1] = only(OLD_EXTRA, -1);
  fillStacker(m, 0, old, OLD_SIGNALS, matrix);
  const coefficient = (signal: number): number => m[COEFFICIENTS + signal - 1];
  let base = 1 + coefficient(RECENCY) - coefficient(TO_CONSTANT);
  for (let stage = 0; stage < OLD_STAGES; stage++) base -= coefficient(LEADS + stage);
  m[COEFFICIENTS + TO_CONSTANT - 1] += (1 - boldness) * base;
  m[STACKED_ROWS] = old.number("rows", COUNT);
  m[STACKED_ERROR] = old.number("size", UNSIGNED);
  return stateOfSpans(m, stackerSpans(m, 0));
}

function groveOf(old: State, m: Float64Array): Fields {
  const [rows, size] = [old.number("rows", COUNT), old.part("window").number("size", COUNT)];
  const intercepts = m.slice(m[CONSTANT], m[CONSTANT] + m[SCORES]).map((mean) => familyOf(m).link(mean));
  const forests = old.parts("forests").map((forest, i, all) => {
    const begun = i + 1 < all.length ? Math.max(rows - Math.floor(UNSEEN * size), 0) : rows;
    return { ...forestOf(forest, intercepts, ["values", "moved", "precisions"]), begun };
  });
  // An empty window had no scores yet.
  const starts = size > 0 ? {} : { starts: Array.from(intercepts, () => packColumn(new Float64Array(0))) };
  const kept = ["maxRows", "wait", "growing"].map((name) => [name, old.raw(name)]);
  const change = { ...stateOf(new ChangeTest()), ...(old.raw("change") as Fields) };
  const effort = { ...stateOf(new Effort()), ...(old.raw("effort") as Fields) };
  const window = { ...(old.raw("window") as Fields), ...starts };
  return { ...Object.fromEntries(kept), rows, change, effort, window, forests };
}

export function boostedFromVersion2(fields: Fields, kind: string): Fields {
  const isQuantity = kind === "BoostedRegressor";
  const old = new State(fields, kind, [isQuantity ? AdaptiveRegressor : AdaptiveClassifier]);
  const adaptive = old.child<AdaptiveClassifier | AdaptiveRegressor>("adaptive");
  const { m } = adaptive.core.predictor.arena;
  const hasForests = old.list("forests").length > 0;
  const trees = {
    ...groveOf(old, m),
    live: stackOf(old.part("live"), isQuantity, 1),
    frozen: stackOf(old.part("lasting"), isQuantity, hasForests ? m[BOLDNESS] : 1),
    latestError: 0,
  };
  if (isQuantity) fillErrors(m, old.part("errors"), old.part("lastingErrors"));
  // Today's boldness applies to the trees too.
  if (hasForests) presumeBoldness(m, 1);
  return { ...adaptive.snapshot().state, trees };
}
