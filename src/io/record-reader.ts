import { refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import type { Row } from "../core/row.js";
import { newBlock } from "./block.js";
import { Binder } from "./cells/binder.js";
import type { Field } from "./cells/field.js";
import { INDEX, sparseValue, sparseWriter } from "./formats/libsvm.js";
import { cellOf, type Fields, Flattener, readValue } from "./formats/objects.js";
import { Notes } from "./notes.js";
import { BadRow, locate } from "./problems.js";
import type { Schema } from "./schema.js";
import { Shortcut } from "./shortcut.js";
import type { TableLabel } from "./table.js";
import { Unpacker } from "./unpacker.js";

export interface RecordExample {
  readonly row: Row;
  /** Undefined when the target is missing. */
  readonly label: TableLabel | undefined;
  readonly weight: number;
}

/** Where the cells of a flat record go. It holds for every record with the same names in the same order. */
interface Route {
  readonly names: readonly string[];
  readonly columns: readonly (string | undefined)[];
  readonly fields: readonly (Field | undefined)[];
  /** The target's place among them, or -1. */
  readonly target: number;
  /** Null once it is known that there can be none. */
  shortcut?: Shortcut | null;
}

/**
 * Reads single records, such as a JSON or CSV parser gives, by a saved schema. They take the way of a file's rows,
 * and so give what a file of that one row would. The row that it returns is overwritten by the next call.
 */
export class RecordReader {
  private readonly binder: Binder;
  private readonly flattener: Flattener;
  private readonly block = newBlock(1, 16);
  private readonly unpacker = new Unpacker();
  private readonly writeSparse: ((values: Map<string, number>) => void) | undefined;
  /** Those of the last records that were predicted and learned. */
  private readonly routes: [predicted?: Route, learned?: Route] = [undefined, undefined];

  constructor(readonly schema: Schema) {
    this.binder = new Binder(schema, { sample: new Map(), closed: false }, { schema }, new Notes());
    this.flattener = new Flattener({ schema });
    this.writeSparse = schema.sparse ? sparseWriter(this.binder) : undefined;
  }

  /** The features to predict from. The target and any field that the schema lacks are passed over. */
  features(record: object): Row {
    return this.read(record, false);
  }

  /**
   * A record to learn, with `y` as its target if that is given. The schema gains what it shows: a new field, the type
   * of an empty column, a second class.
   */
  example(record: object, y?: Label): RecordExample {
    const row = this.read(record, true, y);
    return { row, label: this.unpacker.label(0, this.schema.task), weight: this.block.weights[0] };
  }

  private read(record: object, learning: boolean, y?: Label): Row {
    if (typeof record !== "object" || record === null || ("then" in record && typeof record.then === "function")) {
      refuse("A record", record, "an object with a field for each column");
    }
    const { binder, block, unpacker } = this;
    const { draft } = binder;
    const route = Object.getPrototypeOf(record) === Object.prototype ? this.routes[+learning] : undefined;
    if (route?.shortcut?.read(record, y, unpacker.row)) {
      block.labels[0] = route.shortcut.label;
      block.weights[0] = 1;
      return unpacker.row;
    }
    let isAlike = false;
    draft.open(block);
    draft.clear();
    try {
      isAlike = this.follow(route, record, y);
      if (!isAlike) {
        draft.clear();
        const whole = y === undefined ? record : withField(record, this.schema.target as string, y);
        this.readFields(this.flattener.flatten(whole), learning);
      }
      if (!learning && draft.lessons.length > 0) draft.lessons.length = 0;
      binder.finish();
      draft.close(0);
    } catch (error) {
      throw error instanceof InputError ? locate(error, {}) : error;
    } finally {
      // Even a bad record may have given a word its code.
      unpacker.load(block);
    }
    for (const { change } of block.changes) if (change.kind === "shape") unpacker.reshape(change.names, change.texts);
    unpacker.next();
    if (route !== undefined && isAlike) {
      const isPlain = this.schema.weight === undefined && this.schema.by === undefined;
      if (route.shortcut === undefined)
        route.shortcut = (isPlain && Shortcut.of(route.names, route.fields, unpacker.row)) || null;
      route.shortcut?.remember(record, y, unpacker.row, block.labels[0]);
    }
    return unpacker.row;
  }

  /** Reads a flat record that is like the last one, with no look-up of its names. If not, the draft is left half done. */
  private follow(route: Route | undefined, record: object, y: Label | undefined): boolean {
    if (route === undefined || typeof y === "object") return false;
    const { names, fields, columns, target } = route;
    if (y !== undefined && target < 0) return false;
    let at = 0;
    for (const name in record) {
      const value: unknown = at === target && y !== undefined ? y : record[name as keyof object];
      if (name !== names[at] || (typeof value === "object" && value !== null)) return false;
      const field = fields[at];
      if (typeof value === "number" && field?.takes(value)) field.put(value);
      else this.readCell(field, columns[at], cellOf(value));
      at++;
    }
    if (at === target && y !== undefined) this.readCell(fields[at], columns[at++], cellOf(y));
    return at === names.length;
  }

  private readFields(record: Fields, learning: boolean): void {
    const { binder, schema, writeSparse, routes } = this;
    const sparse = writeSparse && new Map<string, number>();
    const columns: (string | undefined)[] = [];
    const fields: (Field | undefined)[] = [];
    // Learning may add a column that predictions have passed over.
    if (learning) routes.fill(undefined);
    for (const [name, value] of record) {
      if (sparse && INDEX.test(name)) {
        const index = String(Number(name));
        sparse.set(index, sparseValue(index, String(value) || "?", binder.missing));
        continue;
      }
      const known = binder.resolve(name, record);
      const isSkipped = learning
        ? sparse && known === undefined
        : known === undefined || known === schema.target || known === schema.weight;
      columns.push(known);
      fields.push(isSkipped ? undefined : binder.lateField(name, record));
      this.readCell(fields.at(-1), known, value);
    }
    if (sparse) writeSparse?.(sparse);
    else if (!learning || !columns.includes(undefined)) {
      const names = [...record.keys()];
      routes[+learning] = { names, columns, fields, target: names.indexOf(schema.target as string) };
    }
  }

  private readCell(field: Field | undefined, column: string | undefined, value: string | number): void {
    try {
      if (field !== undefined) readValue(field, value);
    } catch (error) {
      // A file's cells show its decimal mark, unit and order of dates, and a record has only this one to show them.
      const own = error instanceof BadRow && column !== undefined && this.binder.fieldOf(column, [String(value)]);
      if (!own) throw error;
      readValue(own, value);
    }
  }
}

function withField(record: object, name: string, value: Label): object {
  if (record instanceof Map) return new Map(record).set(name, value);
  return Object.prototype.toString.call(record) === "[object Object]" ? { ...record, [name]: value } : record;
}
