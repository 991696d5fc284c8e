import { COUNT, checkNumber, checkOptions, FRACTION, refuse, SIZE } from "../core/check.js";
import type { Distribution } from "../core/distribution.js";
import { InputError } from "../core/errors.js";
import { type Label, probabilityOf } from "../core/labels.js";
import { type Model, refuseFrozen } from "../core/model.js";
import { Pending } from "../core/pending.js";
import { phrase, setting } from "../core/phrase.js";
import { Row, withRow } from "../core/row.js";
import type { RowBlock } from "../core/row-block.js";
import { FALSE_AND_TRUE, Scores } from "../core/scores.js";
import type { Data, Saveable, Snapshot, State } from "../core/state.js";
import { list } from "../io/problems.js";
import { RecordReader } from "../io/record-reader.js";
import { parseSchema, type Schema, type Task } from "../io/schema.js";
import { AveragePrecision } from "../metrics/average-precision.js";
import type { Metric } from "../metrics/metric.js";
import { asKeyed, type Keyed } from "./audit.js";
import { type Bookmark, restoreBookmark } from "./bookmark.js";
import { ColumnWatch } from "./column-watch.js";
import { metricsFor, modelFor } from "./default-models.js";
import { History } from "./history.js";
import { LabelReader } from "./label-reader.js";
import { classForecast, type Forecast, valueForecast } from "./prediction.js";
import { FinalResults, type Outlook } from "./results.js";
import { checkSettings, restoreSettings, SETTINGS, type Settings } from "./settings.js";
import { TableProfile } from "./table-profile.js";
import { PENDING_LEVEL, TableValidation } from "./table-validation.js";

export interface TableModelOptions extends Omit<Settings, "model"> {
  /** From `openTable` with a target. */
  schema: Schema;
  /** A kind of model, or one of your own in place of what the settings choose. Binary labels reach it as booleans. */
  model?: Settings["model"] | Model;
  /** @internal False spares the work of the expected loss and of `watch`. */
  watch?: boolean;
}

/** A table's current row: a `Batch` is one. */
export interface TableRow {
  readonly row: Row;
  readonly label: Label | undefined;
  readonly weight: number;
}

/** A model with the columns that it reads and its progressive metrics: what `learn` saves and `predict` loads. */
export class TableModel implements Saveable {
  static readonly kind = "TableModel";
  schema: Schema;
  readonly settings: Readonly<Settings>;
  /** The rows that had no target. */
  unlabelled = 0;
  /** The bad rows that were passed over. */
  skipped = 0;
  /** @internal The rows that came by merging, of which the metrics know nothing. */
  mergedRows = 0;
  /** @internal */
  validation: TableValidation;
  /** @internal */
  history: History;
  /** @internal */
  bookmark: Bookmark | undefined = undefined;
  /** @internal */
  readonly keyed: Keyed | undefined;
  /** @internal Is shown each row that has a label, before the model may rewrite it. */
  onRow: ((row: Row, label: Label) => void) | undefined = undefined;
  /** @internal The classes of a multiclass target, as far as they are known. */
  seen: Set<string>;
  /** The rows given so far, which is the clock of delayed labels. */
  private clock = 0;
  private key = "";
  /** What stands for the metrics of a frozen model. */
  private results: FinalResults | undefined = undefined;
  private readonly scratch = new Row();
  private readonly scores = new Scores();
  private reader: RecordReader | undefined = undefined;
  private labelReader: LabelReader | undefined = undefined;

