import type { Row } from "../../core/row.js";
import type { Saveable, Snapshot, State } from "../../core/state.js";
import type { FrozenRule } from "../../filter/frozen-rule.js";
import type { Explanation } from "../../filter/linear-score.js";
import { Cells } from "../../trees/cells.js";
import type { Forest } from "../../trees/forest.js";
import { forestState, restoreForest } from "../../trees/saving.js";
import { type Correction, explain } from "./explain.js";
import { combine, fillForecast, LINE } from "./forecast.js";

/** A frozen adaptive model. */
export interface Linear extends Saveable {
  readonly rule: FrozenRule;
  scoresOf(row: Row, out: Float64Array): void;
  explainScore(row: Row, score: number): Explanation;
}

/** The steady weights are saved only if they are not the base's. */
export function linearState(base: Linear, steady: Linear): Snapshot["state"] {
  return { base: base.snapshot().state, steady: steady === base ? undefined : steady.snapshot().state };
}

/** What fixed trees add to a frozen adaptive model and its steady weights. It holds none of the user's rows. */
export class FrozenBooster implements Correction {
  private readonly cells = new Cells();
  private readonly start = { count: 0, steady: new Float64Array(0) };
  private scores = new Float64Array(0);
  private forecast = new Float64Array(0);

  constructor(
    readonly readings: readonly Forest[],
    readonly coefficients: Float64Array,
    readonly classifies: boolean,
  ) {}

  /** A row's `count` scores, which are good until the next call. */
  score(row: Row, base: Linear, steady: Linear, count: number): Float64Array {
    const { cells, readings, start } = this;
    if (start.count !== count) {
      Object.assign(start, { count, steady: new Float64Array(count) });
      this.scores = new Float64Array(count);
      this.forecast = new Float64Array(count * LINE);
    }
    const { scores, forecast } = this;
    base.scoresOf(row, scores);
    if (steady === base) start.steady.set(scores);
    else steady.scoresOf(row, start.steady);
    cells.read(row, base.rule.encoder);
    for (let i = 0; i < readings.length; i++) readings[i].read(cells);
    fillForecast(forecast, start, scores, readings, this.classifies);
    combine(forecast, count, this.coefficients, scores);
    return scores;
  }

  /** Explains one of the scores that `score` has just given for this row. */
  explain(row: Row, base: Linear, steady: Linear, which: readonly [score: number, sign: number]): Explanation {
    const [score] = which;
    return explain(this, which, this.scores[score], [base.explainScore(row, score), steady.explainScore(row, score)]);
  }

  state(): Snapshot["state"] {
    return { coefficients: this.coefficients, forests: this.readings.map(forestState) };
  }

  static restore(state: State, count: number, classifies: boolean): FrozenBooster {
    const forests = state.parts("forests").map((part) => restoreForest(part, count));
    return new FrozenBooster(forests, state.numbers("coefficients", LINE - 1), classifies);
  }
}
