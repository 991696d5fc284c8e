import { statSync } from "node:fs";
import { COUNT, checkNumber, FRACTION, SIZE } from "../core/check.js";
import { InputError, printable } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { plural } from "../core/words.js";
import type { Table } from "../io/table.js";
import type { ColumnChange } from "../table/column-watch.js";
import type { PredictionWriter } from "../table/prediction-writer.js";
import { checkSettings, conflict, settingsOf } from "../table/settings.js";
import type { TableModel } from "../table/table-model.js";
import { checkNamed, checkOutputs, STANDARD } from "./files.js";
import { type InputOptions, LearningInput } from "./learning-input.js";
import { isLimit, withRunsRemedy, withSavedModel } from "./limits.js";
import type { MemoryGuard } from "./memory.js";
import { nothingLearned, type Progress, type ReadOptions } from "./reading.js";
import { Run, type RunOptions } from "./run.js";
import { type StartOptions, startingPoint } from "./starting-point.js";

export interface LearnOptions extends StartOptions, ReadOptions, InputOptions, RunOptions {
  /** Where to save the frozen model, once the input has ended. */
  saveFrozen?: string;
  /** Called before the first row. */
  onStart?: (model: TableModel, table: Table) => void;
  /** Called when later rows show that the task or a column was misjudged. The run then starts again, with another `onStart`. */
  onRestart?: (reason: string) => void;
  /** Called after each piece of the input. */
  onProgress?: (progress: Progress) => void;
  /** Called once for each way in which a column has left what the model of `load` had learned. */
  onChange?: (change: ColumnChange) => void;
}

export interface LearnResult {
  readonly model: TableModel;
  readonly table: Table;
  /** Whether `signal`, or a closed pipe, stopped the run before the end of its input. */
  readonly interrupted: boolean;
}

function check(path: string, options: LearnOptions): void {
  const { load, save, saveFrozen, predictions, checkpointEvery, level, shuffle, seed } = options;
  if (load === undefined) checkSettings(options);
  if (level !== undefined) checkNumber(setting("level"), level, FRACTION);
  if (seed !== undefined) checkNumber(setting("seed"), seed, COUNT);
  if (seed !== undefined && !shuffle) throw conflict(phrase`${setting("seed")} needs ${setting("shuffle")}.`);
  if (checkpointEvery !== undefined) checkNumber(setting("checkpointEvery"), checkpointEvery, SIZE);
  if (checkpointEvery !== undefined && save === undefined) {
    throw conflict(phrase`${setting("checkpointEvery")} needs ${setting("save")}.`);
  }
  checkNamed({ save, saveFrozen });
  checkOutputs([path], [save, saveFrozen, predictions]);
  checkOutputs([load], [saveFrozen, predictions]);
}

/** The `learn` command: scores and learns each row of a file, or of standard input for "-", in constant memory. */
export async function learnFile(path: string, options: LearnOptions): Promise<LearnResult> {
  check(path, options);
  const lock = options.save === undefined ? undefined : await (await import("./model-lock.js")).lockModel(options.save);
  try {
    const result = await learnInput(path, options, lock && ((model): void => lock.save(model)));
    if (options.saveFrozen !== undefined && !result.interrupted) {
      (await import("./model-file.js")).saveFile(options.saveFrozen, result.model.freeze());
    }
    return result;
  } finally {
    await lock?.release();
  }
}

/** The options that say how to read the input. */
function readingOf(options: LearnOptions): ReadOptions & InputOptions {
  const { load, save, saveFrozen, resume, checkpointEvery, predictions, outputFormat, level, signal, ...rest } =
    options;
  const { onStart, onRestart, onProgress, onChange, ...settings } = rest;
  const { model, drift, optimizer, lr, eps, forgetting, maxKeys, maxClasses, delay, ...reading } = settings;
  return reading;
}

type Store = (model: TableModel) => void;

/** What outlasts an attempt to learn the input. */
interface Job {
  readonly input: LearningInput;
  readonly saved: TableModel | undefined;
  readonly store: Store | undefined;
  /** Of the latest attempt: its model, and what wrote its predictions to standard output. */
  model?: TableModel;
  writer?: PredictionWriter;
}

