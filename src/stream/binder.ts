import { quote } from "../core/errors.js";
import { calendarReader } from "./calendar.js";
import { fold, memoized, missingTest, nameFinder, ownText } from "./cells.js";
import { surveyDates } from "./dates.js";
import { checkMagnitude, Example } from "./example.js";
import { adopt, holdsWords, NoSuchColumn } from "./infer.js";
import { inferColumn } from "./infer-column.js";
import { binaryReader, classReader } from "./labels.js";
import { NumberStyles } from "./number-styles.js";
import type { TableOptions } from "./options.js";
import { list, Problem, plural } from "./problems.js";
import type { Binding, Field, Sample } from "./records.js";
import { type Column, columnNames, MAX_COLUMNS, type Schema } from "./schema.js";

const IGNORED: Field = { feature: undefined, read() {} };
const BOOLEANS = new Map(Object.entries({ true: 1, yes: 1, 1: 1, false: 0, no: 0, 0: 0 }));

/** Matches an input's columns to a schema, and gives each the field that reads its cells. */
export class Binder implements Binding {
  readonly example: Example;
  readonly kept: readonly string[];
  private readonly columns: Map<string, Column>;
  /** The schema's name for each of the sample's, and for each late name that has been matched. */
  private readonly matched = new Map<string, string>();
  private readonly spellings: Map<string, string>;
  private readonly fields = new Map<string, Field>();
  private readonly isMissing: (cell: string) => boolean;
  private readonly numbers: NumberStyles;

  constructor(
    readonly schema: Schema,
    sample: Sample,
    closed: boolean,
    semicolons: boolean,
    private readonly options: TableOptions,
    private readonly notes: Set<string>,
  ) {
    this.example = new Example(options.keep?.length ?? 0);
    this.isMissing = missingTest([...(schema.missing ?? []), ...(options.missing ?? [])]);
    this.columns = new Map(schema.columns.map((column) => [column.name, column]));
    this.spellings = new Map(columnNames(schema).map((name) => [fold(name), name]));
    const find = nameFinder([...sample.keys()]);
    this.kept = (options.keep ?? []).map((name) => {
      if (find(name) === undefined && (closed || sample.size > 0)) throw new NoSuchColumn("--keep", name, sample);
      return find(name) ?? name;
    });
    const cells: Sample = new Map();
    const exact = new Set(columnNames(schema));
    for (const name of exact) {
      const spelling = find(name);
      if (spelling === undefined || (spelling !== name && (exact.has(spelling) || this.matched.has(spelling))))
        continue;
      this.matched.set(spelling, name);
      cells.set(name, sample.get(spelling)?.filter((cell) => !this.isMissing(cell)) ?? []);
    }
    if (!schema.sparse) this.checkPresence(sample, cells, closed);
    this.numbers = new NumberStyles(schema, cells, semicolons, options, notes);
    for (const [name, values] of cells) this.fields.set(name, this.build(name, values));
  }

  field(name: string): Field {
    const known = this.matched.get(name);
    return (known !== undefined && this.fields.get(known)) || IGNORED;
  }

  lateField(name: string, siblings: ReadonlyMap<string, unknown>): Field {
    let known = this.matched.get(name) ?? (this.columns.has(name) ? name : this.spellings.get(fold(name)));
    if (known === undefined || (known !== name && siblings.has(known))) {
      if (this.columns.size >= MAX_COLUMNS) {
        throw new Problem(`this field is past the limit of ${plural(MAX_COLUMNS, "field")}. Use fewer names`, name);
      }
      const column: Column = { name: ownText(name), type: "unknown" };
      known = name;
      this.schema.columns.push(column);
      this.columns.set(name, column);
      this.spellings.set(fold(name), name);
    }
    const field = this.fields.get(known) ?? this.build(known, []);
    this.fields.set(known, field);
    return field;
  }

  /** Completes the example once its record has been read. */
  finish(): void {
    const { example, schema } = this;
    if (schema.by !== undefined && example.key === undefined)
      throw new Problem("the key is blank. Fill it in", schema.by);
    if (Number.isNaN(example.weight)) {
      if (example.label !== undefined) throw new Problem("the weight is missing. Fill it in", schema.weight);
      example.weight = 1;
    }
    example.finish();
  }

