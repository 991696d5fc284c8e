/** What is needed of an Apache Arrow table or record batch, and of one of its columns. */
export interface ArrowTable {
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  getChildAt(index: number): ArrowVector | null;
}

export interface ArrowVector extends Iterable<unknown> {
  readonly type: ArrowType;
}

interface ArrowType {
  readonly typeId: number;
  readonly scale?: number;
  readonly dictionary?: ArrowType;
  readonly children?: readonly { readonly type: ArrowType }[] | null;
}

/** An array, a typed array or an Arrow column for each feature, or an Arrow table. */
export type Columns = Readonly<Record<string, ArrayLike<unknown> | ArrowVector>> | ArrowTable;

// Numbers of the `Type` in Arrow's Schema.fbs.
const DECIMAL = 7;
const DATE = 8;
const TIMESTAMP = 10;
const STRUCT = 13;
const UNION = 14;
const MAP = 17;

/** Arrow gives a decimal as its digits, a moment as milliseconds, and a list, a struct or a map as a view of such. */
function fromArrow(value: unknown, type: ArrowType): unknown {
  const { typeId, scale = 0, children } = type.dictionary ?? type;
  if (value === null) return value;
  if (typeId === DECIMAL) return Number(`${value}e${-scale}`);
  if (typeId === DATE || typeId === TIMESTAMP) return new Date(value as number);
  if (!children || typeId === UNION) return value;
  const items = [...(value as Iterable<unknown>)];
  if (typeId !== STRUCT && typeId !== MAP) return items.map((item) => fromArrow(item, children[0].type));
  // A map's one child is a struct of its key and its value.
  const fieldAt = (i: number) => (typeId === MAP ? children[0].type.children?.[1] : undefined) ?? children[i];
  return new Map((items as [unknown, unknown][]).map(([key, item], i) => [key, fromArrow(item, fieldAt(i).type)]));
}

/** An Arrow column as a list. Anything else is given back as it is. */
export function listOf(column: unknown): ArrayLike<unknown> {
  const type = (column as ArrowVector | undefined)?.type;
  return type?.typeId ? Array.from(column as ArrowVector, (value) => fromArrow(value, type)) : (column as unknown[]);
}

export function columnsOf(columns: Columns): [name: string, values: ArrayLike<unknown>][] {
  const table = columns as ArrowTable;
  return typeof table.getChildAt === "function"
    ? table.schema.fields.map(({ name }, i) => [name, listOf(table.getChildAt(i))])
    : Object.entries(columns).map(([name, column]) => [name, listOf(column)]);
}
