import { EMPTY } from "../../core/arrays.js";
import { FINITE } from "../../core/check.js";
import type { Row } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { type Estimate, withEstimate } from "../../filter/estimate.js";
import type { Explanation } from "../../filter/linear-score.js";
import { softmax } from "../../filter/logistic.js";
import type { Outliers } from "../../filter/outliers.js";
import { Cells } from "../../trees/cells.js";
import { Forest, STAGES } from "../../trees/forest.js";
import { Grove } from "../../trees/grove.js";
import type { Outcome } from "../../trees/window.js";
import type { AdaptiveClassifier, AdaptiveRegressor } from "../adaptive/index.js";
import { ChangeTest } from "./change.js";
import { Effort } from "./effort.js";
import { type Correction, explain } from "./explain.js";
import { combine, EXTRA, fillForecast, LINE, RECENCY } from "./forecast.js";
import { FrozenBooster } from "./frozen-booster.js";
import { Stack } from "./stack.js";

/** How fast the best stack is taken to change: for the next row, and for rows to come. */
const LIVE_DRIFT = 1e-5;
const LASTING_DRIFT = 1e-7;
/** The share of the latest error in the smoothed one. */
const SMOOTHING = 0.1;

type Adaptive = Pick<
  AdaptiveClassifier | AdaptiveRegressor,
  "ensemble" | "estimateRow" | "explainEstimate" | "frozenScores"
> & { readonly outliers?: Outliers };

/** What the trees add to an adaptive model, for a classifier and a regressor alike. It holds the last row read. */
export class Booster {
  readonly grove: Grove;
  /** For the next row, and for the frozen model. The second sees nothing that follows the latest labels. */
  private live: Stack;
  private lasting: Stack;
  /** The row's live scores, and room for their probabilities. */
  scores: Float64Array = new Float64Array(1);
  probabilities: Float64Array = new Float64Array(1);
  /** From `learn`: what a frozen model would have said of the row, as a prediction or as probabilities. */
  lastingScores: Float64Array = EMPTY;
  /** The row's scores by the adaptive model, were it frozen now. */
  private frozenBase: Float64Array = new Float64Array(1);
  private forecast: Float64Array = new Float64Array(LINE);
  private lastingForecast: Float64Array = new Float64Array(LINE);
  private readonly drift: boolean;
  private readonly cells = new Cells();
  private change = new ChangeTest();
  private latestError = 0;
  private smoothedError = 0;
  private readonly effort: Effort;
  private readonly outcome = {
    target: Number.NaN,
    weight: Number.NaN,
    steady: this.scores,
    count: 0,
  } satisfies Outcome;

  constructor(
    private readonly adaptive: Adaptive,
    maxRows: number,
    private readonly classifies: boolean,
  ) {
    this.drift = adaptive.ensemble.encoder.options.drift;
    this.grove = new Grove(maxRows, classifies, this.drift);
    this.live = new Stack(classifies, this.adaptive.outliers);
    this.lasting = new Stack(classifies, this.adaptive.outliers);
    this.effort = new Effort(classifies);
  }

  /** The trees as `freeze` would give them. */
  get lastingCorrection(): Correction {
    return { readings: this.grove.asGrown, coefficients: this.lasting.coefficients, classifies: this.classifies };
  }

  freeze(): FrozenBooster {
    const forests = this.grove.asGrown.map(({ grown }) => new Forest(grown));
    return new FrozenBooster(forests, this.lasting.coefficients.slice(), this.classifies);
  }

  /** Has the adaptive model estimate a row, and sets `scores`. A row that is read twice running is worked out once. */
  read(row: Row, estimate: Estimate): void {
    const { adaptive } = this;
    if (adaptive.ensemble.recalls(row, estimate)) return;
    adaptive.estimateRow(row, estimate);
    const { count } = estimate;
    const { forests } = this.grove;
    if (this.scores.length !== count) this.resize(count);
    this.cells.read(row, adaptive.ensemble.encoder);
    for (let i = 0; i < forests.length; i++) forests[i].read(this.cells);
    fillForecast(this.forecast, estimate, estimate.live, forests, this.classifies);
    if (!this.classifies && forests.length > 0) {
      this.forecast[EXTRA] = this.latestError;
      this.forecast[EXTRA + 1] = this.smoothedError;
    }
    combine(this.forecast, count, this.live.coefficients, this.scores);
  }

  explain(row: Row, which: readonly [score: number, sign: number]): Explanation {
    const [score] = which;
    return withEstimate((estimate) => {
      this.read(row, estimate);
      const correction = {
        readings: this.grove.forests,
        coefficients: this.live.coefficients,
        classifies: this.classifies,
      };
      const linear = (view: "live" | "steady"): Explanation => this.adaptive.explainEstimate(estimate, score, view);
      return explain(correction, which, this.scores[score], [linear("live"), linear("steady")]);
    });
  }