  constructor(options: TableModelOptions) {
    const { schema, model, watch, ...rest } = checkOptions("TableModel", options, ["schema", "watch", ...SETTINGS]);
    if (schema?.task === undefined) {
      const names = schema?.columns?.map(({ name }) => name) ?? [];
      const columns = names.length > 0 ? ` The columns are ${list(names, 200)}.` : "";
      throw new InputError(phrase`There is no target. Name its column with ${setting("target")}.${columns}`, {
        code: "no-target",
      });
    }
    const [kind, own] = typeof model === "string" ? [model, undefined] : [undefined, model];
    this.settings = checkSettings({ ...rest, model: kind });
    this.schema = schema;
    this.seen = new Set(schema.task === "multiclass" ? schema.classes : []);
    this.validation = new TableValidation(own ?? modelFor(schema, this.settings), metricsFor(schema));
    this.history = new History(this.model, schema.task === "regression", watch ?? true);
    this.keyed = asKeyed(this.model);
  }

  get task(): Task {
    return this.schema.task as Task;
  }

  get model(): Model {
    return this.validation.model;
  }

  /** The first is the loss: LogLoss or RMSE. */
  get metrics(): readonly Metric[] {
    return this.results?.metrics ?? this.validation.metrics;
  }

  /** The rows learned, over all runs. */
  get rows(): number {
    return this.validation.rows;
  }

  /** @internal How many keys and classes it has, each of which takes memory. */
  get parts(): number {
    return (this.keyed?.size ?? 0) + this.seen.size;
  }

  /** @internal The key of the row that `validation.onScore` is being told of. */
  get scoredKey(): string | undefined {
    if (this.keyed === undefined) return undefined;
    return this.settings.delay ? String(this.validation.settling?.x.get(this.keyed.by)) : this.key;
  }

  /** Whether the model for the row in hand has learned nothing yet. */
  private get isBlind(): boolean {
    return this.keyed === undefined ? this.validation.rows === 0 : this.keyed.get(this.key) === undefined;
  }

  /** Predicts a raw record, such as a JSON or CSV parser gives, as the `predict` command would with this model. */
  predictOne(record: object, level = 0.9): Forecast {
    return this.forecast(this.records.features(record), level);
  }

  /** The whole distribution of a raw record's target, from a regression whose model can tell. Changes nothing. */
  predictDistribution(record: object): Distribution | undefined {
    if (this.task === "regression") return this.distributionOf(this.records.features(record));
    throw new InputError(`A distribution is for a regression, and this task is ${this.task}. Call predictOne.`, {
      code: "conflicting-options",
    });
  }

  /** Scores and learns a raw record as the `learn` command would. `y` is its target, spelt as in the table. */
  learnOne(record: object, y?: Label): void {
    if (this.results !== undefined) refuseFrozen();
    this.learn(this.records.example(record, y));
  }

  /** Predicts a raw record whose label will come later, with its classes spelt as in the table. Changes nothing. */
  predictPending(record: object): Pending {
    const pending = this.model.pendingRow(this.records.features(record), PENDING_LEVEL);
    const { prediction, probabilities } = pending;
    if (this.task !== "binary" || probabilities === undefined) return pending;
    const spelt = new Map(FALSE_AND_TRUE.map((label) => [this.spell(label), probabilityOf(probabilities, label)]));
    return Object.assign(pending, { prediction: this.spell(prediction as Label), probabilities: spelt });
  }

  /** Scores and learns a record that `predictPending` predicted. `y` is its target, spelt as in the table. */
  learnPending(pending: Pending, y: Label, weight = 1): void {
    const { validation, history, keyed } = this;
    if (this.results !== undefined) refuseFrozen();
    if (!(pending instanceof Pending)) refuse("The first argument", pending, "a result of predictPending");
    const label = this.labels.read(y);
    if (keyed !== undefined) this.key = String(pending.x.get(keyed.by));
    const { isBlind } = this;
    withRow(pending.x, (row) => history.before(row, this.key, label, this.clock));
    const { probabilities } = pending;
    const isSpelt = this.task === "binary" && probabilities !== undefined;
    const said = isSpelt ? new Map([...probabilities.values()].map((share, i) => [i === 1, share])) : probabilities;
    validation.learnLate(pending, label, weight, said);
    this.labels.read(y, true);
    history.scored(label, validation, isBlind);
    if (typeof label === "string") this.seen.add(label);
    history.after(this.schema);
    this.clock++;
  }

