import { pipeline } from "../compose/pipeline.js";
import { checkOptions } from "../core/check.js";
import { InputError, printable } from "../core/errors.js";
import { Classifier, type Model, type Regressor } from "../core/model.js";
import { Row } from "../core/row.js";
import { plural } from "../core/words.js";
import { list } from "../io/problems.js";
import type { Schema } from "../io/schema.js";
import type { Table } from "../io/table.js";
import { modelFor, type Settings } from "../table/settings.js";
import { TableModel, type TableRow } from "../table/table-model.js";
import { ClassFrequencies, RunningMean } from "./baselines.js";
import { OneAgainstRest } from "./one-against-rest.js";
import { Recorder } from "./recorder.js";
import type { LearnerResult, Results } from "./results.js";
import { unusableColumns, Withhold } from "./unusable.js";

/** `lr`, `eps` and `forgetting` are Newton's, and the others keep their defaults. `delay` holds for all. */
export type RaceOptions = Pick<Settings, "lr" | "eps" | "forgetting" | "delay">;

/** A learner whose loss is this many times the baseline's has diverged, even if it is still finite. */
const DIVERGED = 10;

const LINEAR = "Newton, SGD, AdaGrad and Adam";

interface Entrant {
  readonly learner: TableModel;
  readonly recorder: Recorder;
  readonly saveable: boolean;
  failure?: Error;
}

function baselineFor({ task, classes = [] }: Schema): Model {
  return task === "regression" ? new RunningMean() : new ClassFrequencies(task === "binary" ? [false, true] : classes);
}

/** The model of a linear learner, where the usual one will not do. */
function wrapperFor(schema: Schema, settings: Settings, unusable: readonly string[]): Model | undefined {
  const binary = (): Classifier => modelFor({ ...schema, task: "binary" }, settings) as Classifier;
  const wrapper = schema.task === "multiclass" ? new OneAgainstRest(schema.classes ?? [], binary) : undefined;
  if (unusable.length === 0) return wrapper;
  const [withhold, model] = [new Withhold(unusable), wrapper ?? modelFor(schema, settings)];
  return model instanceof Classifier ? pipeline(withhold, model) : pipeline(withhold, model as Regressor);
}

function judged(result: LearnerResult, failure: Error | undefined, baseline: number): LearnerResult {
  if (failure !== undefined) {
    const after = `After ${plural(result.rows, "row")}`;
    // The model's own message advises a scaler, which it has here.
    return failure.message.includes("has diverged")
      ? { ...result, status: "diverged", problem: `${after}, the numbers passed 1e100.` }
      : { ...result, status: "stopped", problem: `${after}: ${printable(failure.message)}` };
  }
  if (result.loss <= DIVERGED * baseline) return result;
  return { ...result, status: "diverged", problem: `The loss is more than ${DIVERGED} times the baseline's.` };
}

/**
 * Races the adaptive model, Newton, SGD, AdaGrad, Adam and a naive baseline over a table, in one pass.
 * A learner that fails drops out, and the others go on.
 *
 * @example
 * ```ts
 * import { Race } from "online-newton/report";
 * import { openTable } from "online-newton/stream";
 *
 * const table = await openTable([`size,sold\n${"1,yes\n9,no\n".repeat(100)}`], { target: "sold" });
 * const { learners } = await new Race(table).run();
 * console.log(learners.at(-1)?.name); // Baseline
 * ```
 */
export class Race {
  private readonly baseline: Entrant;
  private readonly rivals: readonly Entrant[];
  private readonly caveats: string[] = [];
  private readonly scratch = new Row();

  constructor(
    private readonly table: Table,
    options: RaceOptions = {},
  ) {
    const { delay, ...newton } = checkOptions("Race", options, ["lr", "eps", "forgetting", "delay"]);
    const { schema } = table;
    const enter = (settings: Settings, model?: Model, name?: string): Entrant => {
      const learner = new TableModel({ schema, model, delay, ...settings });
      return { learner, recorder: new Recorder(learner, name), saveable: model === undefined };
    };
    const unusable = unusableColumns(table);
    if (unusable.length > 0)
      this.caveats.push(`${LINEAR} cannot use free text or IDs, and race without ${list(unusable)}.`);
    if (schema.task === "multiclass")
      this.caveats.push(`${LINEAR} learn one binary model for each class, against the rest.`);
    const linear = (settings: Settings): Entrant => enter(settings, wrapperFor(schema, settings, unusable));
    this.baseline = enter({}, baselineFor(schema), "Baseline");
    this.rivals = [
      enter({}),
      linear({ optimizer: "newton", ...newton }),
      linear({ optimizer: "sgd" }),
      linear({ optimizer: "adagrad" }),
      linear({ optimizer: "adam" }),
    ];
  }

  /** The rows learned so far. */
  get rows(): number {
    return this.baseline.learner.rows;
  }

  /** The models that are still in the race and that `save` takes, by name. */
  get models(): Map<string, TableModel> {
    const kept = this.rivals.filter(({ saveable, failure }) => saveable && failure === undefined);
    return new Map(kept.map(({ recorder, learner }) => [recorder.name, learner]));
  }

  /** Races over the whole table, calling `onProgress` after each piece of it. For more control, call `learn`. */
  async run(onProgress?: () => void): Promise<Results> {
    for await (const batch of this.table.batches()) {
      while (batch.next()) this.learn(batch);
      onProgress?.();
    }
    this.finish();
    return this.results();
  }

  /** Gives every learner a batch's current row. */
  learn(current: TableRow): void {
    // The baseline leaves the row alone, and a label that it refuses is no learner's fault.
    this.baseline.learner.learn(current);
    const copy = { row: this.scratch, label: current.label, weight: current.weight };
    this.eachRival((learner) => {
      copy.row.copy(current.row);
      learner.learn(copy);
    });
  }

  /** Learns the delayed labels that are still out. */
  finish(): void {
    this.baseline.learner.finish();
    this.eachRival((learner) => {
      learner.skipped = this.table.skipped.count;
      learner.finish();
    });
  }

  /** The race so far, ranked by loss. */
  results(): Results {
    const results = this.baseline.recorder.results(this.table);
    const { task, rows } = results;
    const [baseline] = results.learners;
    // Where a class is rare the baseline's log loss is tiny, and a slow start must not pass for divergence.
    const yardstick = task === "regression" ? baseline.loss : Math.max(baseline.loss, Math.LN2);
    const rivals = this.rivals.map(({ recorder, failure }) => judged(recorder.learnerResult(rows), failure, yardstick));
    const learners = [baseline, ...rivals].sort((a, b) => b.rows - a.rows || a.loss - b.loss);
    const leader = this.rivals.find(({ recorder }) => recorder.name === learners[0].name) ?? this.baseline;
    return { ...results, learners, caveats: [...this.caveats, ...leader.recorder.caveats()] };
  }

  private eachRival(action: (learner: TableModel) => void): void {
    for (const rival of this.rivals) {
      if (rival.failure !== undefined) continue;
      try {
        action(rival.learner);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        rival.failure = error;
      }
    }
  }
}
