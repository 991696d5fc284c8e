import type { Snapshot, State } from "../core/state.js";
import type { Family } from "../family/family.js";
import type { Shares } from "../learner/predictor.js";
import { fillSpans, stackerSpans, stateOfSpans } from "../learner/saving.js";
import {
  COEFFICIENTS,
  combine,
  driftStack,
  learnStack,
  openStacker,
  predictStack,
  STACKED_ERROR,
  stackerLength,
} from "../step/stacker.js";
import { STAGES } from "./forest.js";
import { START_SHARE } from "./objective.js";
import type { Outcome } from "./window.js";

// A line is the linear model's score, which is its base, and then these signals. The first are the forests' lead over
// the base at each stage.
export const LEADS = 1;
/** The base's lead over the steady score. */
export const RECENCY: number = LEADS + STAGES.length;
/** What the leaves have learned since they were grown. It is part of the leads, and this lets it count for more or less. */
export const MOVED: number = RECENCY + 1;
export const LATEST_ERROR: number = MOVED + 1;
export const TO_CONSTANT: number = LATEST_ERROR + 1;
export const LINE: number = TO_CONSTANT + 1;

/** The trees' share at first, spread evenly over the stages. */
const FIRST_SHARE = 0.5;
const LINES = stackerLength(LINE - 1);

/** The stacker that learns how much of the trees to add to the linear model. With coefficients of 0, they add nothing. */
export class Stack {
  /** The stacker, then a line for each score, and then an answer for each. */
  private m = new Float64Array(LINES);
  /** Views of those. */
  lines: Float64Array = this.m;
  answers: Float64Array = this.m;

  constructor(count: number) {
    this.widen(count);
    this.reset();
  }

  /** For a quantity, the recent root mean square of its errors. */
  get error(): number {
    return this.m[STACKED_ERROR];
  }

  reset(): void {
    openStacker(this.m, 0, LINE - 1);
    this.m.fill(FIRST_SHARE / STAGES.length, COEFFICIENTS, COEFFICIENTS + STAGES.length);
  }

  widen(count: number): void {
    const m = new Float64Array(LINES + count * (LINE + 1));
    m.set(this.m.subarray(0, LINES));
    this.m = m;
    this.lines = m.subarray(LINES, LINES + count * LINE);
    this.answers = m.subarray(LINES + count * LINE);
  }

  coefficient(signal: number): number {
    return this.m[COEFFICIENTS + signal - 1];
  }

  /** How much the trees of each stage count. They are part of every later stage too. */
  stageShares(): number[] {
    return STAGES.map((_, stage) =>
      STAGES.reduce((sum, _, later) => sum + (later < stage ? 0 : this.coefficient(LEADS + later)), 0),
    );
  }

  /** What the lines' linear parts amount to. */
  shares(offset: number): Shares {
    const [[trees], recency, constant] = [this.stageShares(), this.coefficient(RECENCY), this.coefficient(TO_CONSTANT)];
    return { base: 1 - trees + recency - constant, steady: START_SHARE * trees - recency, constant, offset };
  }

  /** Writes the lines' scores to `m`, from `at` on. */
  combine(m: Float64Array, at: number): void {
    const { answers } = this;
    combine(this.m, 0, LINES, answers.length, LINES + this.lines.length);
    for (let score = 0; score < answers.length; score++) m[at + score] = answers[score];
  }

  /** Learns the lines, and leaves in `answers` the means that they predicted. Then the coefficients drift by `variance`. */
  learn(family: Family, { target, weight, count }: Outcome, leastUnit: number, variance: number): void {
    const means = LINES + this.lines.length;
    predictStack(this.m, 0, family, LINES, count, means);
    learnStack(this.m, 0, family, LINES, count, means, target, weight, leastUnit);
    driftStack(this.m, 0, family, variance);
  }

  state(): Snapshot["state"] {
    return stateOfSpans(this.m, stackerSpans(this.m, 0));
  }

  restore(state: State): void {
    fillSpans(this.m, stackerSpans(this.m, 0), state);
  }
}