  /** @internal Refuses labels that it could not learn. */
  checkLabels(labels: readonly Label[]): void {
    this.model.checkLabels(labels.map((y) => this.labels.read(y)));
  }

  /** @internal */
  get labels(): LabelReader {
    if (this.labelReader?.schema !== this.schema) this.labelReader = new LabelReader(this.schema);
    return this.labelReader;
  }

  /** @internal */
  get records(): RecordReader {
    if (this.reader?.schema !== this.schema) this.reader = new RecordReader(this.schema);
    return this.reader;
  }

  /** Scores a table's row and learns it, at once or after the delay. A row without a target is only counted. */
  learn({ row, label, weight }: TableRow): void {
    const { validation, history, keyed } = this;
    const { delay } = this.settings;
    if (this.results !== undefined) refuseFrozen();
    if (delay) this.catchUp();
    if (keyed !== undefined) this.key = keyOf(row, keyed);
    history.before(row, this.key, label, this.clock);
    if (label === undefined) {
      this.unlabelled++;
    } else {
      this.onRow?.(row, label);
      const { isBlind } = this;
      if (delay) validation.postpone(row, label, weight, this.clock + 1, this.clock + delay);
      else validation.learn(row, label, weight);
      history.scored(label, validation, isBlind);
      if (typeof label === "string") this.seen.add(label);
    }
    history.after(this.schema);
    this.clock++;
  }

  /** @internal `learn` for up to `most` of a block's first rows, if they can go together. Tells how many did. */
  learnBlock(block: RowBlock, most: number): number {
    const { validation, history, schema } = this;
    if (this.results || this.settings.delay || this.keyed || this.onRow || validation.rows === 0) return 0;
    const count = validation.learnBlock(
      block,
      Math.min(block.count, most, history.audit?.slack(validation.rows) ?? most),
    );
    history.addBlock(block, count, validation, this.clock, schema);
    this.clock += count;
    if (this.task === "multiclass") for (let i = 0; i < count; i++) this.seen.add(block.label(i) as string);
    return count;
  }

  /** @internal Learns the labels that are due before the next row. */
  catchUp(): void {
    while (this.validation.settle(this.clock));
  }

  /** Learns the delayed labels that are still out. Call it at the end of the input. */
  finish(): void {
    while (this.validation.settle(Number.POSITIVE_INFINITY));
  }

  /** Predicts a row, with an interval at `level` where the model gives one. Changes neither the model nor the row. */
  predict(row: Row, level = 0.9): Forecast {
    if (!(row instanceof Row)) refuse("The row", row, "a table's row. For a raw record, call predictOne");
    this.scratch.copy(row);
    return this.forecast(this.scratch, level);
  }

  /** `predict` for a row that the model may rewrite. */
  private forecast(row: Row, level: number): Forecast {
    const { scores } = this;
    scores.level = checkNumber(setting("level"), level, FRACTION);
    this.model.engine.score(row, scores);
    return this.task === "regression" ? valueForecast(scores) : classForecast(scores, (label) => this.spell(label));
  }

  /** @internal Predicts a row into `scores`, and leaves it as it was. */
  score(row: Row, scores: Scores): void {
    this.scratch.copy(row);
    this.model.engine.score(this.scratch, scores);
  }

  /** @internal A regression's distribution for a row, which it leaves as it was. */
  distributionOf(row: Row): Distribution | undefined {
    this.scratch.copy(row);
    return this.model.engine.distribution?.(this.scratch);
  }

