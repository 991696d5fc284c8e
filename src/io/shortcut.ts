import type { Layout } from "../core/layout.js";
import type { Row } from "../core/row.js";
import type { Field } from "./cells/field.js";

/** The most cells of a column whose meaning is remembered, and the most characters in each. */
const MOST_CELLS = 1024;
const LONGEST_CELL = 128;

/** What a column's cell is to the row: the value at a position, or else one of these. */
const LABEL = -1;
const UNUSED = -2;

interface Place {
  readonly name: string;
  readonly field: Field | undefined;
  readonly position: number;
  /** What cells have meant before, where the same cell always means the same. */
  readonly meanings: Map<unknown, number | string>;
}

/**
 * Fills a row straight from a flat record whose cells are all plain numbers, or have been read the long way before. It
 * holds no rule of its own, and leaves every other record to that way.
 */
export class Shortcut {
  /** Of the record last read, as a block would hold it. */
  label = Number.NaN;

  private constructor(
    private readonly places: readonly Place[],
    private readonly layout: Layout,
  ) {}

  /** For records of these names, of which one has just given `row`. Undefined unless each cell is a feature or the label. */
  static of(names: readonly string[], fields: readonly (Field | undefined)[], { layout }: Row): Shortcut | undefined {
    const places: Place[] = [];
    for (const [i, field] of fields.entries()) {
      const position = field === undefined ? UNUSED : field.role === "label" ? LABEL : layout.find(field.feature.name);
      if (field !== undefined && field.role !== "label" && (field.role !== "feature" || position < 0)) return undefined;
      places.push({ name: names[i], field, position, meanings: new Map() });
    }
    const features = places.filter(({ position }) => position >= 0).length;
    return features === layout.names.length ? new Shortcut(places, layout) : undefined;
  }

  /** False, with the row spoiled, for a record that must go the long way. A given `y` is the last cell. */
  read(record: object, y: unknown, row: Row): boolean {
    const { places } = this;
    let at = 0;
    row.reset(this.layout);
    this.label = Number.NaN;
    for (const name in record) {
      if (at === places.length || name !== places[at].name) return false;
      if (!this.take(places[at++], record[name as keyof object], row)) return false;
    }
    if (y === undefined) return at === places.length;
    return at === places.length - 1 && places[at].position === LABEL && this.take(places[at], y, row);
  }

  /** Notes what the cells of such a record have just meant: `row`, and `label`. */
  remember(record: object, y: unknown, row: Row, label: number): void {
    if (row.layout !== this.layout) return;
    for (const { name, field, position, meanings } of this.places) {
      const cell: unknown = position === LABEL && y !== undefined ? y : record[name as keyof object];
      if (!field?.repeats || meanings.size === MOST_CELLS || (typeof cell === "number" && field.takes(cell))) continue;
      // A negative code is good for one record only.
      if ((typeof cell === "string" && cell.length > LONGEST_CELL) || (position === LABEL && !(label >= 0))) continue;
      meanings.set(cell, position === LABEL ? label : (row.valueAt(position) ?? Number.NaN));
    }
  }

  private take({ field, position, meanings }: Place, cell: unknown, row: Row): boolean {
    if (field === undefined) return typeof cell !== "object" || cell === null;
    if (typeof cell === "number" && field.takes(cell)) {
      if (position === LABEL) this.label = cell;
      else row.values[position] = cell;
      return true;
    }
    const meaning = meanings.get(cell);
    if (meaning === undefined) return false;
    if (position === LABEL) this.label = meaning as number;
    else row.setAt(position, meaning);
    return true;
  }
}
