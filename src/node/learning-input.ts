import { InputError } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { misread, revisedTask } from "../io/infer/revision.js";
import { LONG_SAMPLE } from "../io/infer/sampling.js";
import { openTable } from "../io/open.js";
import type { TableOptions } from "../io/options.js";
import { byThisSchema, orNothing, type Reopen } from "../io/reopen.js";
import type { Schema } from "../io/schema.js";
import type { Table } from "../io/table.js";
import type { Bookmark } from "../table/bookmark.js";
import { reasonToShuffle } from "../table/row-order.js";
import { FileSource } from "./file-source.js";
import { inputSize, isFolder, STANDARD } from "./files.js";
import { Pipe } from "./pipe.js";
import { nameOf, type OpenedTable, openTableFile, type ReadOptions, streamOf } from "./reading.js";

export interface InputOptions {
  /**
   * Read the whole input, and learn it in a random order. What exceeds 64 MB waits in a temporary file.
   * Default: only for a file that is sorted, and plainly not by time.
   */
  shuffle?: boolean;
  /** Which order. Default: 1. */
  seed?: number;
}

interface Context extends Pick<TableOptions, "schema" | "numbersOnly" | "track" | "onSkip"> {
  /** Where the run that is resumed had stopped. */
  readonly start?: Bookmark;
  /** Labels that come late are in order of time, whatever they look like. */
  readonly delay?: number;
}

/** What is inferred from the few first rows of a slow pipe is checked each time that its bytes grow by this factor. */
const REVIEW_GROWTH = 4;

/** Ends an attempt whose types later rows have overruled. Its message says which. */
class Overruled extends Error {}

/** The rows that `learn` and `compare` take. It is read anew when later rows overrule what the first ones showed. */
export class LearningInput {
  /** What a new attempt may read in another way. Output that cannot be taken back narrows it. */
  mayChange: "anything" | "features" | "nothing" = "anything";
  private readonly pipe: Pipe | undefined;
  private reading: ReadOptions;
  private context: Context = {};
  /** That of the present attempt, unless a saved model gave it. */
  private inferred: Schema | undefined = undefined;
  /** The bytes of a slow pipe that the schema rests on. */
  private seenBytes = Number.POSITIVE_INFINITY;

  constructor(
    private readonly path: string,
    private readonly options: ReadOptions & InputOptions,
    private readonly signal?: AbortSignal,
  ) {
    const { shuffle, seed, ...reading } = options;
    this.reading = reading;
    const isFile = isFolder(path) || (inputSize(path) !== undefined && path !== STANDARD);
    this.pipe = isFile ? undefined : new Pipe(streamOf(path, signal));
  }

  /** Runs `attempt`, which calls `open` and `review`, and again whenever its types are overruled. */
  async read<Result>(attempt: () => Promise<Result>, onRestart?: (reason: string) => void): Promise<Result> {
    try {
      for (;;) {
        try {
          return await attempt();
        } catch (error) {
          const what = error instanceof Overruled ? error.message : await this.causeOf(error);
          if (what === undefined) throw error;
          onRestart?.(`Later rows show that ${what} was misjudged, so all rows are learned anew.`);
        }
      }
    } finally {
      this.pipe?.close();
    }
  }

  /** Whether it is a pipe that was still open when `read` failed, so that its rows may never come again. */
  get wasCutOff(): boolean {
    return this.pipe?.hasEnded === false && inputSize(this.path) === undefined;
  }

  /** The rows to learn, in the input's order or shuffled, and the seed if they are shuffled. */
  async open(context: Context = {}): Promise<OpenedTable & { seed?: number }> {
    const { shuffle, seed: given } = this.options;
    const { start, delay, ...own } = context;
    const asked = (shuffle ?? start?.seed !== undefined) ? (given ?? start?.seed ?? 1) : undefined;
    if (start !== undefined && start.seed !== asked) throw otherOrder(start.seed, asked);
    const resume = start && { records: start.records, digest: start.digest };
    const place = asked === undefined ? { resume } : { track: own.track || resume !== undefined };
    this.context = context;
    this.inferred = undefined;
    const opened = await this.openTable({ ...this.reading, ...own, ...place });
    const { table } = opened;
    if (own.schema === undefined) this.inferred = table.schema;
    try {
      const mayShuffle = shuffle === undefined && start === undefined && !delay && this.pipe === undefined;
      const remedy = phrase`use ${setting("shuffle", false)}`;
      const reason = mayShuffle ? await reasonToShuffle(table, this.reopen, remedy) : undefined;
      const seed = reason === undefined ? asked : 1;
      if (seed === undefined) return opened;
      const [{ shuffled }, { SpillFile }] = await Promise.all([import("../table/shuffle.js"), import("./spill.js")]);
      const mixed = await shuffled(table, { seed, resume, spill: new SpillFile(), reason });
      await this.review().catch((error) => {
        mixed.close();
        throw error;
      });
      return { table: mixed, share: () => mixed.share, seed };
    } catch (error) {
      table.close();
      throw error;
    }
  }

