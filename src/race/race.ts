import { checkOptions } from "../core/check.js";
import { InputError, printable, quote, word } from "../core/errors.js";
import { type Note, type Phrase, phrase, setting } from "../core/phrase.js";
import { Row } from "../core/row.js";
import { plural } from "../core/words.js";
import { list } from "../io/problems.js";
import type { Table } from "../io/table.js";
import { caveats } from "../table/caveats.js";
import type { TableModel, TableRow } from "../table/table-model.js";
import { baselinesFor, type Entrant, type RaceOptions, rivalsFor } from "./entrants.js";
import { type Presentation, settingNames, type Wording } from "./names.js";
import type { LearnerResult, Results } from "./results.js";
import { unusableColumns } from "./unusable.js";

/** A learner whose loss is this many times the baseline's has diverged, even if it is still finite. */
const DIVERGED = 10;
/** The order of the rows matters where the last label's loss is under this share of the constant baseline's. */
const ORDERED = 0.9;
/** In fewer rows that may be luck. */
const FEWEST_ORDERED = 30;

const LINEAR = "Newton, SGD, AdaGrad and Adam";

/** Where a model's own message advises what a race cannot do, such as to add a scaler, this stands for it. */
function reasonFor({ code, place: { field }, phrase: own }: InputError): Phrase {
  if (code === "diverged") return ["the numbers passed 1e100."];
  if (code !== "too-many-categories" || field === undefined) return phrase`a row was refused. ${own}`;
  return phrase`${quote(field)} brought too many categories. If it is an ID, use ${setting("drop", [field])}.`;
}

function judged(result: LearnerResult, { failure }: Entrant, baseline: number, words: Wording): LearnerResult {
  if (failure !== undefined) {
    const problem = `After ${plural(result.rows, "row")}, ${printable(words(reasonFor(failure)))}`;
    return { ...result, status: failure.code === "diverged" ? "diverged" : "stopped", problem };
  }
  if (result.loss <= DIVERGED * baseline) return result;
  return { ...result, status: "diverged", problem: `The loss is more than ${DIVERGED} times the baseline's.` };
}

/** A learner's caveats, less those that the ranking has a line for. Those on its own figures start with its name. */
function caveatsOn({ learner, recorder }: Entrant): Note[] {
  return caveats(learner)
    .filter(({ code }) => code !== "diverged" && code !== "last-label")
    .map(({ code, phrase }) => {
      const isOwn = code === "order" || code === "stale" || code === "first-row";
      return { code, phrase: isOwn ? [`${recorder.name}: `, ...phrase] : phrase };
    });
}

/**
 * Races the adaptive and boosted models, Newton, SGD, AdaGrad, Adam and naive baselines over a table, in one pass.
 * A learner that fails drops out, and the others go on.
 *
 * @example
 * ```ts
 * import { Race } from "online-newton/report";
 * import { openTable } from "online-newton/stream";
 *
 * const table = await openTable([`size,sold\n${"1,yes\n9,no\n".repeat(100)}`], { target: "sold" });
 * const { learners } = await new Race(table).run();
 * console.log(learners.some(({ name }) => name === "Boosted")); // true
 * ```
 */
export class Race {
  private readonly baseline: Entrant;
  private readonly lastLabel: Entrant;
  private readonly rivals: readonly Entrant[];
  private readonly options: RaceOptions;
  private readonly handicaps: string[] = [];
  private readonly scratch = new Row();

  constructor(
    private readonly table: Table,
    options: RaceOptions = {},
  ) {
    this.options = { ...checkOptions("Race", options, ["lr", "eps", "forgetting", "delay", "drift", "maxClasses"]) };
    const { schema } = table;
    const unusable = unusableColumns(table);
    if (unusable.length > 0)
      this.handicaps.push(`${LINEAR} cannot use free text or IDs, and race without ${list(unusable)}.`);
    if (schema.task === "multiclass")
      this.handicaps.push(`${LINEAR} learn one binary model for each class, against the rest.`);
    [this.baseline, this.lastLabel] = baselinesFor(schema, this.options);
    this.rivals = rivalsFor(schema, this.options, unusable);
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
    await this.learnAll(onProgress);
    return this.results();
  }

  /** @internal */
  async learnAll(onProgress?: () => unknown): Promise<void> {
    for await (const batch of this.table.batches()) {
      while (batch.next()) this.learn(batch);
      await onProgress?.();
    }
    this.finish();
  }

  /** Gives every learner a batch's current row. */
  learn(current: TableRow): void {
    // The baselines leave the row alone, and a label that they refuse is no learner's fault.
    this.baseline.learner.learn(current);
    this.lastLabel.learner.learn(current);
    const copy = { row: this.scratch, label: current.label, weight: current.weight };
    this.eachRival((learner) => {
      copy.row.copy(current.row);
      learner.learn(copy);
    });
  }

  /** Learns the delayed labels that are still out. */
  finish(): void {
    this.baseline.learner.finish();
    this.lastLabel.learner.finish();
    this.eachRival((learner) => {
      learner.skipped = this.table.skipped.count;
      learner.finish();
    });
  }

  /** The race so far, ranked by loss. */
  results(): Results;
  /** @internal */
  results(presentation: Presentation): Results;
  results({ words, settings, interim, quotesRows }: Presentation = { words: word }): Results {
    const results = this.baseline.recorder.results(this.table, { words, quotesRows });
    const { task, rows } = results;
    const [baseline] = results.learners;
    // Where a class is rare the baseline's log loss is tiny, and a slow start must not pass for divergence.
    const yardstick = task === "regression" ? baseline.loss : Math.max(baseline.loss, Math.LN2);
    const byLoss = (a: LearnerResult, b: LearnerResult): number => b.rows - a.rows || a.loss - b.loss;
    const rivals = this.rivals.map((rival) =>
      judged(rival.recorder.learnerResult(rows, interim), rival, yardstick, words),
    );
    const notes = caveatsOn(this.rivals[rivals.indexOf(rivals.toSorted(byLoss)[0])]);
    const lastLabel = this.lastLabel.recorder.learnerResult(rows);
    const isOrdered =
      (rows >= FEWEST_ORDERED && lastLabel.loss < ORDERED * baseline.loss) ||
      notes.some(({ code }) => code === "order" || code === "sorted");
    return {
      ...results,
      learners: [baseline, ...(isOrdered ? [lastLabel] : []), ...rivals].sort(byLoss),
      caveats: [...this.handicaps, ...notes.map(({ phrase }) => words(phrase))],
      settings: settingNames({ ...this.options, weight: this.table.schema.weight, ...settings }, words),
    };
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
