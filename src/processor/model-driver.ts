import { type Label, likeliest } from "../core/labels.js";
import { Classifier, type Model } from "../core/model.js";
import type { Pending } from "../core/pending.js";
import { type Features, withRow } from "../core/row.js";
import { checkRow } from "../models/keyed/joinable.js";
import { LearnedClassifier } from "../models/learned/classifier.js";
import type { TableModel } from "../table/table-model.js";
import { withDates } from "./dates.js";
import type { Driver } from "./driver.js";
import type { Verdict } from "./event.js";
import { encoderOf } from "./known-fields.js";

const FIELDS = ["id", "features", "label", "weight", "key"];

/** JSON has no infinity, and an interval without ends says no more than none. */
function bounded(interval: Verdict["interval"]): Verdict["interval"] {
  return interval?.every(Number.isFinite) ? interval : undefined;
}

function verdictOf({ prediction, probabilities, interval }: Pending): Verdict {
  return { prediction: prediction ?? null, probabilities, interval: bounded(interval) };
}

function rowFor(model: Model, features: Features): Features {
  return withDates(features, encoderOf(model));
}

/** The class that is written as this label is. An answer names classes by their text, so 7 and "7" must be one. */
function classFor(model: Model, y: Label): Label {
  if (!(model instanceof LearnedClassifier) || typeof y === "object") return y;
  const text = String(y);
  return model.known.labels.find((known) => String(known) === text) ?? y;
}

/** A classifier or a regressor, which takes an event's features as a raw row. */
export const MODEL_DRIVER: Required<Driver<Model, Pending>> = {
  fields: FIELDS,
  draws: false,
  checkRow: (model, { features }) => checkRow(model, rowFor(model, features)),
  checkLabels: (model, labels) => model.checkLabels(labels.map((y) => classFor(model, y))),
  spell: classFor,
  predict(model, { features }) {
    const row = rowFor(model, features);
    if (!(model instanceof Classifier)) return verdictOf(model.predictPending(row));
    const probabilities = model.predictProbaOne(row);
    return { prediction: likeliest(probabilities) ?? null, probabilities };
  },
  hold: (model, { features }) => model.predictPending(rowFor(model, features)),
  verdictOf,
  learn: (model, features, { y, weight }) => model.learnOne(rowFor(model, features), classFor(model, y), weight),
  learnHeld: (model, pending, { y, weight }) => model.learnPending(pending, classFor(model, y), weight),
  read: (model, features, use) => withRow(rowFor(model, features), use, model),
  readHeld: ({ x }, use) => withRow(x, use),
};

/** A model from `learn`, which reads features and labels as it read its table's cells. */
export const TABLE_DRIVER: Driver<TableModel, Pending> = {
  fields: FIELDS,
  draws: false,
  checkRow: (table, { features }) => checkRow(table, features),
  checkLabels: (table, labels) => table.checkLabels(labels),
  spell(table, y) {
    const label = table.labels.read(y);
    return table.task === "regression" ? label : table.spell(label);
  },
  predict(table, { features }) {
    const { prediction = null, probabilities, interval } = table.predictOne(features);
    return { prediction, probabilities, interval: bounded(interval) };
  },
  hold: (table, { features }) => table.predictPending(features),
  verdictOf,
  learn(table, features, { y, weight }) {
    // A table that was learned with a delay would hold this label back too.
    if (table.settings.delay) return table.learnPending(table.predictPending(features), y, weight);
    table.learn({ label: table.labels.read(y), row: table.records.features(features), weight });
    table.labels.read(y, true);
  },
  learnHeld: (table, pending, { y, weight }) => table.learnPending(pending, y, weight),
  read: (table, features, use) => use(table.records.features(features)),
};
