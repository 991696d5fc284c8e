import { checkNumber, FRACTION, SIZE } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import type { Batch, Table } from "../io/table.js";
import { ForecastLines, type OutputFormat } from "../table/forecast-lines.js";
import { checkSettings, conflict } from "../table/settings.js";
import { TableModel } from "../table/table-model.js";
import { checkOutputs, STANDARD } from "./files.js";
import { openTableFile, type Progress, type ReadOptions } from "./reading.js";
import { Sink } from "./sink.js";
import { type StartOptions, startingPoint } from "./starting-point.js";

export interface LearnOptions extends StartOptions, ReadOptions {
  /** Also save after every so many rows. */
  checkpointEvery?: number;
  /** Where to write each row's prediction, made before the row is learned: a file, or "-" for standard output. */
  predictions?: string;
  /** Default: JSON Lines if `predictions` ends in .jsonl, else CSV. */
  outputFormat?: OutputFormat;
  /** The coverage of the predictions' intervals. Default: 0.9. */
  level?: number;
  /** Stops the run between two rows, and saves it so that it can be resumed. */
  signal?: AbortSignal;
  /** Called before the first row. */
  onStart?: (model: TableModel, table: Table) => void;
  /** Called after each piece of the input. */
  onProgress?: (progress: Progress) => void;
}

export interface LearnResult {
  readonly model: TableModel;
  readonly table: Table;
  /** Whether `signal`, or a closed pipe, stopped the run before the end of its input. */
  readonly interrupted: boolean;
}

/** One run over a table: each row's way to the model, the predictions and the saved file. */
class Run {
  rows = 0;
  private readonly output: { sink: Sink; lines: ForecastLines } | undefined;

  constructor(
    private readonly model: TableModel,
    private readonly table: Table,
    private readonly options: LearnOptions,
  ) {
    const { predictions, outputFormat, resume, keep = [] } = options;
    if (predictions === undefined) return;
    const format = outputFormat ?? (/\.(jsonl|ndjson)$/i.test(predictions) ? "jsonl" : "csv");
    const terminal = predictions === STANDARD && process.stdout.isTTY === true;
    const earlier = resume && predictions !== STANDARD ? model.bookmark : undefined;
    const classCount = earlier?.predictionClasses;
    const lines = new ForecastLines(model, { format, keep, actual: true, terminal, classCount });
    const written = earlier?.predictionBytes ?? 0;
    this.output = { sink: new Sink(predictions, written), lines };
    if (written === 0) this.output.sink.add(lines.header);
  }

  /** Learns the rows that have arrived. True if it stopped early, because a checkpoint is due. */
  take(batch: Batch): boolean {
    const { model, output } = this;
    const { checkpointEvery, level } = this.options;
    while (batch.next()) {
      // An earlier row's late label is no fault of this row, so it is learned outside the `try`.
      model.catchUp();
      try {
        const forecast = output && model.predict(batch.row, level);
        model.learn(batch);
        output?.sink.add(output.lines.line(batch.kept, batch.label, forecast));
      } catch (error) {
        batch.reject(error);
      }
      this.rows++;
      if (checkpointEvery !== undefined && this.rows % checkpointEvery === 0) return true;
    }
    return false;
  }

  skip(kept: readonly string[]): void {
    this.model.skipped++;
    this.output?.sink.add(this.output.lines.line(kept, undefined, undefined));
  }

  async flush(): Promise<void> {
    await this.output?.sink.flush();
  }

  async save(): Promise<void> {
    const { save, predictions } = this.options;
    if (save === undefined) return;
    const { saveFile } = await import("./model-file.js");
    await this.output?.sink.persist();
    const file = predictions === STANDARD ? undefined : this.output;
    const predictionClasses = this.model.task === "multiclass" ? file?.lines.classes.length : undefined;
    this.model.bookmark = { ...this.table.position, predictionBytes: file?.sink.bytes, predictionClasses };
    saveFile(save, this.model);
  }

  async close(): Promise<void> {
    await this.flush().finally(() => this.output?.sink.close());
  }
}

function check(path: string, options: LearnOptions): void {
  const { load, save, predictions, checkpointEvery, level } = options;
  if (load === undefined) checkSettings(options);
  if (level !== undefined) checkNumber(setting("level"), level, FRACTION);
  if (checkpointEvery !== undefined) checkNumber(setting("checkpointEvery"), checkpointEvery, SIZE);
  if (checkpointEvery !== undefined && save === undefined)
    throw conflict(phrase`${setting("checkpointEvery")} needs ${setting("save")}.`);
  if (save === STANDARD)
    throw new InputError(phrase`${setting("save")} needs the name of a file.`, { code: "invalid-value" });
  checkOutputs([path], [save, predictions]);
  checkOutputs([load], [predictions]);
}

/** The `learn` command: scores and learns each row of a file, or of standard input for "-", in constant memory. */
export async function learnFile(path: string, options: LearnOptions): Promise<LearnResult> {
  check(path, options);
  const { load, save, resume, checkpointEvery, predictions, outputFormat, level, signal, ...rest } = options;
  const { onStart, onProgress, optimizer, lr, eps, forgetting, maxKeys, delay, ...reading } = rest;
  const saved = await startingPoint(options);
  const start = resume ? saved?.bookmark : undefined;
  const { table, share } = await openTableFile(
    path,
    {
      ...reading,
      schema: saved?.schema,
      // Words among numbers are more often a mistake than categories, and each would widen Newton's matrix.
      numbersOnly: optimizer !== undefined && !reading.categorical?.length,
      track: save !== undefined,
      resume: start && { records: start.records, digest: start.digest },
      onSkip: (_error, _line, kept) => run?.skip(kept),
    },
    signal,
  );

  let run: Run | undefined;
  try {
    const model = saved ?? new TableModel({ schema: table.schema, optimizer, lr, eps, forgetting, maxKeys, delay });
    model.schema = table.schema;
    const before = start ? 0 : model.rows;
    run = new Run(model, table, options);
    onStart?.(model, table);
    let unread = false;
    try {
      for await (const batch of table.batches()) {
        while (run.take(batch) && !signal?.aborted) await run.save();
        await run.flush();
        onProgress?.({ rows: run.rows, share: share() });
        if (signal?.aborted) break;
      }
    } catch (error) {
      // When the reader of the predictions leaves, what was learned is still worth saving.
      unread = (error as NodeJS.ErrnoException).code === "EPIPE" && save !== undefined;
      if (!signal?.aborted && !unread) throw error;
    }
    const interrupted = signal?.aborted === true || unread;
    if (!interrupted) {
      model.finish();
      if (model.rows === before) throw nothingLearned(table);
    }
    await run.save();
    return { model, table, interrupted };
  } finally {
    table.close();
    await run?.close();
  }
}

function nothingLearned({ schema, skipped }: Table): InputError {
  const first = skipped.count > 0 ? ` The first of ${skipped.count} bad rows: ${skipped.messages[0]}` : "";
  return new InputError(
    `There is nothing to learn: no good row has a value for the target ${quote(schema.target)}.${first}`,
  );
}
