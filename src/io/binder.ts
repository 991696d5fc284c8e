import { quote } from "../core/errors.js";
import { plural } from "../core/words.js";
import { declaredMissing, fold, missingTest, nameFinder, parentsOf } from "./cells.js";
import { Example } from "./example.js";
import { type Context, fieldFor } from "./fields.js";
import { NumberStyles } from "./number-styles.js";
import { writtenNumber } from "./numbers.js";
import type { TableOptions } from "./options.js";
import { AbsentColumn, list, Problem } from "./problems.js";
import { type Binding, type Field, IGNORED, type Sample } from "./records.js";
import { type Column, columnNames, MAX_COLUMNS, type Schema } from "./schema.js";

const TYPE_FLAGS = [
  ["drop", "ignored"],
  ["categorical", "category"],
  ["numeric", "number"],
  ["text", "text"],
] as const;

/** What the start of an input has shown. */
export interface Survey {
  sample: Sample;
  /** Whether no other column can follow. */
  closed: boolean;
  delimiter: string | undefined;
}

/** Matches an input's columns to a schema, and gives each the field that reads its cells. */
export class Binder implements Binding {
  readonly example: Example;
  readonly kept: readonly string[];
  private readonly context: Context;
  private readonly columns: Map<string, Column>;
  /** The schema's name for each of the sample's. */
  private readonly matched = new Map<string, string>();
  /** The schema's names by their folded form. */
  private readonly spellings: Map<string, string>;
  private readonly fields = new Map<string, Field>();

  constructor(
    readonly schema: Schema,
    survey: Survey,
    options: TableOptions,
    notes: Set<string>,
  ) {
    const { sample, closed } = survey;
    const names = new Set(columnNames(schema));
    const find = nameFinder([...sample.keys()]);
    const missing = declaredMissing(options);
    const isMissing = missingTest(missing);
    const hasMissingCode = missing.some((word) => writtenNumber(word.trim()));
    this.example = new Example(options.keep?.length ?? 0);
    this.columns = new Map(schema.columns.map((column) => [column.name, column]));
    this.spellings = new Map([...names].map((name) => [fold(name), name]));
    this.kept = (options.keep ?? []).map((name) => {
      const spelling = find(name);
      if (spelling !== undefined || (!closed && options.live)) return spelling ?? name;
      throw new AbsentColumn(`--keep ${quote(name)} is not a column`, sample.keys());
    });
    const present: Sample = new Map();
    for (const name of names) {
      const spelling = find(name);
      if (spelling === undefined || this.matched.has(spelling) || (spelling !== name && names.has(spelling))) continue;
      this.matched.set(spelling, name);
      present.set(name, sample.get(spelling)?.filter((cell) => !isMissing(cell)) ?? []);
    }
    if (options.schema !== undefined && !schema.sparse && sample.size > 0) this.compare(survey, present, notes);
    if (options.schema !== undefined) this.remarkOnFlags(options, notes);
    const numbers = new NumberStyles(schema, present, survey.delimiter === ";", options, notes);
    this.context = { schema, example: this.example, isMissing, hasMissingCode, numbers, options, notes };
    for (const [name, cells] of present)
      this.fields.set(name, fieldFor(this.context, name, this.columns.get(name), cells));
  }

  field(name: string): Field {
    const known = this.matched.get(name);
    return known === undefined ? IGNORED : (this.fields.get(known) as Field);
  }

  lateField(name: string, siblings: ReadonlyMap<string, unknown>): Field {
    let known = this.matched.get(name) ?? (this.columns.has(name) ? name : this.spellings.get(fold(name)));
    if (known === undefined || (known !== name && siblings.has(known))) known = this.addColumn(name);
    const field = this.fields.get(known) ?? fieldFor(this.context, known, this.columns.get(known), []);
    this.fields.set(known, field);
    return field;
  }

  /** Completes the example once its record has been read. */
  finish(): void {
    const { example } = this;
    const { by, weight } = this.schema;
    if (by !== undefined && example.key === undefined) throw new Problem("the key is missing. Fill it in", by);
    if (Number.isNaN(example.weight)) {
      const needed = weight !== undefined && example.label !== undefined && this.fields.has(weight);
      if (needed) throw new Problem("the weight is missing. Fill it in", weight);
      example.weight = 1;
    }
    example.finish();
  }

  private addColumn(name: string): string {
    if (this.columns.size >= MAX_COLUMNS) {
      throw new Problem(`this field is past the limit of ${plural(MAX_COLUMNS, "field")}. Use fewer names`, name);
    }
    const dropped = parentsOf(fold(name)).some((path) => {
      const parent = this.spellings.get(path);
      return parent !== undefined && this.columns.get(parent)?.type === "ignored";
    });
    const column: Column = { name, type: dropped ? "ignored" : "unknown" };
    this.schema.columns.push(column);
    this.columns.set(name, column);
    this.spellings.set(fold(name), name);
    return name;
  }

  /** Says which type flags a saved schema overrules. Those that agree with it are the first run's, given again. */
  private remarkOnFlags(options: TableOptions, notes: Set<string>): void {
    for (const [flag, wanted] of TYPE_FLAGS) {
      for (const given of options[flag] ?? []) {
        const column = this.columns.get(given) ?? this.columns.get(this.spellings.get(fold(given)) ?? given);
        if (column === undefined || column.type === wanted) continue;
        notes.add(`--${flag} does not change the type of ${quote(given)}: a saved model keeps its columns.`);
      }
    }
  }

  /** Refuses an input that lacks a saved schema's features. Without a header, any record may lack some. */
  private compare({ sample, closed }: Survey, present: Sample, notes: Set<string>): void {
    const { columns, by, weight } = this.schema;
    const features = columns.filter(({ type }) => type !== "ignored" && type !== "unknown").map(({ name }) => name);
    const needed = by === undefined ? features : [by, ...features];
    const absent = needed.filter((name) => !present.has(name));
    if (absent.length > 0 && (closed || present.size === 0)) {
      throw new AbsentColumn(`the model needs ${list(absent)}`, sample.keys());
    }
    if (absent.length > 0) notes.add(`The first rows lack ${list(absent)}, which count as missing.`);
    if (weight !== undefined && !present.has(weight)) notes.add(`With no ${quote(weight)}, each row weighs 1.`);
    const extra = [...sample.keys()].filter((name) => !this.matched.has(name) && !this.kept.includes(name));
    if (closed && extra.length > 0) notes.add(`Left out ${list(extra)}, which the model does not know.`);
  }
}
