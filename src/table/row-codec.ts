import { Layout } from "../core/layout.js";
import { Row } from "../core/row.js";
import type { Batch, TableLabel } from "../io/table.js";

/** All of a row but its numbers. Its names are left out if they are the first row's. */
type Rest = [
  line: number,
  weight: number,
  label: TableLabel | null,
  kept: string[],
  texts: [number, string][],
  names?: string[],
];

const COUNT_BYTES = 4;
const DOUBLE_BYTES = 8;

/** Turns a table's rows into bytes and back: a count, that many doubles, and the rest as JSON. */
export class RowCodec {
  readonly row: Row = new Row();
  label: TableLabel | undefined = undefined;
  weight = 1;
  line = 0;
  kept: readonly string[] = [];
  private usual: Layout | undefined = undefined;
  private readonly encoder = new TextEncoder();
  private readonly decoder = new TextDecoder();

  /** Writes the current row into the bytes that `room` gives. */
  encode({ row, label, weight, line, kept }: Batch, room: (length: number) => Uint8Array): void {
    const { names, values } = row;
    this.usual ??= row.layout;
    const texts =
      row.textCount === 0 ? [] : names.map((_, at) => [at, row.textAt(at)]).filter(([, text]) => text !== undefined);
    const isUsual = row.layout === this.usual;
    const rest = this.encoder.encode(JSON.stringify([line, weight, label, kept, texts, ...(isUsual ? [] : [names])]));
    const bytes = room(COUNT_BYTES + DOUBLE_BYTES * names.length + rest.length);
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    view.setUint32(0, names.length);
    for (let i = 0; i < names.length; i++) view.setFloat64(COUNT_BYTES + DOUBLE_BYTES * i, values[i]);
    bytes.set(rest, bytes.length - rest.length);
  }

  /** Makes those bytes the current row. */
  decode(bytes: Uint8Array): void {
    const { row } = this;
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    const count = view.getUint32(0);
    const rest = JSON.parse(this.decoder.decode(bytes.subarray(COUNT_BYTES + DOUBLE_BYTES * count))) as Rest;
    const [line, weight, label, kept, texts, names] = rest;
    row.reset(names === undefined ? (this.usual as Layout) : Layout.of(names));
    for (let i = 0; i < count; i++) row.values[i] = view.getFloat64(COUNT_BYTES + DOUBLE_BYTES * i);
    for (const [at, text] of texts) row.setAt(at, text);
    this.label = label ?? undefined;
    this.weight = weight;
    this.line = line;
    this.kept = kept;
  }
}
