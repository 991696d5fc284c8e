import type { Part } from "./memory.js";

/** A row's other columns, without the missing ones. */
export type Entries = readonly (readonly [name: string, value: number | string])[];

/** How far out, in mean deviations, a value is taken at its word. */
const FARTHEST = 10;
const MEMORY = 500;

/** A column of numbers, or one category of a column of texts as 0 and 1, with its mean and scale. */
export class Column implements Part {
  /** The value in the row being learned, less the column's first. */
  value = 0;
  mean = 0;
  scale = 0;
  /** A recent average, which stands in for a missing number. */
  usual = 0;
  private first = 0;
  private count = 0;
  private changes = 0;

  constructor(
    readonly name: string,
    readonly category: string | undefined,
  ) {
    // A category was absent from the row before its first.
    if (category !== undefined) this.count = 1;
  }

  learned(): readonly string[] {
    return ["mean", "scale", "usual", "first", "count", "changes"];
  }

  /** The column's value in a row, less its first. */
  read(row: ReadonlyMap<string, number | string>): number {
    const cell = row.get(this.name);
    if (this.category !== undefined) return Number(cell === this.category);
    if (typeof cell !== "number") return this.usual;
    const reach = this.changes < FARTHEST ? Number.POSITIVE_INFINITY : FARTHEST * this.scale;
    return Math.max(this.mean - reach, Math.min(this.mean + reach, cell - this.first));
  }

  update(row: ReadonlyMap<string, number | string>): void {
    if (this.count++ === 0) this.first = Number(row.get(this.name));
    const value = this.read(row);
    // Rows that repeat the first value say nothing of the size of a change, so a rare flag keeps a steady scale.
    if (value !== 0) this.scale += (Math.abs(value - this.mean) - this.scale) / Math.min(++this.changes, MEMORY);
    this.mean += (value - this.mean) / Math.min(this.count, MEMORY);
    this.usual += (value - this.usual) / Math.min(this.count, 20);
    this.value = value;
  }

  inScales(difference: number): number {
    return this.scale > 0 ? difference / this.scale : 0;
  }
}

/** The columns that a row brings and `known` lacks, while there is room. One column of texts gets a third of it. */
export function newColumns(known: readonly Column[], row: Entries, room: number): Column[] {
  const added: Column[] = [];
  for (const [name, value] of row) {
    if (known.length + added.length === room) break;
    const category = typeof value === "string" ? value : undefined;
    if (known.some((column) => column.name === name && column.category === category)) continue;
    if (known.filter((column) => column.name === name).length < room / 3) added.push(new Column(name, category));
  }
  return added;
}
