/** What differs between the kinds of model that a service can run. */
import { refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { hashText } from "../core/hash.js";
import type { Label } from "../core/labels.js";
import { Classifier, type Influence, Model, refuseFrozen } from "../core/model.js";
import type { Pending } from "../core/pending.js";
import { setting } from "../core/phrase.js";
import type { Saveable } from "../core/state.js";
import type { Column } from "../io/schema.js";
import { Bandit, type Choice } from "../models/bandit/index.js";
import { banditDriver } from "../processor/bandit-driver.js";
import { Columns } from "../processor/columns.js";
import type { Driver } from "../processor/driver.js";
import { encoderOf } from "../processor/known-fields.js";
import { MODEL_DRIVER, TABLE_DRIVER } from "../processor/model-driver.js";
import { shapeOf } from "../processor/shape.js";
import { load } from "../snapshot/load.js";
import { defaultModel } from "../table/default-models.js";
import { TableModel } from "../table/table-model.js";
import type { ServiceTask, Settings } from "./settings.js";

export type Held = Pending | Choice;

export interface Kind<Inner extends Saveable = Saveable> {
  readonly driver: Driver<Inner, Held>;
  /** The only labels to take, if they are known. */
  readonly classes: readonly Label[] | undefined;
  create(key: string): Inner;
  newColumns(): Columns;
  /** What `GET /model` sends. */
  export(model: Inner, columns: Columns): Saveable;
  strongest(model: Inner, count: number): Influence[];
}

function classesOf(model: Classifier): Label[] {
  return [...model.predictProbaOne({}).keys()];
}

function taskOfModel(model: Model): Exclude<ServiceTask, "bandit"> {
  if (!(model instanceof Classifier)) return "regression";
  const classes = classesOf(model);
  return classes.length === 2 && classes.every((label) => typeof label === "boolean") ? "binary" : "multiclass";
}

/** The task of a model to start from, which must be able to learn. */
export function taskOf(start: unknown): ServiceTask {
  if (start instanceof Bandit) return "bandit";
  const model = start instanceof TableModel ? start.model : start;
  if (!(model instanceof Model)) return refuse(setting("load"), start, "a classifier, a regressor or a bandit");
  if (model.isFrozen) refuseFrozen();
  return start instanceof TableModel ? start.task : taskOfModel(model);
}

/** A frozen model with columns and a target, as the `predict` command needs them. */
function asTable(model: Model, columns: Column[]): TableModel {
  const task = taskOfModel(model);
  let target = "label";
  while (columns.some(({ name }) => name === target)) target += "_";
  const classes = task === "multiclass" ? [...new Set(classesOf(model as Classifier).map(String))] : undefined;
  const spellings = task === "binary" && { positive: "true", negative: "false" };
  // An event's "NA" was a category like any other.
  const schema = { target, task, classes, ...spellings, columns, defaultMissing: false };
  return new TableModel({ schema, model: model.freeze() }).freeze();
}

function modelKind(create: () => Model, classes: Kind["classes"], isLoaded: boolean): Kind<Model> {
  return {
    driver: MODEL_DRIVER,
    classes,
    create,
    newColumns: () => new Columns(),
    export: (model, { schema, learned }) => asTable(model, learned.select(schema.columns, encoderOf(model), isLoaded)),
    strongest: (model, count) => model.strongest(count),
  };
}

function tableKind(start: string, classes: Kind["classes"]): Kind<TableModel> {
  const create = (): TableModel => {
    const table = load(start, { as: TableModel });
    table.finish();
    return table;
  };
  return {
    driver: TABLE_DRIVER,
    classes,
    create,
    newColumns() {
      const { schema, history } = create();
      return new Columns({ schema, profile: history.profile });
    },
    export: (table) => table.freeze(),
    strongest: (table, count) => table.model.strongest(count),
  };
}

function banditKind(start: string | undefined, { actions, epsilon, seed = 0 }: Settings): Kind<Bandit> {
  if (actions?.length === 0) throw new InputError("The list of actions is empty.", { code: "no-actions" });
  // The constructor checks them all.
  new Bandit({ actions, epsilon, seed });
  return {
    driver: banditDriver(actions),
    classes: undefined,
    create(key) {
      const bandit = start === undefined ? new Bandit({ actions, epsilon }) : load(start, { as: Bandit });
      // Keys that drew alike would all explore at the same moments.
      bandit.reseed(key === "" ? seed : (seed % 2 ** 52) + hashText(key));
      return bandit;
    },
    newColumns: () => new Columns(),
    export: (bandit) => bandit,
    strongest: () => [],
  };
}

/** `start` is the saved model that every key starts from, if there is one. */
export function kindOf(settings: Settings, start: string | undefined): Kind {
  const { task, model, drift, classes, maxClasses } = settings;
  if (task === "bandit") return banditKind(start, settings);
  if (start !== undefined) {
    return load<unknown>(start) instanceof TableModel
      ? tableKind(start, classes)
      : modelKind(() => load(start), classes, true);
  }
  const shape = shapeOf(task, classes, maxClasses);
  return modelKind(
    () => defaultModel(shape, { model, drift }),
    classes ?? (task === "binary" && shape.maxClasses === 2 ? [false, true] : undefined),
    false,
  );
}
