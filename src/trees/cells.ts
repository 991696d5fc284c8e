import { EMPTY, withRoom } from "../core/arrays.js";
import { Layout } from "../core/layout.js";
import type { Row } from "../core/row.js";
import { isSet, membersOf } from "../core/sets.js";
import type { Encoder } from "../features/encoder.js";
import { categoryCell } from "./bins.js";

/** Stands between a set's field and its member. Any printable sign might be part of the field's name. */
const MEMBER = "\u0000";

/** The row's field that a field of the trees comes from. */
export function ownerOf(field: string): string {
  return field.split(MEMBER)[0];
}

const NONE: readonly string[] = [];

/** A row as trees see it: a cell for each field (see `categoryCell`), and a field of 1 for each member of a set. */
export class Cells {
  layout: Layout = Layout.of([]);
  values: Float64Array = EMPTY;
  members: readonly string[] = NONE;

  /** Tells text, codes and numerals as the `encoder` does. Free text is left to it. */
  read(row: Row, encoder: Encoder): this {
    const { text, categorical } = encoder.options;
    const { names } = row;
    this.layout = row.layout;
    this.members = NONE;
    if (this.values.length < names.length) this.values = withRoom(this.values, names.length);
    const { values } = this;
    for (let i = 0; i < names.length; i++) values[i] = row.values[i];
    for (let i = 0; i < categorical.length; i++) {
      const position = row.layout.find(categorical[i]);
      if (position >= 0 && !Number.isNaN(values[position])) values[position] = categoryCell(String(values[position]));
    }
    for (let i = 0; row.textCount > 0 && i < names.length; i++) {
      const category = row.textAt(i);
      if (category === undefined || text.includes(names[i])) continue;
      if (isSet(category)) this.addMembers(names[i], category);
      else if (encoder.dense.numbers.get(names[i]) >= 0 && encoder.holdsNumeral(row, i)) values[i] = Number(category);
      else values[i] = categoryCell(category);
    }
    for (let i = 0; i < text.length; i++) {
      const position = row.layout.find(text[i]);
      if (position >= 0) values[position] = Number.NaN;
    }
    return this;
  }

  private addMembers(field: string, set: string): void {
    this.members = this.members.concat(membersOf(set).map((member) => field + MEMBER + member));
  }
}
