import { word } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import type { Influence, Model } from "../core/model.js";
import { probabilityIn } from "../core/scores.js";
import { plural } from "../core/words.js";
import type { Table } from "../io/table.js";
import { AveragePrecision } from "../metrics/average-precision.js";
import type { Metric } from "../metrics/metric.js";
import { caveats } from "../table/caveats.js";
import { metricsFor } from "../table/default-models.js";
import { hasDiverged } from "../table/summary.js";
import type { TableModel } from "../table/table-model.js";
import { dependenceOn } from "./dependence.js";
import { Calibration, Confusion, precisionRecallOf } from "./diagnostics.js";
import { STRONGEST, shownFeatures } from "./features.js";
import { KeyLosses } from "./key-losses.js";
import { KeySamples } from "./key-samples.js";
import { curveGrid, LossCurve } from "./loss-curve.js";
import { notesOn, type Presentation, settingNames, shortened } from "./names.js";
import { Reservoir } from "./reservoir.js";
import type { LearnerResult, PrecisionRecall, Results } from "./results.js";
import { SpreadSample } from "./spread.js";

const NAMES = {
  adaptive: "Adaptive",
  boosted: "Boosted",
  newton: "Newton",
  sgd: "SGD",
  adagrad: "AdaGrad",
  adam: "Adam",
  nesterov: "Nesterov",
};
/** A class is rare up to this share of the rows. A threshold of one half then misses much of it. */
const RARE = 1 / 4;
const SAMPLED_PREDICTIONS = 500;

/** Watches a `TableModel` from now on, and keeps what a report shows of it, in memory that does not grow with the rows. */
export class Recorder {
  /** What a loaded model had learned before. */
  private readonly earlierRows: number;
  /** A loaded model's own metrics count its earlier rows too, so then these stand in for them. */
  private readonly ownMetrics: readonly Metric[] | undefined;
  private readonly curve: LossCurve;
  private readonly keys: KeyLosses;
  private readonly calibration = new Calibration();
  private readonly confusion = new Confusion();
  private readonly sample = new Reservoir<[actual: number, predicted: number]>(SAMPLED_PREDICTIONS);
  private readonly inputs = new KeySamples((key) => this.keys.rowsOf(key));
  private readonly spread = new SpreadSample();
  private positives = 0;

  constructor(
    private readonly learner: TableModel,
    readonly name: string = NAMES[learner.settings.optimizer ?? learner.settings.model ?? "adaptive"],
  ) {
    const { validation, task, onRow } = learner;
    const { onScore } = validation;
    const finish = task === "regression" ? Math.sqrt : (mean: number): number => mean;
    this.earlierRows = validation.rows;
    this.ownMetrics = validation.rows > 0 ? metricsFor(learner.schema) : undefined;
    this.curve = new LossCurve(finish);
    this.keys = new KeyLosses(finish);
    validation.onScore = (y) => {
      onScore?.(y);
      this.record(y);
    };
    const { by } = learner.schema;
    learner.onRow = (row, label) => {
      onRow?.(row, label);
      if (task === "regression") this.spread.offer(label as number, () => learner.distributionOf(row));
      if (!this.hasTrees) return;
      const key = by === undefined ? "" : String([...row.entries()].find(([name]) => name === by)?.[1]);
      this.inputs.offer(key, () => new Map(row.entries()));
    };
  }

  /** The rows learned while it watched. */
  get rows(): number {
    return this.learner.validation.rows - this.earlierRows;
  }

  /** The run so far, for `renderReport`. `table` is what the model is learning. */
  results(table: Table): Results;
  /** @internal */
  results(table: Table, presentation: Presentation): Results;
  results(table: Table, { words, settings, quotesRows }: Presentation = { words: word }): Results {
    const { learner, rows, earlierRows } = this;
    const { target = "", by, weight } = learner.schema;
    const { checkpoints, window } = curveGrid(rows);
    const result = this.learnerResult(rows);
    const problem = "Its errors are far larger than the spread of the target.";
    const loaded = `The model had already learned ${plural(earlierRows, "row")}. This page scores only the new ones.`;
    return {
      task: learner.task,
      target: shortened(target),
      ...(learner.task === "binary" && { positive: shortened(learner.spell(true)) }),
      rows,
      window: Math.min(window, rows),
      recentRows: Math.min(rows, learner.outlook().recentRows),
      checkpoints,
      learners: [hasDiverged(learner) ? { ...result, status: "diverged", problem } : result],
      ...(by !== undefined && { keys: this.keys.read(shortened(by), shortened) }),
      settings: settingNames({ ...learner.settings, by, weight, ...settings }, words),
      caveats: caveats(learner).map(({ phrase }) => words(phrase)),
      notes: [...(earlierRows > 0 ? [loaded] : []), ...notesOn(table, words, quotesRows)],
    };
  }

