import { FINITE } from "../core/check.js";
import { fill, stateOf } from "../core/fields.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Cells } from "../features/cells.js";
import type { Encoder } from "../features/encoder.js";
import type { Trees } from "../learner/learner.js";
import { BASE_ALONE, type Shares } from "../learner/predictor.js";
import { type FrozenTrees, Rule, type RuleParts } from "../learner/rule.js";
import { elapsed } from "../step/filters.js";
import * as at from "../step/layout.js";
import { errorUnit } from "../step/outliers.js";
import { attribute } from "./attribution.js";
import { bendsFor } from "./bends.js";
import { ChangeTest } from "./change.js";
import { Effort } from "./effort.js";
import { Forest, STAGES } from "./forest.js";
import { FrozenForests } from "./frozen-forests.js";
import { Grove } from "./grove.js";
import { START_SHARE } from "./objective.js";
import { permutationStrengths } from "./permutation.js";
import { LATEST_ERROR, LEADS, LINE, MOVED, RECENCY, Stack, TO_CONSTANT } from "./stack.js";
import type { Outcome } from "./window.js";

/** How fast the best stack is taken to change: for the next row, and for rows to come. */
const LIVE_DRIFT = 1e-5;
const FROZEN_DRIFT = 1e-7;
/** That signal is small, so it is scaled up for its coefficient to be learned as soon as the others. */
const MOVED_SCALE = 2;

/** What trees add to a learner. It holds the last row read. */
export class Booster implements Trees {
  readonly grove: Grove;
  /** For the next row, and for the frozen model. The second sees nothing that follows the latest labels. */
  private readonly live: Stack;
  private readonly frozen: Stack;
  /** For a quantity. */
  private latestError = 0;
  private readonly cells = new Cells();
  private readonly change = new ChangeTest();
  private readonly effort = new Effort();
  private readonly outcome: { -readonly [Field in keyof Outcome]: Outcome[Field] };

  constructor(
    maxRows: number,
    private readonly drift: boolean,
    count: number,
  ) {
    this.grove = new Grove(maxRows, drift, count);
    this.live = new Stack(count);
    this.frozen = new Stack(count);
    this.outcome = { target: Number.NaN, weight: Number.NaN, steady: new Float64Array(count), count };
  }

  widen(count: number): void {
    this.grove.widen(count);
    this.live.widen(count);
    this.frozen.widen(count);
    Object.assign(this.outcome, { steady: new Float64Array(count), count });
  }

  read(row: Row, encoder: Encoder, m: Float64Array): void {
    const { live, cells, outcome } = this;
    const { forests } = this.grove;
    const last = (STAGES.length - 1) * outcome.count;
    cells.read(row, encoder);
    for (let i = 0; i < forests.length; i++) forests[i].read(cells);
    this.fillLines(live.lines, m, at.LIVE_SCORES, at.MEMBER_SCORES, forests);
    for (let score = 0; score < outcome.count; score++) {
      outcome.steady[score] = m[at.scratchAt(m, at.MEMBER_SCORES) + score];
      for (const { forest, scores } of forests) {
        live.lines[score * LINE + MOVED] +=
          (MOVED_SCALE * (scores[last + score] - forest.scores[last + score])) / forests.length;
      }
      if (forests.length > 0) live.lines[score * LINE + LATEST_ERROR] = this.latestError;
    }
    live.combine(m, at.scratchAt(m, at.LIVE_SCORES));
  }

  memo(): Float64Array {
    return this.live.lines;
  }

  prepare(m: Float64Array): void {
    this.fillLines(this.frozen.lines, m, at.FROZEN_SCORES, at.MEMBER_SCORES, this.grove.asGrown);
    this.frozen.combine(m, at.scratchAt(m, at.FROZEN_SCORES));
  }

  learn(m: Float64Array, sampleWeight: number, memo: Float64Array | undefined): void {
    const { grove, live, frozen, outcome, effort } = this;
    const family = at.familyOf(m);
    if (m[at.WEIGHT] === 0) return;
    outcome.target = m[at.TARGET];
    outcome.weight = m[at.WEIGHT];
    // Unless the labels come in their rows' order, a run of them is no sign of change, and nothing follows it.
    const inOrder = m[at.IS_SELECTIVE] === 0;
    const unit = errorUnit(m, at.OUTLIERS, 0);
    let time = 0;
    for (let score = 0; inOrder && score < outcome.count; score++) time = Math.min(1, time + elapsed(m, score));
    if (m[at.JUDGES] !== at.JUDGES_NOTHING) {
      if (memo !== undefined) live.lines.set(memo);
      live.learn(family, outcome, unit, time * (this.drift ? LIVE_DRIFT : FROZEN_DRIFT));
      // The error is that of the whole forests, whose lead is the last.
      if (family.isQuantity() && this.drift)
        this.latestError = outcome.target - live.lines[0] - live.lines[RECENCY - 1];
    }
    if (grove.forests.length > 0) {
      frozen.learn(family, outcome, unit, time * FROZEN_DRIFT);
      effort.add(family, frozen, outcome);
      for (let i = 0; inOrder && i < grove.forests.length; i++) grove.forests[i].learn(family, outcome);
      if (inOrder && this.drift) this.followChange(m);
    }
    const before = grove.forests;
    // Each forest scales the weights anew, so the window keeps them as they came.
    outcome.weight = sampleWeight;
    grove.learn(family, this.cells, outcome, effort);
    if (grove.forests !== before) effort.review();
  }