  private checkPresence(sample: Sample, present: Sample, closed: boolean): void {
    const { columns, by, weight } = this.schema;
    const features = columns.filter(({ type }) => type !== "ignored" && type !== "unknown").map(({ name }) => name);
    const needed = by === undefined ? features : [by, ...features];
    const absent = needed.filter((name) => !present.has(name));
    if (absent.length > 0 && (closed || (absent.length === needed.length && sample.size > 0))) {
      throw new Problem(`the model needs ${list(absent)}, but the columns are ${list([...sample.keys()], 200)}.`);
    }
    if (this.options.schema === undefined || sample.size === 0) return;
    if (absent.length > 0) this.notes.add(`The first rows lack ${list(absent)}, which count as missing.`);
    if (weight !== undefined && !present.has(weight)) this.notes.add(`With no ${quote(weight)}, each row weighs 1.`);
    const extra = [...sample.keys()].filter((name) => !this.matched.has(name) && !this.kept.includes(name));
    if (closed && extra.length > 0) this.notes.add(`Left out ${list(extra)}, which the model does not know.`);
  }

  private build(name: string, cells: readonly string[]): Field {
    const { example, schema, isMissing } = this;
    if (name === schema.target) return this.targetField(name, cells);
    if (name === schema.weight) return this.weightField(name, cells);
    const text = memoized(ownText);
    if (name === schema.by) {
      return field((cell) => {
        if (cell === "") return;
        example.key = text(cell);
        example.add(name, Number.NaN, example.key);
      });
    }
    const column = this.columns.get(name) as Column;
    switch (column.type) {
      case "ignored":
        return IGNORED;
      case "unknown":
        return this.unknownField(column);
      case "category":
        return field((cell) => example.add(name, Number.NaN, isMissing(cell) ? undefined : text(cell)));
      case "text":
        return field((cell) => example.add(name, Number.NaN, isMissing(cell) ? undefined : ownText(cell)));
      case "boolean":
        return field((cell) => example.add(name, isMissing(cell) ? Number.NaN : readBoolean(name, cell)));
      case "date":
        return this.dateField(column, cells);
      case "number": {
        const { read, plain } = this.numbers.reader(name, cells, column);
        const add = (cell: string): void => example.add(name, isMissing(cell) ? Number.NaN : read(cell));
        return { feature: plain ? name : undefined, read: add };
      }
    }
  }

  private targetField(name: string, cells: readonly string[]): Field {
    const { example, schema, isMissing } = this;
    if (this.options.schema && this.options.drop?.some((dropped) => fold(dropped) === fold(name))) return IGNORED;
    const read =
      schema.task === "regression"
        ? this.numbers.reader(name, cells).read
        : (schema.task === "binary" ? binaryReader : classReader)(name, schema);
    return field((cell) => {
      const label = isMissing(cell) ? undefined : read(cell);
      if (typeof label === "number") checkMagnitude(label, name);
      example.label = label;
    });
  }

  private weightField(name: string, cells: readonly string[]): Field {
    const { read } = this.numbers.reader(name, cells);
    return field((cell) => {
      const weight = this.isMissing(cell) ? Number.NaN : read(cell);
      if (weight < 0) throw new Problem(`the weight ${quote(cell)} is negative. Fix the cell`, name);
      checkMagnitude(weight, name);
      this.example.weight = weight;
    });
  }

  private dateField(column: Column, cells: readonly string[]): Field {
    const { orders } = surveyDates(cells);
    const order = this.options.dateOrder ?? (orders.length === 1 ? orders[0] : column.dateOrder);
    if (orders.length > 1 && this.options.dateOrder === undefined) {
      if (order === undefined) {
        throw new Problem(`${quote(cells[0])} does not show which part is the day. Set --date-order.`, column.name);
      }
      this.notes.add(`Column ${quote(column.name)} is read in the order ${order}, as when the model was learned.`);
    }
    const add = calendarReader(this.example, column.name, order, this.schema.numbersOnly === true);
    return field((cell) => {
      if (!this.isMissing(cell)) add(cell);
    });
  }

  /** A column that has been empty takes its type from its first value. */
  private unknownField(column: Column): Field {
    let typed: Field | undefined;
    return field((cell) => {
      if (typed === undefined && !this.isMissing(cell)) {
        const inferred = inferColumn(column.name, [cell], { ...this.options, numbersOnly: this.schema.numbersOnly });
        if (this.schema.numbersOnly && holdsWords(inferred)) {
          throw new Problem(`${quote(cell)} is not a number. Fix the cell, --drop the column`, column.name);
        }
        Object.assign(column, adopt(inferred, this.notes));
        try {
          typed = this.build(column.name, [cell]);
        } catch (error) {
          column.type = "unknown";
          throw error;
        }
        this.notes.add(
          `Column ${quote(column.name)} has the type ${column.type}, from its first value, ${quote(cell)}.`,
        );
      }
      typed?.read(cell);
    });
  }
}

function field(read: (cell: string) => void): Field {
  return { feature: undefined, read };
}

function readBoolean(column: string, cell: string): number {
  const value = BOOLEANS.get(cell.toLowerCase());
  if (value !== undefined) return value;
  throw new Problem(`${quote(cell)} is not true or false. Fix the cell, name the column in --categorical`, column);
}