async function learnInput(path: string, options: LearnOptions, store?: Store): Promise<LearnResult> {
  const { save, signal, onRestart } = options;
  const saved = await startingPoint(options);
  const before = saved?.rows ?? 0;
  const job: Job = { input: new LearningInput(path, readingOf(options), signal), saved, store };
  try {
    return await job.input.read(() => learn(job, options), onRestart);
  } catch (error) {
    const { model, input } = job;
    if (save === undefined || model === undefined || model.rows === before || !input.wasCutOff) throw error;
    if (!(error instanceof InputError) || error.place.line === undefined || isLimit(error)) throw error;
    // The named file stays as it was, for a user who mends the row and sends all of them again.
    model.bookmark = undefined;
    const aside = printable((await import("./model-file.js")).saveAside(save, model));
    const message = phrase`${error.phrase} The model of the ${plural(model.rows, "row")} before it is saved as ${aside}.`;
    throw new InputError(message, { cause: error, code: error.code, place: error.place });
  }
}

/** A file of predictions is written anew by each attempt, but a pipe's reader has taken its lines for good. */
function changeable({ predictions }: LearnOptions, writer: PredictionWriter | undefined): LearningInput["mayChange"] {
  if (predictions === STANDARD) return writer?.isJson ? "anything" : "features";
  return predictions === undefined || statSync(predictions).isFile() ? "anything" : "nothing";
}

async function learn(job: Job, options: LearnOptions): Promise<LearnResult> {
  const { input, saved, store } = job;
  const { save, resume, signal, optimizer, delay, categorical, onStart, onProgress, onChange } = options;
  const start = resume ? saved?.bookmark : undefined;
  let run: Run | undefined;
  const opening = input.open({
    schema: saved?.schema,
    // Words among numbers are more often a mistake than categories, and each would widen Newton's matrix.
    numbersOnly: optimizer !== undefined && !categorical?.length,
    track: save !== undefined,
    onSkip: (_error, line, kept) => run?.skip(line, kept),
    start,
    delay: saved?.settings.delay ?? delay,
  });
  // The models load while a large file's thread reads its first rows.
  const [{ table, share, seed }, { TableModel }] = await Promise.all([opening, import("../table/table-model.js")]);

  try {
    const model = saved ?? new TableModel({ schema: table.schema, ...settingsOf(options) });
    model.schema = table.schema;
    if (start === undefined) model.history.scorecard.startInput();
    // A shuffle has read every row by now.
    if (start === undefined && seed !== undefined) model.skipped += table.skipped.count;
    const before = start ? 0 : model.rows;
    const watch = onChange && saved && start === undefined ? saved.watch() : undefined;
    const current = new Run(model, { ...options, seed, continues: job.writer }, watch);
    run = current;
    job.model = model;
    if (options.predictions === STANDARD) job.writer = current.writer;
    input.mayChange = changeable(options, current.writer);
    onStart?.(model, table);

    const checkpoint = async (): Promise<void> => {
      if (store === undefined) return;
      await current.mark(current.isMidRow ? table.positionBefore : table.position).finally(() => store(model));
    };
    let guard: MemoryGuard | undefined;
    let unread = false;
    try {
      for await (const batch of table.batches()) {
        while (current.take(batch) && !signal?.aborted) {
          if (current.isAtCheckpoint) await checkpoint();
          if (!current.hasGrown) continue;
          guard ??= new (await import("./memory.js")).MemoryGuard();
          current.checkMemory(guard);
        }
        // The header waits for a row, so that a disk that is already full still leaves a model.
        if (current.rows + table.skipped.count > 0) await current.flush();
        for (const change of watch?.news(false) ?? []) onChange?.(change);
        onProgress?.({ rows: current.rows, share: share() });
        if (signal?.aborted) break;
        await input.review();
      }
      await input.review();
      if (!signal?.aborted) model.finish();
    } catch (thrown) {
      const error = withRunsRemedy(thrown);
      // When the reader of the predictions leaves, what was learned is still worth saving.
      unread = (error as NodeJS.ErrnoException).code === "EPIPE" && store !== undefined;
      if (!signal?.aborted && !unread) {
        if (save === undefined || model.rows === 0 || !(isLimit(error) || current.lostOutput)) throw error;
        await checkpoint();
        throw withSavedModel(error, model.rows, save);
      }
    }
    const interrupted = signal?.aborted === true || unread;
    if (!interrupted && model.rows === before) throw nothingLearned(table);
    for (const change of watch?.news(true) ?? []) onChange?.(change);
    await checkpoint();
    return { model, table, interrupted };
  } finally {
    table.close();
    await run?.close();
  }
}
