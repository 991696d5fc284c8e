import { checkNumber, checkOptions, refuse, SIZE } from "../core/check.js";
import { isDistribution } from "../core/distribution.js";
import { InputError } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { predictionFor, Scoreboard, scoresClasses } from "../core/scoreboard.js";
import { copyScores, Scores } from "../core/scores.js";
import type { Data, Snapshot, State } from "../core/state.js";
import { Metric, type Prediction } from "./metric.js";

interface Entry {
  y: Label;
  prediction: Prediction | Scores;
  weight: number;
}

function asData(prediction: Prediction): Data {
  if (isDistribution(prediction))
    throw new InputError("A Rolling window of whole distributions cannot be saved.", { code: "cannot-save" });
  return typeof prediction === "object" ? [...prediction] : prediction;
}

/**
 * Any metric over the last `windowSize` predictions. `get` scores the window afresh, in O(windowSize): taking
 * old rows back out of a sum would leave the rounding error of one wild row in it for ever.
 *
 * @example
 * ```ts
 * import { MAE, Rolling } from "online-newton";
 *
 * const recent = new Rolling({ metric: new MAE(), windowSize: 2 });
 * for (const prediction of [1e30, 1, 2]) recent.update(0, prediction);
 * console.log(String(recent)); // MAE@2: 1.5
 * ```
 */
export class Rolling extends Metric {
  static readonly kind = "Rolling";
  /** @internal */
  static readonly isBuiltIn = true;
  readonly name: string;
  readonly needs: Metric["needs"];
  override readonly percent: boolean;
  /** @internal */
  override readonly takesNumbers: boolean;
  readonly windowSize: number;
  private readonly metric: Metric;
  private readonly board: Scoreboard;
  private window: Entry[] = [];
  private oldest = 0;

  constructor(options: { metric: Metric; windowSize: number }) {
    super();
    const { metric, windowSize } = checkOptions("Rolling", options, ["metric", "windowSize"]);
    this.metric = metric instanceof Metric ? metric : refuse("metric", metric, "a metric, such as new MAE()");
    this.windowSize = checkNumber("windowSize", windowSize, SIZE);
    this.name = `${metric.name}@${windowSize}`;
    this.needs = metric.needs;
    this.percent = metric.percent;
    this.takesNumbers = metric.takesNumbers === true;
    this.board = new Scoreboard([metric], scoresClasses(metric));
  }

  get(): number {
    this.metric.reset();
    for (const { y, prediction, weight } of this.entries()) this.metric.update(y, prediction, weight);
    return this.metric.get();
  }

  reset(): void {
    this.window = [];
    this.oldest = 0;
  }

  protected add(y: Label, prediction: Prediction, weight: number): void {
    // This is only so that the inner metric refuses a bad row now, not in `get`.
    this.metric.reset();
    this.metric.update(y, prediction, weight);
    this.nextEntry(y, weight).prediction = this.kept(prediction);
  }

  /** @internal */
  override updateFrom(y: Label, scores: Scores): void {
    this.metric.reset();
    this.board.add(y, scores);
    const entry = this.nextEntry(y, 1);
    if (this.needs !== "probabilities") {
      entry.prediction = this.kept(predictionFor(this, scores));
      return;
    }
    if (!(entry.prediction instanceof Scores)) entry.prediction = new Scores();
    copyScores(scores, entry.prediction);
  }

  /** @internal */
  override checkClass(y: Label): void {
    this.metric.checkClass(y);
  }

  /** @internal A user's class is given the very kind of prediction that it would get outside a window. */
  override kept(prediction: Prediction): Prediction {
    if (this.metric.isBuiltIn && this.metric.kept) return this.metric.kept(prediction);
    if (Array.isArray(prediction)) return [...prediction];
    return prediction instanceof Map ? new Map(prediction) : prediction;
  }

  override snapshot(): Snapshot {
    this.metric.reset();
    const window = this.entries().map(({ y, prediction, weight }) => ({
      y,
      prediction: asData(prediction),
      weight,
    }));
    return { kind: Rolling.kind, state: { metric: this.metric, windowSize: this.windowSize, window } };
  }

  static restore(state: State): Rolling {
    const rolling = new Rolling({ metric: state.child("metric", Metric), windowSize: state.number("windowSize") });
    state.expect("window", state.list("window").length <= rolling.windowSize, "no longer than windowSize");
    for (const entry of state.parts("window")) {
      const saved = entry.raw("prediction");
      const pairs = Array.isArray(saved) && saved.every((pair) => Array.isArray(pair) && pair.length === 2);
      const prediction = pairs ? new Map(saved as [Label, number][]) : (saved as Label);
      if (pairs)
        entry.expect("prediction", (prediction as Map<Label, number>).size === saved.length, "free of repeated labels");
      rolling.update(entry.raw("y") as Label, prediction, entry.number("weight"));
    }
    return rolling;
  }

  /** The entry for a new row: the oldest, once the window is full. */
  private nextEntry(y: Label, weight: number): Entry {
    if (this.window.length < this.windowSize) {
      this.window.push({ y, prediction: false, weight });
      return this.window[this.window.length - 1];
    }
    const entry = this.window[this.oldest];
    this.oldest = (this.oldest + 1) % this.windowSize;
    entry.y = y;
    entry.weight = weight;
    return entry;
  }

  private entries(): { y: Label; prediction: Prediction; weight: number }[] {
    return [...this.window.slice(this.oldest), ...this.window.slice(0, this.oldest)].map(
      ({ y, prediction, weight }) => ({
        y,
        prediction: prediction instanceof Scores ? prediction.toMap() : prediction,
        weight,
      }),
    );
  }
}
