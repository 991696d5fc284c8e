import { COUNT } from "../../core/check.js";
import { type Fields, flag, number, optional, type Stored, text } from "../../core/fields.js";
import { isNumeral, isQuantity } from "../../core/numerals.js";
import { isSet, membersOf } from "../../core/sets.js";

/** A row's other columns, without the missing ones. */
export type Entries = readonly (readonly [name: string, value: number | string])[];
export const NO_ENTRIES: Entries = [];

/** What a row says of each column: a number, or the categories that it holds and the model knows. */
export type Cells = ReadonlyMap<string, number | readonly string[]>;

/** A number is cut back to this many mean deviations, once it has changed as many times. */
const FARTHEST = 10;
/** How many rows the mean and the scale remember, and how many the value that stands in for a missing number. */
const MEMORY = 500;
const RECENT = 20;
/** A raised flag is rare if it stands this many standard deviations out. */
const RARE = 3;

/** A column of numbers, or one category as 0 and 1, with its mean and scale. */
export class Covariate implements Stored {
  name = "";
  category: string | undefined = undefined;
  /** Whether it has only ever been 1 or absent, as a category is, and a flag that is left blank on other days. */
  isMarker = true;
  /** Whether it has only ever been 0, 1 or absent. */
  isFlag = true;
  /** The value in the latest row. */
  value = 0;
  mean = 0;
  /** The mean distance from the mean, in rows where the value changed. So a rare flag keeps a steady scale. */
  scale = 0;
  variance = 0;
  recent = 0;
  count = 0;
  changes = 0;
  /** How many of the rows have left its column blank. */
  blanks = 0;

  fields(): Fields<Covariate> {
    return {
      ...{ name: text(), category: optional(text()), isMarker: flag(), isFlag: flag() },
      ...{ value: number(), mean: number(), scale: number(), variance: number(), recent: number() },
      ...{ count: number(COUNT), changes: number(COUNT), blanks: number(COUNT) },
    };
  }

  /** A covariate that is first seen after `rows` rows, of which `blanks` lacked its column. A marker was 0 in those. */
  static of(name: string, first: number | string, rows: number, blanks: number): Covariate {
    const covariate = new Covariate();
    covariate.name = name;
    if (typeof first === "string") covariate.category = first;
    const value = typeof first === "string" ? 1 : first;
    covariate.isMarker = value === 1;
    if (covariate.isMarker && rows > 0) [covariate.count, covariate.blanks] = [rows, blanks];
    else covariate.value = covariate.mean = covariate.recent = value;
    return covariate;
  }

  /** Its value in a row, or its usual one if the row does not tell. */
  read(cells: Cells): number {
    const cell = cells.get(this.name);
    if (this.category !== undefined)
      return typeof cell === "object" ? Number(cell.includes(this.category)) : this.usual;
    if (typeof cell !== "number") return this.usual;
    const reach = this.changes < FARTHEST ? Number.POSITIVE_INFINITY : FARTHEST * this.scale;
    return Math.max(this.mean - reach, Math.min(this.mean + reach, cell));
  }

  update(cells: Cells): void {
    const cell = cells.get(this.name);
    if (this.category === undefined && typeof cell === "number" && cell !== 1) {
      this.isMarker = false;
      this.isFlag &&= cell === 0;
    }
    if (cell === undefined) this.blanks++;
    const value = this.read(cells);
    if (cell !== undefined && value !== this.value) {
      this.scale += (Math.abs(value - this.mean) - this.scale) / Math.min(++this.changes, MEMORY);
    }
    const counted = this.isMarker && cell === undefined ? 0 : value;
    const [rate, distance] = [1 / Math.min(++this.count, MEMORY), value - this.mean];
    this.mean += rate * (counted - this.mean);
    this.variance += rate * ((1 - rate) * distance * distance - this.variance);
    this.recent += (counted - this.recent) / Math.min(this.count, RECENT);
    this.value = value;
  }

  /** Whether it is a flag that is raised now, and has seldom been before. */
  get isRarelyRaised(): boolean {
    return (
      this.isFlag && this.changes <= FARTHEST && Math.abs(this.value - this.mean) > RARE * Math.sqrt(this.variance)
    );
  }

  /** Where a marker's column is mostly blank, blank is its usual value, and means that it is not raised. */
  private get usual(): number {
    if (!this.isMarker) return this.recent;
    return 2 * this.blanks > this.count ? 0 : this.mean;
  }

  inScales(difference: number): number {
    return this.scale > 0 ? difference / this.scale : 0;
  }
}

/** As for the other models, a numeral is a number unless its column holds categories. */
function meaning(known: readonly Covariate[], name: string, value: number | string): number | string[] {
  if (typeof value === "number") return value;
  if (isSet(value)) return membersOf(value);
  const first = known.find((one) => one.name === name);
  const isNumber = first === undefined ? isQuantity(value) : first.category === undefined && isNumeral(value);
  return isNumber ? Number(value) : [value];
}

/** A category that is not known says no more than a missing one. */
export function cellsOf(known: readonly Covariate[], entries: Entries): Cells {
  const cells = new Map<string, number | string[]>();
  for (const [name, value] of entries) {
    const cell = meaning(known, name, value);
    const isKnown = (category: string): boolean => known.some((one) => one.name === name && one.category === category);
    if (typeof cell === "number" || cell.length === 0 || cell.some(isKnown)) cells.set(name, cell);
  }
  return cells;
}

/** The covariates that a row brings and `known` lacks, up to `room` in all and `share` for one column. */
export function newCovariates(
  known: readonly Covariate[],
  entries: Entries,
  rows: number,
  { room, share }: { readonly room: number; readonly share: number },
): Covariate[] {
  const all = [...known];
  for (const [name, value] of entries) {
    for (const first of [meaning(known, name, value)].flat()) {
      const category = typeof first === "string" ? first : undefined;
      if (all.length >= room || all.some((one) => one.name === name && one.category === category)) continue;
      const siblings = all.filter((one) => one.name === name);
      if (siblings.length < share) all.push(Covariate.of(name, first, rows, siblings[0]?.blanks ?? rows));
    }
  }
  return all.slice(known.length);
}
