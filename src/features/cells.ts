import { EMPTY, withRoom } from "../core/arrays.js";
import { hashText } from "../core/hash.js";
import { Layout } from "../core/layout.js";
import type { Row } from "../core/row.js";
import { isSet, membersOf } from "../core/sets.js";
import type { Encoder } from "./encoder.js";
import { WORD } from "./names.js";

/** A cell is one double: a number, NaN if it is missing, or for a category its hash, scaled past every number. */
export const CATEGORY_UNIT = 2 ** 400;

export function categoryCell(text: string): number {
  return ((hashText(text) >>> 0) + 1) * CATEGORY_UNIT;
}

/** Stands between a set's field and its member. Any printable sign might be part of the field's name. */
export const MEMBER = "\u0000";

/** The row's field that a field of the trees comes from. */
export function ownerOf(field: string): string {
  return field.split(MEMBER)[0];
}

const NONE: readonly string[] = [];

/** A row as trees see it: a cell for each field, and a field of 1 for each member of a set. Free text is left out. */
export class Cells {
  layout: Layout = Layout.of([]);
  values: Float64Array = EMPTY;
  members: readonly string[] = NONE;

  /** The `encoder` says what each value means. */
  read(row: Row, encoder: Encoder): this {
    const { names } = row;
    this.layout = row.layout;
    this.members = NONE;
    if (this.values.length < names.length) this.values = withRoom(this.values, names.length);
    const { values } = this;
    for (let i = 0; i < names.length; i++) {
      values[i] = encoder.numberAt(row, i);
      const value = Number.isNaN(values[i]) ? row.valueAt(i) : undefined;
      if (value === undefined || encoder.declaredKind(names[i]) === WORD) continue;
      const text = String(value);
      if (isSet(text)) this.members = this.members.concat(membersOf(text).map((member) => names[i] + MEMBER + member));
      else values[i] = categoryCell(text);
    }
    return this;
  }
}
