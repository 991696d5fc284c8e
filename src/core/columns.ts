/** What is needed of an Apache Arrow table or record batch. */
export interface ArrowTable {
  readonly schema: { readonly fields: readonly { readonly name: string; readonly type: ArrowType }[] };
  getChildAt(index: number): Iterable<unknown> | null;
}

interface ArrowType {
  readonly typeId: number;
  readonly scale?: number;
}

/** An array or a typed array for each feature, or an Arrow table. */
export type Columns = Readonly<Record<string, ArrayLike<unknown>>> | ArrowTable;

// Numbers of the `Type` in Arrow's Schema.fbs.
const DECIMAL = 7;
const DATE = 8;
const TIMESTAMP = 10;

/** Arrow gives a decimal as its digits, a moment as milliseconds, and a list or a struct as a view. */
function fromArrow(value: unknown, { typeId, scale = 0 }: ArrowType): unknown {
  if (value === null) return value;
  if (typeId === DECIMAL) return Number(`${value}e${-scale}`);
  if (typeId === DATE || typeId === TIMESTAMP) return new Date(value as number);
  return (value as { toJSON?(): unknown }).toJSON?.() ?? value;
}

export function columnsOf(columns: Columns): [name: string, values: ArrayLike<unknown>][] {
  const table = columns as ArrowTable;
  if (typeof table.getChildAt !== "function") return Object.entries(columns);
  return table.schema.fields.map(({ name, type }, i) => [
    name,
    Array.from(table.getChildAt(i) ?? [], (value) => fromArrow(value, type)),
  ]);
}
