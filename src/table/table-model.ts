import { COUNT, checkNumber, checkOptions, type Range } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { type Label, likeliest } from "../core/labels.js";
import { Classifier, type Model, type Regressor } from "../core/model.js";
import { phrase, setting } from "../core/phrase.js";
import { Row } from "../core/row.js";
import type { Data, Saveable, Snapshot, State } from "../core/state.js";
import { Validation } from "../evaluate/validation.js";
import type { Position } from "../io/options.js";
import { list } from "../io/problems.js";
import { parseSchema, type Schema, type Task } from "../io/schema.js";
import type { Metric } from "../metrics/metric.js";
import { KeyedClassifier, KeyedRegressor } from "../models/keyed/keyed.js";
import { checkSettings, metricsFor, modelFor, type OptimizerName, SETTINGS, type Settings } from "./settings.js";

/** Waiting rows are held in memory. */
const DELAY: Range = { holds: (rows) => COUNT.holds(rows) && rows <= 1e6, words: "a whole number from 0 to 1000000" };

export interface TableModelOptions extends Settings {
  /** From `openTable` with a target. */
  schema: Schema;
  /** A model of your own, in place of the one that the settings choose. Binary labels reach it as booleans. */
  model?: Model;
}

/** A table's current row: a `Batch` is one. */
export interface TableRow {
  readonly row: Row;
  readonly label: Label | undefined;
  readonly weight: number;
}

/** A prediction in the table's own words. */
export interface Forecast {
  readonly prediction: string | number | undefined;
  readonly probabilities?: ReadonlyMap<string, number>;
  readonly interval?: readonly [low: number, high: number];
}

/** How far the last run had come, for resuming it. */
export interface Bookmark extends Position {
  /** The bytes of predictions that it had written to a file. */
  readonly predictionBytes?: number;
  /** How many of a multiclass target's classes have a column in that file. */
  readonly predictionClasses?: number;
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
  /** @internal */
  validation: Validation;
  /** @internal */
  bookmark: Bookmark | undefined = undefined;
  /** The rows given so far, which is the clock of delayed labels. */
  private clock = 0;
  private seen: Set<string>;
  private readonly scratch = new Row();

  constructor(options: TableModelOptions) {
    const { schema, model, ...settings } = checkOptions("TableModel", options, ["schema", "model", ...SETTINGS]);
    if (schema?.task === undefined) {
      const names = schema?.columns?.map(({ name }) => name) ?? [];
      const columns = names.length > 0 ? ` The columns are ${list(names, 200)}.` : "";
      throw new InputError(phrase`There is no target. Name its column with ${setting("target")}.${columns}`, {
        code: "no-target",
      });
    }
    checkSettings(settings);
    if (settings.delay !== undefined) checkNumber(setting("delay"), settings.delay, DELAY);
    this.schema = schema;
    this.seen = new Set(schema.task === "multiclass" ? schema.classes : []);
    this.settings = Object.fromEntries(SETTINGS.map((name) => [name, settings[name]]));
    this.validation = new Validation(model ?? modelFor(schema, settings), metricsFor(schema));
  }

  get task(): Task {
    return this.schema.task as Task;
  }

  get model(): Model {
    return this.validation.model;
  }

  /** The first is the loss: LogLoss or RMSE. */
  get metrics(): readonly Metric[] {
    return this.validation.metrics;
  }

  /** The rows learned, over all runs. */
  get rows(): number {
    return this.validation.rows;
  }

  /** Scores a row and learns it, at once or after the delay. A row without a target is only counted. */
  learn({ row, label, weight }: TableRow): void {
    const { delay } = this.settings;
    if (delay) this.catchUp();
    if (label === undefined) this.unlabelled++;
    else if (delay) this.validation.postpone(row, label, weight, this.clock + 1, this.clock + delay);
    else this.validation.learn(row, label, weight);
    if (typeof label === "string") this.seen.add(label);
    this.clock++;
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
    const { model, scratch } = this;
    scratch.copy(row);
    if (model instanceof Classifier) {
      const probabilities = new Map<string, number>();
      for (const [label, probability] of model.predictProbaRow(scratch)) {
        probabilities.set(this.spell(label), probability);
      }
      return { prediction: likeliest(probabilities), probabilities };
    }
    const prediction = (model as Regressor).predictRow(scratch);
    scratch.copy(row);
    return { prediction, interval: (model as Regressor).intervalRow(scratch, level) };
  }

  /** @internal A row's key, if the model is keyed and has yet to learn from that key. */
  unlearnedKey(row: Row): string | undefined {
    const { model } = this;
    if (!(model instanceof KeyedClassifier || model instanceof KeyedRegressor)) return undefined;
    const key = String(row.valueAt(row.layout.find(model.by)));
    return model.get(key) === undefined ? key : undefined;
  }

  /** @internal The classes of a multiclass target, as far as they are known. */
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

  snapshot(): Snapshot {
    const { settings, unlabelled, skipped, clock } = this;
    const schema = parseSchema(this.schema) as unknown as Data;
    const bookmark = this.bookmark && { ...this.bookmark };
    const state = {
      schema,
      settings,
      classes: this.classes(),
      unlabelled,
      skipped,
      clock,
      bookmark,
      ...this.validation.state(),
    };
    return { kind: TableModel.kind, state };
  }

  static restore(state: State): TableModel {
    const saved = state.part("settings");
    const [lr, eps, forgetting, maxKeys, delay] = ["lr", "eps", "forgetting", "maxKeys", "delay"].map((name) =>
      saved.has(name) ? saved.number(name) : undefined,
    );
    const optimizer = saved.has("optimizer") ? (saved.string("optimizer") as OptimizerName) : undefined;
    const validation = Validation.restore(state);
    const schema = parseSchema(state.raw("schema"));
    const restored = new TableModel({
      schema,
      model: validation.model,
      optimizer,
      lr,
      eps,
      forgetting,
      maxKeys,
      delay,
    });
    state.expect("metrics", validation.metrics.length > 0, "one or more");
    restored.validation = validation;
    restored.seen = new Set(state.names("classes"));
    restored.unlabelled = state.number("unlabelled", COUNT);
    restored.skipped = state.number("skipped", COUNT);
    restored.clock = state.number("clock", COUNT);
    if (state.has("bookmark")) {
      const bookmark = state.part("bookmark");
      const [predictionBytes, predictionClasses] = ["predictionBytes", "predictionClasses"].map((name) =>
        bookmark.has(name) ? bookmark.number(name, COUNT) : undefined,
      );
      restored.bookmark = {
        records: bookmark.number("records", COUNT),
        digest: bookmark.string("digest"),
        predictionBytes,
        predictionClasses,
      };
    }
    return restored;
  }
}