  /** Call it after each batch and at the end. It ends the attempt if a slow pipe's later rows have overruled its types. */
  async review(): Promise<void> {
    const { pipe, seenBytes } = this;
    if (pipe === undefined || (pipe.bytes < REVIEW_GROWTH * seenBytes && !pipe.hasEnded)) return;
    const what = await this.inferAgain(pipe);
    if (what !== undefined) throw new Overruled(what);
  }

  private async openTable(options: TableOptions): Promise<OpenedTable> {
    const { path, pipe } = this;
    if (pipe === undefined) return openTableFile(path, options, this.signal);
    const size = inputSize(path);
    const table = await openTable(pipe.read(), { ...options, name: nameOf(path), live: size === undefined });
    this.seenBytes = pipe.isWaiting ? pipe.bytes : Number.POSITIVE_INFINITY;
    return { table, share: () => (size ? pipe.bytes / size : undefined) };
  }

  /** Opens the input once more, as far as it has come, and passes over its bad rows. */
  private async look(given: TableOptions): Promise<Table> {
    const { path, pipe, signal } = this;
    const options: TableOptions = { ...given, onError: "skip", name: nameOf(path) };
    if (isFolder(path)) return (await openTableFile(path, options, signal)).table;
    // A look is mostly too short to be worth a thread.
    return openTable(pipe ? [pipe.lines()] : new FileSource(path, inputSize(path) as number, signal), options);
  }

  private readonly reopen: Reopen = (schema) => this.look(byThisSchema(this.reading, schema));

  private get mayRestart(): boolean {
    return this.mayChange !== "nothing" && this.pipe?.holdsAll !== false && !this.signal?.aborted;
  }

  /** What the rows that a slow pipe has brought since its types were inferred show to be misread. */
  private async inferAgain(pipe: Pipe): Promise<string | undefined> {
    const { inferred, seenBytes } = this;
    if (inferred === undefined || !this.mayRestart || pipe.bytes <= seenBytes) return undefined;
    this.seenBytes = pipe.bytes > LONG_SAMPLE[1] ? Number.POSITIVE_INFINITY : pipe.bytes;
    const fixed = this.mayChange === "features" && { task: inferred.task, positive: inferred.positive };
    const reading = { ...this.reading, ...fixed };
    const table = await this.look({ ...reading, numbersOnly: this.context.numbersOnly }).catch(orNothing);
    table?.close();
    const what = table && misread(inferred, table.schema);
    if (what !== undefined) this.reading = reading;
    return what;
  }

  /** What was misjudged, if that is why a row was refused. */
  private async causeOf(error: unknown): Promise<string | undefined> {
    const { pipe, inferred, reading } = this;
    if (!(error instanceof InputError) || (error.place.line ?? error.place.row) === undefined) return undefined;
    await pipe?.readAhead().catch(() => {});
    const what = pipe && (await this.inferAgain(pipe));
    if (what !== undefined || inferred === undefined || this.mayChange !== "anything" || !this.mayRestart) return what;
    const task = await revisedTask(error, inferred, reading, this.reopen);
    this.reading = { ...reading, task };
    return task && "the target";
  }
}

function otherOrder(saved: number | undefined, given: number | undefined): InputError {
  const message =
    saved === undefined
      ? phrase`The run to resume was not shuffled. Leave out ${setting("shuffle")}.`
      : given === undefined
        ? phrase`The run to resume was shuffled. Leave out ${setting("shuffle", false)}.`
        : phrase`The run to resume was shuffled with another seed. Pass ${setting("seed", saved)}.`;
  return new InputError(message, { code: "cannot-resume" });
}
