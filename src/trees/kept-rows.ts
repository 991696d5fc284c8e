import { Layout } from "../core/layout.js";
import { Row } from "../core/row.js";
import { packSet } from "../core/sets.js";
import { CATEGORY_UNIT, categoryCell, MEMBER, ownerOf } from "../features/cells.js";
import type { Encoder } from "../features/encoder.js";
import type { Window } from "./window.js";

type Value = number | string | undefined;

/** The window keeps a category as its hash, and the encoder knows the name of each that has recurred. */
function categoryNames({ dense, tail }: Encoder): Map<number, string> {
  const names = dense.features.flatMap(({ category }) => category ?? []);
  for (const name of tail.names) if (name?.includes("=")) names.push(name.slice(name.indexOf("=") + 1));
  return new Map(names.map((name) => [categoryCell(name), name]));
}

/** For each field of the user's, its value in each of the window's `rows`. */
function valuesOf({ fields, columns }: Window, rows: readonly number[], encoder: Encoder): Map<string, Value[]> {
  const names = categoryNames(encoder);
  const values = new Map<string, Value[]>();
  for (const owner of new Set(fields.names.map(ownerOf))) {
    const members = [...fields.names.entries()].filter(([, name]) => name.startsWith(owner + MEMBER));
    const column = columns[fields.get(owner)];
    const valueAt = (row: number): Value => {
      const cell = column?.[row] ?? Number.NaN;
      if (!Number.isNaN(cell)) return cell < CATEGORY_UNIT ? cell : (names.get(cell) ?? MEMBER);
      const held = members.filter(([field]) => columns[field][row] === 1);
      return members.length > 0 ? packSet(held.map(([, name]) => name.slice(owner.length + 1))) : undefined;
    };
    values.set(owner, rows.map(valueAt));
  }
  return values;
}

/** Some of the window's rows, put together again from their cells. They lack what trees do not see, such as free text. */
export class KeptRows {
  readonly fields: readonly string[];
  private readonly values: readonly Value[][];
  private readonly layout: Layout;
  private readonly row = new Row();

  constructor(window: Window, places: readonly number[], encoder: Encoder) {
    const values = valuesOf(window, places, encoder);
    this.fields = [...values.keys()];
    this.values = [...values.values()];
    this.layout = Layout.of([...values.keys()]);
  }

  /** The row at `places[i]`, with the fields that are `swapped` from the one at `places[other]`. It is good until the next call. */
  at(i: number, swapped: readonly boolean[] = [], other: number = i): Row {
    const { row, layout, values } = this;
    row.reset(layout);
    for (let j = 0; j < values.length; j++) row.setAt(layout.positions[j], values[j][swapped[j] ? other : i]);
    return row;
  }
}
