import { checkNumber, checkOptions, refuse, SIZE } from "../core/check.js";
import { InputError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import type { RawRow } from "../core/row.js";
import { withThousands } from "../core/words.js";
import type { Metric } from "../metrics/metric.js";
import { type Example, ExampleReader, type Timing } from "./examples.js";
import { Validation } from "./validation.js";

type Metrics = Metric | readonly Metric[];
type AnyIterable<Item> = Iterable<Item> | AsyncIterable<Item>;

/** The metrics' values after `step` labels. It prints as `[1,000] F1: 73.62%`. */
export interface Checkpoint {
  readonly step: number;
  /** Each metric's value, by name. */
  readonly metrics: Readonly<Record<string, number>>;
  toString(): string;
}

/** One pass over a dataset, which stops at every checkpoint. */
class Pass<X extends RawRow> {
  private readonly validation: Validation;
  private readonly reader: ExampleReader<X>;
  private reported = 0;

  constructor(
    model: Model,
    metrics: Metrics,
    timing: Timing<X>,
    private readonly every: number,
  ) {
    this.validation = new Validation(model, Array.isArray(metrics) ? metrics : [metrics]);
    this.reader = new ExampleReader(this.validation, timing);
  }

  /** Takes a row, and returns the checkpoints that this passed, if any. */
  take(example: Example<X>): Checkpoint[] | undefined {
    this.reader.read(example);
    const passed = this.settle(this.reader.now);
    this.reader.submit();
    return this.isDue() ? [...(passed ?? []), this.checkpoint()] : passed;
  }

  /** Learns the labels that are still out. The last checkpoint is the final result. */
  finish(): Checkpoint[] {
    const passed = this.settle(Number.POSITIVE_INFINITY) ?? [];
    return this.every > 0 && this.validation.rows > this.reported ? [...passed, this.checkpoint()] : passed;
  }

  private settle(moment: number): Checkpoint[] | undefined {
    let passed: Checkpoint[] | undefined;
    while (this.validation.settle(moment)) {
      if (!this.isDue()) continue;
      passed ??= [];
      passed.push(this.checkpoint());
    }
    return passed;
  }

  private isDue(): boolean {
    return this.every > 0 && this.validation.rows === this.reported + this.every;
  }

  private checkpoint(): Checkpoint {
    const { rows, metrics } = this.validation;
    const text = `[${withThousands(rows)}] ${metrics.join(", ")}`;
    this.reported = rows;
    const checkpoint = {
      step: rows,
      metrics: Object.fromEntries(metrics.map((metric) => [metric.name, metric.get()])),
    };
    return Object.defineProperty(checkpoint, "toString", { value: () => text });
  }
}

function* run<X extends RawRow>(dataset: Iterable<Example<X>>, pass: Pass<X>): Generator<Checkpoint, void> {
  if (typeof dataset?.[Symbol.iterator] !== "function") {
    refuse("The dataset", dataset, "an iterable of [x, y] (for an async one, call the function that ends in Async)");
  }
  for (const example of dataset) {
    const passed = pass.take(example);
    if (passed) yield* passed;
  }
  yield* pass.finish();
}

async function* runAsync<X extends RawRow>(
  dataset: AnyIterable<Example<X>>,
  pass: Pass<X>,
): AsyncGenerator<Checkpoint, void> {
  if (!(Symbol.iterator in Object(dataset) || Symbol.asyncIterator in Object(dataset))) {
    refuse("The dataset", dataset, "an iterable or async iterable of [x, y]");
  }
  for await (const example of dataset) {
    const passed = pass.take(example);
    if (passed) yield* passed;
  }
  yield* pass.finish();
}

export interface ScoreOptions<X extends RawRow> extends Timing<X> {
  /** Prints the metrics after every so many labels. */
  printEvery?: number;
}

export interface CheckpointOptions<X extends RawRow> extends Timing<X> {
  /** The labels between checkpoints. Default: 1. */
  step?: number;
}

function printingPass<X extends RawRow>(model: Model, metrics: Metrics, options: ScoreOptions<X>): Pass<X> {
  const { printEvery } = checkOptions("progressiveValScore", options, ["delay", "moment", "printEvery"]);
  return new Pass(model, metrics, options, printEvery ? checkNumber("printEvery", printEvery, SIZE) : 0);
}

function steppingPass<X extends RawRow>(model: Model, metrics: Metrics, options: CheckpointOptions<X>): Pass<X> {
  const { step = 1 } = checkOptions("iterProgressiveValScore", options, ["delay", "moment", "step"]);
  const pass = new Pass(model, metrics, options, checkNumber("step", step, SIZE));
  const names = [metrics].flat().map(({ name }) => name);
  const repeated = names.find((name, i) => names.indexOf(name) < i);
  if (repeated === undefined) return pass;
  throw new InputError(`Two metrics are named ${repeated}, and a checkpoint holds one value for each name.`, {
    code: "repeated-metric",
  });
}

/**
 * Scores a model on each row before it learns that row, and returns the metric, or the list of metrics.
 * With a `delay`, the labels due at or before a row's moment are learned before it is predicted.
 *
 * @example
 * ```ts
 * import { F1, LogisticRegression, Newton, pipeline, progressiveValScore, StandardScaler } from "online-newton";
 * import { phishing } from "online-newton/datasets";
 *
 * const model = pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton() }));
 * console.log(String(progressiveValScore(phishing(), model, new F1()))); // F1: 73.62%
 * ```
 * @see Blum, Kalai and Langford (1999)
 */
export function progressiveValScore<X extends RawRow, const M extends Metrics>(
  dataset: Iterable<Example<X>>,
  model: Model,
  metrics: M,
  options: ScoreOptions<X> = {},
): M {
  for (const checkpoint of run(dataset, printingPass(model, metrics, options))) console.log(String(checkpoint));
  return metrics;
}

/** `progressiveValScore` for an async iterable. */
export async function progressiveValScoreAsync<X extends RawRow, const M extends Metrics>(
  dataset: AnyIterable<Example<X>>,
  model: Model,
  metrics: M,
  options: ScoreOptions<X> = {},
): Promise<M> {
  const pass = printingPass(model, metrics, options);
  for await (const checkpoint of runAsync(dataset, pass)) console.log(String(checkpoint));
  return metrics;
}

/** `progressiveValScore`, pausing after every `step` labels and at the end. */
export function iterProgressiveValScore<X extends RawRow>(
  dataset: Iterable<Example<X>>,
  model: Model,
  metrics: Metrics,
  options: CheckpointOptions<X> = {},
): Generator<Checkpoint, void> {
  return run(dataset, steppingPass(model, metrics, options));
}

/** `iterProgressiveValScore` for an async iterable. */
export function iterProgressiveValScoreAsync<X extends RawRow>(
  dataset: AnyIterable<Example<X>>,
  model: Model,
  metrics: Metrics,
  options: CheckpointOptions<X> = {},
): AsyncGenerator<Checkpoint, void> {
  return runAsync(dataset, steppingPass(model, metrics, options));
}
