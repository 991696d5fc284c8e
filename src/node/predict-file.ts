import { checkNumber, FRACTION } from "../core/check.js";
import { checkQuantiles } from "../core/distribution.js";
import { phrase, setting } from "../core/phrase.js";
import { probabilityIn, Scores } from "../core/scores.js";
import type { Batch, Table } from "../io/table.js";
import type { ColumnChange, ColumnWatch } from "../table/column-watch.js";
import { type OutputFormat, PredictionWriter } from "../table/prediction-writer.js";
import { conflict } from "../table/settings.js";
import { keyOf, type TableModel } from "../table/table-model.js";
import { checkOutputs, STANDARD } from "./files.js";
import { openTableFile, type Progress, type ReadOptions } from "./reading.js";
import { Sink } from "./sink.js";

export interface PredictOptions extends ReadOptions {
  /** A file, or "-" for standard output, which is the default. */
  output?: string;
  /** Default: CSV. */
  outputFormat?: OutputFormat;
  /** The coverage of intervals. Default: 0.9. */
  level?: number;
  /** For a regression, the probabilities whose quantiles get a column each, such as `quantile_0.9`. */
  quantiles?: readonly number[];
  /** Use the live model, which leans on the latest labels, and not the frozen one. */
  recent?: boolean;
  /** Of two classes, predict the positive one from this probability up. Default: the likelier one. */
  threshold?: number;
  /** Called before the first row. */
  onStart?: (table: Table) => void;
  /** Called for each row whose key has no model, and whose cells are left empty. */
  onUnlearnedKey?: (key: string, line: number) => void;
  /** Called for each row with a quantile that the model knows too few rows to tell, and whose cell is left empty. */
  onUnknownQuantile?: (quantile: number, line: number) => void;
  /** Called once for each way in which a column has left what the model learned. */
  onChange?: (change: ColumnChange) => void;
  /** Called after each piece of the input. */
  onProgress?: (progress: Progress) => void;
}

const PROBABILITY = { holds: (value: number): boolean => value >= 0 && value <= 1, words: "a number from 0 to 1" };

function check(model: TableModel, { level, quantiles, threshold, recent }: PredictOptions): void {
  if (level !== undefined) checkNumber(setting("level"), level, FRACTION);
  if (threshold !== undefined) checkNumber(setting("threshold"), threshold, PROBABILITY);
  if (threshold !== undefined && model.task !== "binary") {
    throw conflict(
      phrase`A threshold is for two classes, and this task is ${model.task}. Leave out ${setting("threshold")}.`,
    );
  }
  if (quantiles !== undefined) {
    checkQuantiles(setting("quantiles"), quantiles);
    const remedy = phrase`Leave out ${setting("quantiles")}`;
    if (model.task !== "regression") {
      throw conflict(phrase`Quantiles are for a regression, and this task is ${model.task}. ${remedy}.`);
    }
    if (model.settings.optimizer !== undefined) {
      throw conflict(phrase`A linear model gives no quantiles. ${remedy}, or learn without ${setting("optimizer")}.`);
    }
  }
  if (recent && model.model.isFrozen) {
    throw conflict(phrase`This model is frozen, and has no live one. Leave out ${setting("recent")}.`);
  }
}

/** Each row's way from the table to the writer. */
class Predictor {
  rows = 0;
  private readonly scores = new Scores();

  constructor(
    private readonly model: TableModel,
    private readonly writer: PredictionWriter,
    private readonly watch: ColumnWatch | undefined,
    private readonly options: PredictOptions,
  ) {
    if (writer.hasInterval) this.scores.level = options.level ?? 0.9;
  }

  take(batch: Batch): void {
    const { model, writer, watch, scores } = this;
    const { threshold, onUnlearnedKey } = this.options;
    const { keyed } = model;
    for (; batch.next(); this.rows++) {
      try {
        const { row } = batch;
        // Before the model may rewrite the row, which spares a copy.
        watch?.add(row);
        const key = keyed && keyOf(row, keyed);
        // A blank model would answer 0, or even odds, which reads like a prediction.
        if (key !== undefined && keyed?.get(key) === undefined) {
          writer.write(batch, undefined);
          onUnlearnedKey?.(key, batch.line);
          continue;
        }
        const quantiles = this.quantilesOf(batch);
        model.model.engine.score(row, scores);
        if (threshold !== undefined) scores.label = probabilityIn(scores, true) >= threshold;
        writer.write(batch, scores, quantiles);
      } catch (error) {
        batch.reject(error);
      }
    }
  }

  private quantilesOf(batch: Batch): number[] | undefined {
    const { quantiles, onUnknownQuantile } = this.options;
    if (quantiles === undefined) return undefined;
    const distribution = this.model.distributionOf(batch.row);
    const values = quantiles.map((p) => distribution?.quantile(p) ?? Number.NaN);
    const unknown = values.findIndex((value) => !Number.isFinite(value));
    if (unknown >= 0) onUnknownQuantile?.(quantiles[unknown], batch.line);
    return values;
  }
}

/** The `predict` command: writes a line for each row of a file, or of standard input for "-". Learns nothing. */
export async function predictFile(model: TableModel, path: string, options: PredictOptions = {}): Promise<Table> {
  const { output = STANDARD, outputFormat = "csv", level, quantiles, threshold, recent, ...rest } = options;
  const { onStart, onUnlearnedKey, onUnknownQuantile, onChange, onProgress, ...reading } = rest;
  check(model, options);
  checkOutputs([path], [output]);
  const terminal = output === STANDARD && process.stdout.isTTY === true;
  const writer = new PredictionWriter(model, {
    format: outputFormat,
    keep: reading.keep ?? [],
    actual: false,
    terminal,
    quantiles,
  });
  const watch = onChange && model.watch();
  const predictor = new Predictor(recent ? model : model.freeze(), writer, watch, options);
  const { table, share } = await openTableFile(path, {
    ...reading,
    schema: model.schema,
    drop: [model.schema.target as string],
    onSkip: (_error, line, kept) => writer.write({ kept, label: undefined, line }, undefined),
  });
  let sink: Sink | undefined;
  const flush = async (): Promise<void> => {
    sink?.add(writer.take());
    await sink?.flush();
  };
  try {
    sink = new Sink(output);
    onStart?.(table);
    writer.header();
    for await (const batch of table.batches()) {
      predictor.take(batch);
      await flush();
      for (const change of watch?.news(false) ?? []) onChange?.(change);
      onProgress?.({ rows: predictor.rows, share: share() });
    }
    for (const change of watch?.news(true) ?? []) onChange?.(change);
    return table;
  } finally {
    table.close();
    await flush().finally(() => sink?.close());
  }
}
