import { refuse } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { Layout } from "../../core/layout.js";
import type { Row } from "../../core/row.js";
import { isSet } from "../../core/sets.js";

/** What names a model or an event. The number 7 and the text "7" are the same key. */
export type Key = string | number;

/** A key as text. Numbers past 2⁵³ are refused, as neighbours have already been rounded into one. */
export function keyText(field: string, key: unknown): string {
  if (typeof key === "string") return key;
  if (typeof key === "number" && Math.abs(key) <= Number.MAX_SAFE_INTEGER) return String(key);
  return refuse(field, key, "a string, or a number of at most 15 digits");
}

/** The field of a row that holds its key. */
export class KeyField {
  private readonly description: string;
  private layout: Layout | undefined = undefined;
  private position = -1;
  private others: Layout = Layout.of([]);

  constructor(readonly name: string) {
    this.description = `The key ${quote(name)}`;
  }

  /** Takes the key out of a row, and leaves the features. */
  take(row: Row): string {
    if (row.layout !== this.layout) {
      this.layout = row.layout;
      this.position = row.layout.find(this.name);
      this.others = Layout.of(row.names.filter((name) => name !== this.name));
    }
    const { position } = this;
    const value = position < 0 ? undefined : row.valueAt(position);
    if (value === undefined) {
      throw new InputError(`${this.description} is missing. Every row needs it, as it chooses the model.`, {
        code: "missing-key",
        place: { field: this.name },
      });
    }
    if (typeof value === "string" && isSet(value)) refuse(this.description, [], "a string or a number");
    const key = keyText(this.description, value);
    const last = row.names.length - 1;
    for (let i = position; i < last; i++) row.setAt(i, row.valueAt(i + 1));
    row.setAt(last, undefined);
    row.layout = this.others;
    return key;
  }
}