  /** @internal The curves run as far as `rows`, where a race has got to. */
  learnerResult(rows: number, interim = false): LearnerResult {
    const { learner } = this;
    const nameOf = (label: Label): string => shortened(learner.spell(label));
    const { sparse, numbersOnly } = learner.schema;
    const { expectedLoss, recentLoss, recentRows } = learner.outlook();
    const precisionRecall = this.precisionRecall();
    return {
      name: this.name,
      status: "ok",
      rows: this.rows,
      loss: this.curve.total,
      ...(expectedLoss !== undefined && { expectedLoss }),
      ...(recentLoss !== undefined && { recentLoss: recentRows > this.rows ? this.curve.total : recentLoss }),
      metrics: this.metrics.map((metric) => ({ name: metric.name, value: metric.get(), percent: metric.percent })),
      ...this.features(nameOf, interim),
      standardized: learner.settings.optimizer !== undefined && !(sparse && !numbersOnly),
      ...this.curve.read(rows),
      ...(learner.task === "regression"
        ? { sample: this.sample.read(), ...(!interim && this.spread.read()) }
        : { calibration: this.calibration.read(), confusion: this.confusion.read(nameOf) }),
      ...(precisionRecall && { precisionRecall }),
    };
  }

  private get metrics(): readonly Metric[] {
    return this.ownMetrics ?? this.learner.metrics;
  }

  private get hasTrees(): boolean {
    return this.learner.settings.model === "boosted";
  }

  /** Each key has features of its own, so the key with the most rows stands for them. */
  private features(
    nameOf: (label: Label) => string,
    interim: boolean,
  ): Pick<LearnerResult, "strongest" | "dependence" | "dependenceKey"> {
    const { keyed, model, schema } = this.learner;
    const viewOf = (key: string): [Model, Influence[]] => {
      const frozen = (keyed?.get(key) ?? model).freeze();
      return [frozen, frozen.strongest(STRONGEST).filter(({ strength }) => strength > 0)];
    };
    const { largest = "" } = this.keys;
    const view = viewOf(largest);
    const strongest = shownFeatures(view[1], schema, this.hasTrees, nameOf);
    if (!this.hasTrees || interim) return { strongest };
    const { key, rows } = this.inputs.read(largest);
    const [frozen, influences] = key === largest ? view : viewOf(key);
    const columns = influences.map(({ feature }) => feature);
    const dependence = dependenceOn(columns, frozen, rows, schema, nameOf);
    return { strongest, dependence, ...(keyed && { dependenceKey: shortened(key) }) };
  }

  private precisionRecall(): PrecisionRecall | undefined {
    const metric = this.metrics.find((one) => one instanceof AveragePrecision);
    const prevalence = this.positives / this.rows;
    return metric && prevalence <= RARE ? precisionRecallOf(metric, prevalence) : undefined;
  }

  private record(y: Label): void {
    const { validation, task, scoredKey } = this.learner;
    const { scores } = validation;
    const loss = validation.loss(y);
    for (const metric of this.ownMetrics ?? []) metric.updateFrom(y, scores);
    this.curve.add(this.rows, loss);
    if (scoredKey !== undefined) this.keys.add(scoredKey, loss);
    if (task === "regression") {
      this.sample.offer(() => [y as number, scores.value]);
      return;
    }
    if (y === true) this.positives++;
    this.confusion.add(y, scores.label as Label);
    // Among many classes, calibration is that of the likeliest.
    const event = task === "binary" ? true : (scores.label as Label);
    this.calibration.add(probabilityIn(scores, event), y === event);
  }
}
