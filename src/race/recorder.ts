import { printable } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { plural } from "../core/words.js";
import type { Table } from "../io/table.js";
import { logLoss } from "../metrics/classification.js";
import { hasDiverged } from "../table/summary.js";
import type { TableModel } from "../table/table-model.js";
import { Calibration, Confusion, Sample } from "./diagnostics.js";
import { curveGrid, LossCurve } from "./loss-curve.js";
import type { LearnerResult, Results } from "./results.js";

const NAMES = {
  adaptive: "Adaptive",
  newton: "Newton",
  sgd: "SGD",
  adagrad: "AdaGrad",
  adam: "Adam",
  nesterov: "Nesterov",
};
const STRONGEST = 8;
const MOST_NOTES = 40;
const LONGEST_NAME = 100;

function shortened(name: string): string {
  return printable(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
}

function notesOn({ notes, unlabelled, skipped }: Table): string[] {
  return [
    ...notes.slice(0, MOST_NOTES),
    ...(notes.length > MOST_NOTES ? [`And ${plural(notes.length - MOST_NOTES, "more note")}.`] : []),
    ...(unlabelled > 0 ? [`Passed over ${plural(unlabelled, "row")} without a target.`] : []),
    skipped.count === 0 ? "No bad rows." : `Skipped ${plural(skipped.count, "bad row")}, starting with:`,
    ...skipped.messages,
  ];
}

/** Watches a `TableModel` from now on, and keeps what a report shows of it, in constant memory. */
export class Recorder {
  /** What a loaded model had learned before. */
  private readonly earlierRows: number;
  private readonly curve: LossCurve;
  private readonly calibration = new Calibration();
  private readonly confusion = new Confusion();
  private readonly sample = new Sample();
  /** The rows that are predicted before any label is known. */
  private readonly blindRows: number;
  /** A regression's squared errors, on those rows and on all later ones. */
  private readonly errors = { blind: 0, later: 0 };

  constructor(
    private readonly learner: TableModel,
    readonly name: string = NAMES[learner.settings.optimizer ?? "adaptive"],
  ) {
    const { validation, task } = learner;
    const { onScore } = validation;
    this.earlierRows = validation.rows;
    this.blindRows = this.earlierRows > 0 ? 0 : learner.settings.delay || 1;
    this.curve = new LossCurve(task === "regression" ? Math.sqrt : (mean) => mean);
    validation.onScore = (y) => {
      onScore?.(y);
      this.record(y);
    };
  }

  /** The rows learned while it watched. */
  get rows(): number {
    return this.learner.validation.rows - this.earlierRows;
  }

  /** The run so far, for `renderReport`. `table` is what the model is learning. */
  results(table: Table): Results {
    const { learner, rows, earlierRows } = this;
    const { checkpoints, window } = curveGrid(rows);
    const result = this.learnerResult(rows);
    const problem = "Its errors are far larger than the spread of the target.";
    const loaded = `The model had already learned ${plural(earlierRows, "row")}. The table counts those too; the charts do not.`;
    return {
      task: learner.task,
      target: shortened(learner.schema.target ?? ""),
      ...(learner.task === "binary" && { positive: shortened(learner.spell(true)) }),
      rows,
      window: Math.min(window, rows),
      checkpoints,
      learners: [hasDiverged(learner) ? { ...result, status: "diverged", problem } : result],
      caveats: this.caveats(),
      notes: [...(earlierRows > 0 ? [loaded] : []), ...notesOn(table)],
    };
  }

  /** @internal A target far from 0 makes the first guess so wrong that it hides all that follows. */
  caveats(): string[] {
    const { blindRows, errors, rows, name } = this;
    if (rows <= blindRows || errors.blind <= errors.later) return [];
    const first = blindRows === 1 ? "the first row" : `the first ${plural(blindRows, "row")}`;
    const later = Number(Math.sqrt(errors.later / (rows - blindRows)).toPrecision(4));
    return [
      `Most of ${name}'s squared error is from ${first}, before any label was known. Its RMSE since is ${later}.`,
    ];
  }

  /** @internal The curves run as far as `rows`, where a race has got to. */
  learnerResult(rows: number): LearnerResult {
    const { learner } = this;
    const nameOf = (label: Label): string => shortened(learner.spell(label));
    const { sparse, numbersOnly } = learner.schema;
    const influences = learner.model.strongest(STRONGEST).filter(({ strength }) => strength > 0);
    return {
      name: this.name,
      status: "ok",
      rows: this.rows,
      loss: this.curve.total,
      metrics: learner.metrics.map((metric) => ({ name: metric.name, value: metric.get(), percent: metric.percent })),
      strongest: influences.map(({ feature, label, weight, strength }) => ({
        feature: shortened(feature) + (label === undefined ? "" : ` → ${nameOf(label)}`),
        weight,
        strength,
      })),
      standardized: learner.settings.optimizer !== undefined && !(sparse && !numbersOnly),
      ...this.curve.read(rows),
      ...(learner.task === "regression"
        ? { sample: this.sample.read() }
        : { calibration: this.calibration.read(), confusion: this.confusion.read(nameOf) }),
    };
  }

  private record(y: Label): void {
    const { prediction, probabilities } = this.learner.validation;
    if (probabilities === undefined) {
      const error = ((prediction as number) - (y as number)) ** 2;
      this.curve.add(this.rows, error);
      this.errors[this.rows <= this.blindRows ? "blind" : "later"] += error;
      this.sample.add(y as number, prediction as number);
      return;
    }
    this.curve.add(this.rows, logLoss(y, probabilities));
    this.confusion.add(y, prediction as Label);
    // Among many classes, calibration is that of the likeliest.
    const event = this.learner.task === "binary" ? true : (prediction as Label);
    this.calibration.add(probabilities.get(event) ?? 0, y === event);
  }
}