  forget(kept = 0): void {
    this.grove.forget(kept);
    this.change.restart();
    this.live.reset();
    this.frozen.reset();
    this.latestError = 0;
  }

  get liveShares(): Shares {
    const { live, grove, latestError } = this;
    return grove.forests.length > 0 ? live.shares(live.coefficient(LATEST_ERROR) * latestError) : BASE_ALONE;
  }

  get frozenShares(): Shares {
    return this.grove.forests.length > 0 ? this.frozen.shares(0) : BASE_ALONE;
  }

  attribute(score: number, share: number, parts: Map<string, number>): void {
    const { live } = this;
    const { forests } = this.grove;
    const each = share / forests.length;
    const moved = MOVED_SCALE * live.coefficient(MOVED);
    for (const { forest, values } of forests) {
      attribute(
        forest,
        values,
        score,
        live.stageShares().map((stage) => each * (stage + moved)),
        parts,
      );
      attribute(
        forest,
        forest.grown.values,
        score,
        STAGES.map(() => -each * moved),
        parts,
      );
    }
  }

  freeze(share: number, linear: RuleParts | undefined, regrow: boolean): FrozenTrees {
    const { grove } = this;
    const shares = this.frozen.stageShares().map((stage) => share * stage);
    const fixed = (forests: readonly Forest[], strengths = new Map<string, number>(), bends?: Forest): FrozenForests =>
      new FrozenForests(
        forests.map(({ grown }) => new Forest(grown)),
        shares,
        strengths,
        bends,
      );
    if (linear === undefined) return fixed(grove.asGrown);
    // The older forest has more rows that it never saw.
    const older = new Rule({ ...linear, trees: fixed(grove.asGrown.slice(0, 1)) });
    const strengths = permutationStrengths(older, grove.window, grove.unseenRows());
    if (!regrow) return fixed(grove.asGrown, strengths);
    // The live forests may have missed more than half of the window's rows.
    const forests = grove.regrown(linear.family, this.effort.trees);
    return fixed(forests, strengths, bendsFor(new Rule({ ...linear, trees: fixed(forests) }), grove.window));
  }

  state(): Snapshot["state"] {
    const { grove, live, frozen, change, effort, latestError } = this;
    return {
      ...grove.state(),
      live: live.state(),
      frozen: frozen.state(),
      change: stateOf(change),
      effort: stateOf(effort),
      latestError,
    };
  }

  restore(state: State, m: Float64Array): void {
    this.grove.restore(state, at.familyOf(m));
    this.live.restore(state.part("live"));
    this.frozen.restore(state.part("frozen"));
    fill(this.change, state.part("change"));
    fill(this.effort, state.part("effort"));
    this.latestError = state.number("latestError", FINITE);
  }

  /** `base` and `steady` name scratch arrays of the arena. The signals that follow the latest labels are left at 0. */
  private fillLines(
    lines: Float64Array,
    m: Float64Array,
    base: number,
    steady: number,
    forests: readonly { readonly scores: Float64Array }[],
  ): void {
    const { count } = this.outcome;
    for (let score = 0, line = 0; score < count; score++, line += LINE) {
      const start = m[at.scratchAt(m, steady) + score];
      lines[line] = m[at.scratchAt(m, base) + score];
      for (let signal = 1; signal < LINE; signal++) lines[line + signal] = 0;
      if (forests.length === 0) continue;
      for (let stage = 0; stage < STAGES.length; stage++) {
        let sum = 0;
        for (let i = 0; i < forests.length; i++) sum += forests[i].scores[stage * count + score];
        lines[line + LEADS + stage] = START_SHARE * start + sum / forests.length - lines[line];
      }
      lines[line + RECENCY] = lines[line] - start;
      lines[line + TO_CONSTANT] = m[at.scratchAt(m, at.CONSTANT_SCORES) + score] - lines[line];
    }
  }

  /** Drops the trees, and the rows from before the change, once they keep doing the frozen model harm. */
  private followChange(m: Float64Array): void {
    const { frozen, outcome, change } = this;
    const family = at.familyOf(m);
    const base = at.scratchAt(m, at.WORK);
    for (let score = 0; score < outcome.count; score++) m[base + score] = frozen.lines[score * LINE];
    family.toMeans(m, base, outcome.count);
    const harm = family.loss(frozen.answers, 0, outcome.target) - family.loss(m, base, outcome.target);
    if (change.add(family.isQuantity() ? harm / frozen.error ** 2 || 0 : harm)) this.forget(change.rows);
  }
}
