import { checkOptions, refuse } from "../core/check.js";
import { quote } from "../core/errors.js";
import { Model } from "../core/model.js";
import { phrase, setting } from "../core/phrase.js";
import { type Column, parseSchema, type Schema } from "../io/schema.js";
import { cannotMerge, learnedRows, mergeModels } from "../models/merge/index.js";
import { TableModel } from "./table-model.js";
import { TableProfile } from "./table-profile.js";

function agreed<Field extends keyof Schema>(schemas: readonly Schema[], field: Field, what: string): Schema[Field] {
  const [first, other] = new Set(schemas.map((schema) => schema[field]).filter((value) => value !== undefined));
  if (other === undefined) return first;
  const option = field === "negative" ? "positive" : field;
  throw cannotMerge(
    phrase`One has the ${what} ${quote(first)} and another ${quote(other)}. Learn them with the same ${setting(option)}.`,
  );
}

function mergeColumns(schemas: readonly Schema[]): Column[] {
  const columns = new Map<string, Column>();
  const isUnused = (column: Column | undefined): boolean => column?.type === "unknown" || column?.type === "ignored";
  const describe = ({ type, unit }: Column): string => (unit === undefined ? type : `${type} in ${quote(unit)}`);
  for (const column of schemas.flatMap((schema) => schema.columns)) {
    const known = columns.get(column.name);
    if (known === undefined || isUnused(known)) columns.set(column.name, column);
    else if (!isUnused(column) && describe(column) !== describe(known)) {
      throw cannotMerge(
        `The column ${quote(column.name)} is ${describe(known)} to one and ${describe(column)} to another.`,
      );
    }
  }
  return [...columns.values()];
}

function mergeSchemas(schemas: readonly Schema[]): Schema {
  const defined = (field: "classes" | "missing"): string[] | undefined => {
    const all = [...new Set(schemas.flatMap((schema) => schema[field] ?? []))];
    return all.length > 0 ? all : undefined;
  };
  return parseSchema({
    ...schemas[0],
    target: agreed(schemas, "target", "target"),
    task: agreed(schemas, "task", "task"),
    positive: agreed(schemas, "positive", "positive class"),
    negative: agreed(schemas, "negative", "negative class"),
    weight: agreed(schemas, "weight", "weight column"),
    by: agreed(schemas, "by", "key"),
    classes: defined("classes"),
    missing: defined("missing"),
    columns: mergeColumns(schemas),
  });
}

function mergeTables(tables: readonly TableModel[], base: TableModel | undefined): TableModel {
  const schema = mergeSchemas([...tables, ...(base ? [base] : [])].map((table) => table.schema));
  const models = tables.map((table) => table.model);
  const model = mergeModels(models, base?.model);
  const added = (each: Model): number => learnedRows(each) - (base ? learnedRows(base.model) : 0);
  const all = models.reduce((sum, each) => sum + added(each), 0);
  // Of the tables' rows beyond the base's, this share are no repeats.
  const distinct = all > 0 ? added(model) / all : 1 / tables.length;
  const total = (count: "rows" | "unlabelled" | "skipped"): number => {
    const start = base?.[count] ?? 0;
    return Math.round(tables.reduce((sum, table) => sum + distinct * Math.max(0, table[count] - start), start));
  };
  const [{ settings }] = tables;
  const merged = Object.assign(new TableModel({ ...settings, schema, model }), { settings });
  merged.mergedRows = total("rows");
  merged.unlabelled = total("unlabelled");
  merged.skipped = total("skipped");
  merged.seen = new Set(tables.flatMap((table) => table.classes()));
  merged.validation.rows = merged.mergedRows;
  const profiles = tables.flatMap(({ history }) => history.profile?.settled() ?? []);
  merged.history.profile = TableProfile.pooled(profiles, merged.mergedRows);
  return merged;
}

/**
 * One model with the evidence of all, which goes on learning. The inputs stay as they are. They are adaptive models of
 * one kind, or keyed models or `TableModel`s of them. Pass as `base` the model that they all started from, if any.
 * Rows that they share count once without it too, but the result is then less exact.
 *
 * @example
 * ```ts
 * import { AdaptiveRegressor, merge } from "online-newton";
 *
 * const [east, west] = [new AdaptiveRegressor(), new AdaptiveRegressor()];
 * for (let i = 0; i < 500; i++) {
 *   east.learnOne({ size: i % 7, age: 3 }, 2 * (i % 7) - 3);
 *   west.learnOne({ size: 3, age: i % 5 }, 6 - (i % 5));
 * }
 * console.log(merge([east, west]).predictOne({ size: 6, age: 0 }).toFixed(1)); // 12.0
 * ```
 */
export function merge<Merged extends Model | TableModel>(
  models: readonly Merged[],
  options: { readonly base?: Merged } = {},
): Merged {
  const { base } = checkOptions("merge", options, ["base"]);
  if (!Array.isArray(models) || models.length === 0) refuse("models", models, "a list of one or more models");
  const all: unknown[] = base === undefined ? models : [...models, base];
  if (new Set(models).size < models.length) throw cannotMerge("One of them is given twice, and would count double.");
  if (all.every((model) => model instanceof TableModel)) return mergeTables(models, base as TableModel) as Merged;
  if (all.every((model) => model instanceof Model)) return mergeModels(models, base as Model) as Merged;
  throw cannotMerge("They must all be classifiers or regressors, or all be tables' models.");
}
