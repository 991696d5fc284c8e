import { refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import type { Row } from "../core/row.js";
import { newBlock } from "./block.js";
import { Binder } from "./cells/binder.js";
import { INDEX, sparseValue, sparseWriter } from "./formats/libsvm.js";
import { type Fields, Flattener, readValue } from "./formats/objects.js";
import { Notes } from "./notes.js";
import { BadRow, locate } from "./problems.js";
import type { Schema } from "./schema.js";
import type { TableLabel } from "./table.js";
import { Unpacker } from "./unpacker.js";

export interface RecordExample {
  readonly row: Row;
  /** Undefined when the target is missing. */
  readonly label: TableLabel | undefined;
  readonly weight: number;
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

  constructor(readonly schema: Schema) {
    this.binder = new Binder(schema, { sample: new Map(), closed: false }, { schema }, new Notes());
    this.flattener = new Flattener({ schema });
    this.writeSparse = schema.sparse ? sparseWriter(this.binder) : undefined;
  }

  /** The features to predict from. The target and any field that the schema lacks are passed over. */
  features(record: object): Row {
    return this.read(record, false);
  }

  /** A record to learn. The schema gains what it shows: a new field, the type of an empty column, a second class. */
  example(record: object): RecordExample {
    const row = this.read(record, true);
    return { row, label: this.unpacker.label(0, this.schema.task), weight: this.block.weights[0] };
  }

  private read(record: object, learning: boolean): Row {
    if (typeof record !== "object" || record === null || ("then" in record && typeof record.then === "function")) {
      refuse("A record", record, "an object with a field for each column");
    }
    const { binder, block, unpacker } = this;
    const { draft } = binder;
    draft.open(block);
    draft.clear();
    try {
      this.readFields(this.flattener.flatten(record), learning);
      if (!learning) draft.lessons.length = 0;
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
    return unpacker.row;
  }

  private readFields(fields: Fields, learning: boolean): void {
    const { binder, schema, writeSparse } = this;
    const sparse = writeSparse && new Map<string, number>();
    for (const [name, value] of fields) {
      if (sparse && INDEX.test(name)) {
        const index = String(Number(name));
        sparse.set(index, sparseValue(index, String(value) || "?", binder.missing));
        continue;
      }
      const known = binder.resolve(name, fields);
      if (
        learning
          ? sparse && known === undefined
          : known === undefined || known === schema.target || known === schema.weight
      )
        continue;
      const field = binder.lateField(name, fields);
      try {
        if (field !== undefined) readValue(field, value);
      } catch (error) {
        // A file's cells show its decimal mark, unit and order of dates, and a record has only this one to show them.
        const own = error instanceof BadRow && known !== undefined && binder.fieldOf(known, [String(value)]);
        if (!own) throw error;
        readValue(own, value);
      }
    }
    if (sparse) writeSparse?.(sparse);
  }
}