  /** A late label's memo: the forecast for the row last read, then the numbers of the model's own. */
  memoWith(own: ArrayLike<number>): Float64Array {
    const { forecast } = this;
    const memo = new Float64Array(1 + forecast.length + own.length);
    memo[0] = forecast.length;
    memo.set(forecast, 1);
    memo.set(own, 1 + forecast.length);
    return memo;
  }

  /** What the model gave to `memoWith`. Nothing, if the memo is another model's or a class has come since. */
  ownPartOf(memo: Float64Array): Float64Array {
    return this.fits(memo) ? memo.subarray(1 + this.forecast.length) : EMPTY;
  }

  /** Call it before the adaptive model learns the row last read. */
  prepare(estimate: Estimate): void {
    this.adaptive.frozenScores(estimate, this.frozenBase);
  }

  /**
   * Learns the row last read, after the adaptive model has. The live stack is held to a late label's `memo`. Unless
   * the labels come `inOrder`, a run of them is no sign of change, and nothing follows it.
   */
  learn(estimate: Estimate, sampleWeight: number, memo: Float64Array | undefined, inOrder: boolean): void {
    const { grove, outcome } = this;
    outcome.target = estimate.target;
    outcome.weight = estimate.weight;
    outcome.steady = estimate.steady;
    outcome.count = estimate.count;
    if (memo === undefined) this.learnLive(this.forecast);
    else if (this.fits(memo)) this.learnLive(memo.subarray(1));
    if (grove.window.size > 0) this.learnLasting(estimate);
    if (inOrder) this.followChange();
    const before = grove.forests;
    grove.learn(this.cells, outcome, sampleWeight, STAGES[this.effort.stage]);
    if (grove.forests !== before) this.effort.review();
  }

  state(): Snapshot["state"] {
    const { latestError, smoothedError } = this;
    const parts = {
      live: this.live.state(),
      lasting: this.lasting.state(),
      change: this.change.state(),
      effort: this.effort.state(),
    };
    return { maxRows: this.grove.window.limit, ...this.grove.state(), ...parts, latestError, smoothedError };
  }

  restore(state: State, count: number): void {
    this.grove.restore(state, count);
    this.live.restore(state.part("live"));
    this.lasting.restore(state.part("lasting"));
    this.change.restore(state.part("change"));
    this.latestError = state.number("latestError", FINITE);
    this.smoothedError = state.number("smoothedError", FINITE);
    this.effort.restore(state.part("effort"));
  }

  private fits(memo: Float64Array): boolean {
    return memo[0] === this.forecast.length && memo.length > this.forecast.length;
  }

  private learnLive(judged: Float64Array): void {
    this.live.learn(judged, this.outcome);
    if (this.classifies || !this.drift) return;
    // The error is that of the whole forests, whose lead is the last.
    this.latestError = this.outcome.target - judged[0] - judged[RECENCY - 1];
    this.smoothedError += SMOOTHING * (this.latestError - this.smoothedError);
  }

  private learnLasting(estimate: Estimate): void {
    const { grove, lasting, outcome, frozenBase } = this;
    fillForecast(this.lastingForecast, estimate, frozenBase, grove.asGrown, this.classifies);
    lasting.learn(this.lastingForecast, outcome);
    this.lastingScores = lasting.judged;
    if (grove.forests.length > 0) this.effort.add(this.lastingForecast, outcome);
  }

  private followChange(): void {
    const { grove, lasting, outcome, change, frozenBase } = this;
    this.live.drift(this.drift ? LIVE_DRIFT : LASTING_DRIFT);
    lasting.drift(LASTING_DRIFT);
    for (let i = 0; i < grove.forests.length; i++) grove.forests[i].learn(outcome, this.classifies);
    if (!this.drift || grove.forests.length === 0) return;
    const { target, count } = outcome;
    if (this.classifies) {
      softmax(frozenBase, count);
      change.harm = Math.log(likelihood(frozenBase, count, target) / likelihood(lasting.judged, count, target));
    } else {
      const harm = (target - lasting.judged[0]) ** 2 - (target - frozenBase[0]) ** 2;
      change.harm = harm / (2 * lasting.size ** 2) || 0;
    }
    if (!change.add()) return;
    grove.forget(change.rows);
    this.change = new ChangeTest();
    this.live = new Stack(this.classifies, this.adaptive.outliers);
    this.lasting = new Stack(this.classifies, this.adaptive.outliers);
  }

  private resize(count: number): void {
    this.forecast = new Float64Array(count * LINE);
    this.lastingForecast = new Float64Array(count * LINE);
    this.scores = new Float64Array(count);
    this.probabilities = new Float64Array(count);
    this.frozenBase = new Float64Array(count);
  }
}

function likelihood(probabilities: Float64Array, count: number, actual: number): number {
  return Math.max(count > 1 ? probabilities[actual] : Math.abs(1 - actual - probabilities[0]), 1e-15);
}
