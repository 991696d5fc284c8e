import { Scores } from "../core/scores.js";
import type { Position } from "../io/options.js";
import type { Batch } from "../io/table.js";
import type { ColumnWatch } from "../table/column-watch.js";
import { type OutputFormat, PredictionWriter } from "../table/prediction-writer.js";
import type { TableModel } from "../table/table-model.js";
import { STANDARD } from "./files.js";
import { withRunsRemedy } from "./limits.js";
import type { MemoryGuard } from "./memory.js";
import { Sink } from "./sink.js";

export interface RunOptions {
  /** Also save after every so many rows. */
  checkpointEvery?: number;
  /** Where to write each row's prediction, made before the row is learned: a file, or "-" for standard output. */
  predictions?: string;
  /** Default: JSON Lines if `predictions` ends in .jsonl, else CSV. */
  outputFormat?: OutputFormat;
  /** The level of a regression's intervals: those in the predictions, and those whose coverage is measured. Default: 0.9. */
  level?: number;
  /** Stops the run between two rows, and saves it so that it can be resumed. */
  signal?: AbortSignal;
}

interface Context {
  readonly keep?: readonly string[];
  readonly resume?: boolean;
  /** The seed of a shuffled run. */
  readonly seed?: number;
  readonly continues?: PredictionWriter;
}

/** Memory is looked at after so many rows, or sooner, when so many keys or classes have come. */
const ROWS_PER_CHECK = 4096;
const PARTS_PER_CHECK = 16;
/** A model that keeps refusing blocks is offered one only every so many rows. */
const LONGEST_PAUSE = 64;

/** One run over a table: each row's way to the model and to the predictions. */
export class Run {
  rows = 0;
  /** Whether the table's current row has been taken from it, and not learned. */
  isMidRow = false;
  private readonly sink: Sink | undefined;
  readonly writer: PredictionWriter | undefined;
  /** For the rows that are not scored as they are learned. */
  private readonly scores = new Scores();
  private checkedRows = 0;
  private checkedParts = 0;
  /** How often in a row the model would take no block, and the row at which it is next offered one. */
  private refusals = 0;
  private retryAt = 0;

  constructor(
    private readonly model: TableModel,
    private readonly options: RunOptions & Context,
    private readonly watch: ColumnWatch | undefined,
  ) {
    const { predictions, outputFormat, resume, keep = [], level = 0.9, seed, signal, continues } = options;
    model.validation.setLevel(level);
    if (predictions === undefined) return;
    const format = outputFormat ?? (/\.(jsonl|ndjson)$/i.test(predictions) ? "jsonl" : "csv");
    const terminal = predictions === STANDARD && process.stdout.isTTY === true;
    const earlier = resume && predictions !== STANDARD ? model.bookmark : undefined;
    const [classCount, numbered] = [earlier?.predictionClasses, seed !== undefined];
    this.writer = new PredictionWriter(model, {
      format,
      keep,
      actual: true,
      terminal,
      numbered,
      classCount,
      continues,
    });
    const written = earlier?.predictionBytes ?? 0;
    this.sink = new Sink(predictions, written, signal);
    if (written === 0) this.writer.header();
    model.validation.wantsIntervals = this.writer.hasInterval;
    if (this.writer.hasInterval) this.scores.level = level;
  }

  /** Whether the predictions could not be written. */
  get lostOutput(): boolean {
    return this.sink?.failed === true;
  }

  /** Whether so much has been learned that the `MemoryGuard` should look. */
  get hasGrown(): boolean {
    return this.rows - this.checkedRows >= ROWS_PER_CHECK || this.model.parts - this.checkedParts >= PARTS_PER_CHECK;
  }

  get isAtCheckpoint(): boolean {
    const { checkpointEvery } = this.options;
    return checkpointEvery !== undefined && this.rows % checkpointEvery === 0;
  }

  /** Learns the rows that have arrived. True if it stopped early, because it `isAtCheckpoint` or `hasGrown`. */
  take(batch: Batch): boolean {
    return this.model.validation.inBlocks(() => this.learnRows(batch));
  }

  private learnRows(batch: Batch): boolean {
    const { model, writer, watch } = this;
    const isLate = Boolean(model.settings.delay);
    this.isMidRow = true;
    while (!this.learnAhead(batch)) {
      if (!batch.next()) {
        this.isMidRow = false;
        return false;
      }
      // An earlier row's late label is no fault of this row, so it is learned outside the `try`.
      if (isLate) model.catchUp();
      try {
        const isScoredApart = writer !== undefined && (isLate || batch.label === undefined);
        if (isScoredApart) model.score(batch.row, this.scores);
        watch?.add(batch.row);
        model.learn(batch);
        writer?.write(batch, isScoredApart ? this.scores : model.validation.scores);
      } catch (error) {
        batch.reject(withRunsRemedy(error));
      }
      this.rows++;
      if (this.isAtCheckpoint || this.hasGrown) break;
    }
    this.isMidRow = false;
    return true;
  }

  /** Learns the next rows by the block, for as long as they can go so. True if it then `isAtCheckpoint` or `hasGrown`. */
  private learnAhead(batch: Batch): boolean {
    if (this.writer !== undefined || this.watch !== undefined || this.rows < this.retryAt) return false;
    const { checkpointEvery = ROWS_PER_CHECK } = this.options;
    for (let block = batch.ahead?.(); block !== undefined; block = batch.ahead?.()) {
      const count = this.model.learnBlock(block, checkpointEvery - (this.rows % checkpointEvery));
      this.refusals = count > 0 ? 0 : Math.min(this.refusals + 1, LONGEST_PAUSE);
      this.retryAt = this.rows + this.refusals;
      if (count === 0) break;
      batch.pass?.(count);
      this.rows += count;
      if (this.isAtCheckpoint || this.hasGrown) return true;
    }
    return false;
  }

  checkMemory(guard: MemoryGuard): void {
    this.checkedRows = this.rows;
    this.checkedParts = this.model.parts;
    guard.check();
  }

  skip(line: number, kept: readonly string[]): void {
    this.model.skipped++;
    this.writer?.write({ kept, label: undefined, line }, undefined);
  }

  async flush(): Promise<void> {
    if (this.writer !== undefined) this.sink?.add(this.writer.take());
    await this.sink?.flush();
  }

  /** Records in the model how far the run has come, even if its predictions then cannot be written. */
  async mark(position: Position): Promise<void> {
    const { model, sink, writer } = this;
    const { predictions, seed } = this.options;
    try {
      await this.flush();
      await sink?.persist();
    } finally {
      const toFile = predictions !== STANDARD;
      const predictionClasses = toFile && model.task === "multiclass" ? writer?.classes.length : undefined;
      model.bookmark = { ...position, predictionBytes: toFile ? sink?.bytes : undefined, predictionClasses, seed };
    }
  }

  async close(): Promise<void> {
    this.model.validation.wantsIntervals = false;
    await this.flush().finally(() => this.sink?.close());
  }
}
