import { InputError } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { phrase, setting } from "../core/phrase.js";
import type { Task } from "../io/schema.js";
import type { Shape } from "../table/default-models.js";
import { conflict } from "../table/settings.js";

/** The shape of a stream's default model. Kafka and HTTP must agree on it to give the same bits. */
export function shapeOf(task: Task, classes: readonly Label[] | undefined, maxClasses: number | undefined): Shape {
  if (task === "regression" && (classes ?? maxClasses) !== undefined) {
    throw conflict(phrase`${setting(classes ? "classes" : "maxClasses")} does not go with ${setting("task", task)}.`);
  }
  if (classes === undefined) return { task, maxClasses: maxClasses ?? (task === "binary" ? 2 : undefined) };
  const count = Array.isArray(classes) ? new Set(classes.map(String)).size : 0;
  if (count !== classes.length || count < 2 || (task === "binary" && count > 2)) {
    const wanted = task === "binary" ? "two" : "two or more";
    throw new InputError(phrase`${setting("classes")} must list ${wanted} different labels.`, {
      code: "invalid-value",
    });
  }
  if (maxClasses !== undefined) {
    throw conflict(phrase`${setting("classes")} sets the number of classes. Leave out ${setting("maxClasses")}.`);
  }
  // A model takes any labels as its classes, where a table has only strings.
  return { task: "multiclass", classes: classes as string[], maxClasses: count };
}
