import type { Label } from "../../core/labels.js";
import { checkerOf, Model } from "../../core/model.js";
import type { Pending } from "../../core/pending.js";
import { withRow } from "../../core/row.js";
import type { Saveable } from "../../core/state.js";

/** What can predict a row now and learn it later: any classifier or regressor, or a `TableModel`. */
export interface Joinable extends Saveable {
  predictPending(x: never): Pending;
  learnPending(pending: Pending, y: never, weight?: number): void;
  /** @internal */
  checkLabels(labels: readonly Label[]): void;
}

export function isJoinable(model: unknown): model is Joinable {
  const methods = ["predictPending", "learnPending", "checkLabels"];
  return methods.every((name) => typeof Object(model)[name] === "function");
}

/** @internal Refuses a row that the model could not learn, and changes nothing. */
export function checkRow(model: Joinable, x: object): void {
  if (model instanceof Model) withRow(x, (row) => checkerOf(model)?.(row, undefined), model);
  else model.predictPending(x as never);
}