  /**
   * A read-only copy, for rows whose predecessors have no labels yet: the model that the `predict` command uses.
   * It holds no rows of the table, and of the metrics only their values.
   */
  freeze(): TableModel {
    if (this.results !== undefined) return this;
    const schema = parseSchema(this.schema);
    const frozen = new TableModel({ ...this.settings, schema, model: this.model.freeze() });
    const { settings, unlabelled, skipped, clock } = this;
    Object.assign(frozen, { settings, unlabelled, skipped, clock, seen: new Set(this.seen) });
    frozen.validation = new TableValidation(frozen.model, []);
    frozen.validation.rows = this.rows;
    frozen.results = FinalResults.of(this.metrics, this.outlook());
    frozen.history.profile = this.history.profile?.settled();
    return frozen;
  }

  /** The loss to expect from `freeze()`, the loss on the latest rows, and more that the metrics do not tell. */
  outlook(): Outlook {
    if (this.results !== undefined) return this.results.outlook;
    const best = this.metrics.find((metric) => metric instanceof AveragePrecision)?.bestF1();
    const losses = this.history.outlook(Math.max(2, this.seen.size), this.keyed !== undefined);
    const { coverage } = this.validation;
    const intervals = !coverage.isEmpty && { coverage: coverage.get(), level: coverage.level };
    return { ...losses, ...intervals, threshold: best?.threshold, thresholdF1: best?.f1 };
  }

  /** Starts to compare new rows with those learned so far, to find the columns that have changed. */
  watch(): ColumnWatch {
    const profile = this.history.profile?.settled() ?? new TableProfile();
    return new ColumnWatch(profile, this.schema.sparse === true, (record) => this.records.features(record));
  }

  /** @internal */
  limitKeys(maxKeys: number): void {
    const settings = checkSettings({ ...this.settings, maxKeys });
    this.keyed?.router.models.setMaxKeys(maxKeys);
    Object.assign(this, { settings });
  }

  /** @internal */
  classes(): string[] {
    return [...this.seen];
  }

  /** A label as the table writes it. */
  spell(label: Label): string {
    if (typeof label !== "boolean") return String(label);
    const { positive, negative } = this.schema;
    const other = label ? negative : positive;
    return (label ? positive : negative) ?? (other === undefined ? String(label) : `not ${other}`);
  }

  /** A few words for a log. `save` writes the state. */
  toJSON(): object {
    return { kind: TableModel.kind, target: this.schema.target, rows: this.rows };
  }

  snapshot(): Snapshot {
    const { settings, unlabelled, skipped, clock } = this;
    const schema = parseSchema(this.schema) as unknown as Data;
    const bookmark = this.bookmark && { ...this.bookmark };
    const counts = { classes: this.classes(), mergedRows: this.mergedRows || undefined, unlabelled, skipped, clock };
    const past = { history: this.history.state(), results: this.results?.state() };
    const state = { schema, settings, ...counts, bookmark, ...this.validation.state(), ...past };
    return { kind: TableModel.kind, state };
  }

  static restore(state: State): TableModel {
    const settings = restoreSettings(state.part("settings"));
    const validation = TableValidation.restore(state);
    const { model } = validation;
    const restored = new TableModel({ ...settings, schema: parseSchema(state.raw("schema")), model });
    Object.assign(restored, { settings, validation, seen: new Set(state.names("classes")) });
    for (const count of ["unlabelled", "skipped", "clock"] as const) restored[count] = state.number(count, COUNT);
    if (state.has("mergedRows")) restored.mergedRows = state.number("mergedRows", SIZE);
    if (state.has("bookmark")) restored.bookmark = restoreBookmark(state.part("bookmark"));
    if (state.has("results")) restored.results = FinalResults.restore(state.part("results"));
    if (state.has("history")) {
      restored.history = History.restore(state.part("history"), model, restored.task === "regression");
    }
    state.expect("metrics", restored.metrics.length > 0, "one or more");
    return restored;
  }
}

/** @internal A row's key, as a keyed model names it. */
export function keyOf(row: Row, { by }: Keyed): string {
  const position = row.layout.find(by);
  return position < 0 ? "" : String(row.valueAt(position));
}
