import { COUNT, checkNumber } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import type { Influence } from "../core/model.js";
import { phrase, setting } from "../core/phrase.js";
import type { Column, Task } from "../io/schema.js";
import type { Outlook } from "./results.js";
import type { Settings } from "./settings.js";
import type { TableModel } from "./table-model.js";

/** What a table model is, and how it has done. */
export interface Summary extends Partial<Outlook> {
  readonly rows: number;
  readonly task: Task;
  readonly metrics: Readonly<Record<string, number>>;
  readonly target: string | undefined;
  /** The class that a binary model's weights speak for. */
  readonly positive: string | undefined;
  readonly unlabelled: number;
  readonly skipped: number;
  readonly settings: Readonly<Settings>;
  readonly columns: readonly Column[];
  /** The key column, and the keys that have a model. */
  readonly by: string | undefined;
  readonly keys: readonly string[] | undefined;
  /** Whether it is a frozen model, which cannot learn. */
  readonly frozen?: boolean;
  /** The frozen model's. For a keyed model, those of the `key` asked for, or none. */
  readonly strongest: readonly Influence[];
}

export function metricValues({ metrics }: TableModel): Record<string, number> {
  return Object.fromEntries(metrics.map((metric) => [metric.name, metric.get()]));
}

/** Describes a model, with its `top` strongest features. */
export function summarize(model: TableModel, { top = 10, key }: { top?: number; key?: string } = {}): Summary {
  checkNumber(setting("top"), top, COUNT);
  const { rows, task, unlabelled, skipped, settings, schema, keyed } = model;
  const shown = key === undefined ? model.model : keyed?.get(key);
  if (shown === undefined) {
    if (keyed) throw new InputError(`The key ${quote(key)} has no model.`, { code: "unknown-key" });
    throw new InputError(phrase`This model has no keys. Leave out ${setting("key")}.`, { code: "conflicting-options" });
  }
  return {
    rows,
    task,
    metrics: metricValues(model),
    ...model.outlook(),
    frozen: model.model.isFrozen,
    target: schema.target,
    positive: task === "binary" ? model.spell(true) : undefined,
    unlabelled,
    skipped,
    settings,
    columns: schema.columns,
    by: schema.by,
    keys: keyed && [...keyed.keys()],
    strongest: shown === keyed ? [] : shown.freeze().strongest(top),
  };
}

/** Whether a regressor errs a hundred times more than the target varies, as one does whose steps are too long. */
export function hasDiverged(model: TableModel): boolean {
  return model.task === "regression" && model.settings.optimizer !== undefined && metricValues(model).R2 < -1e4;
}
