import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { absentColumn, BadRow, list } from "../problems.js";
import { type Column, columnNames, MAX_COLUMNS, type Schema } from "../schema.js";
import type { Context } from "./context.js";
import { Draft } from "./draft.js";
import type { Field } from "./field.js";
import { fieldFor } from "./fields.js";
import { Missing } from "./missing.js";
import { NumberStyles } from "./number-styles.js";
import { fold, nameFinder, parentsOf } from "./spelling.js";
import type { Sample, Survey } from "./survey.js";

const TYPE_OPTIONS = [
  ["drop", "ignored"],
  ["categorical", "category"],
  ["numeric", "number"],
  ["text", "text"],
] as const;

export function tooManyFields(field: string): BadRow {
  const fault = `this field is past the limit of ${plural(MAX_COLUMNS, "field")}`;
  return new BadRow("too-many-fields", fault, ["Use fewer names"], field);
}

/** Matches an input's columns to a schema, and gives each the field that reads its cells. */
export class Binder implements Context {
  readonly draft: Draft;
  readonly missing: Missing;
  readonly numbers: NumberStyles;
  readonly missingLabels: Map<string, number> = new Map();
  /** The input's names of the columns to keep. */
  readonly kept: readonly string[];
  private readonly columns: Map<string, Column>;
  /** Where each column stands in the schema. */
  private readonly indexes: Map<Column, number>;
  /** The schema's name for each of the sample's. */
  private readonly matched = new Map<string, string>();
  /** The schema's names by their folded form. */
  private readonly spellings: Map<string, string>;
  private readonly fields = new Map<string, Field | undefined>();

  constructor(
    readonly schema: Schema,
    survey: Survey,
    readonly options: TableOptions,
    readonly notes: Notes,
  ) {
    const { sample, closed } = survey;
    const names = new Set(columnNames(schema));
    const find = nameFinder([...sample.keys()]);
    this.missing = new Missing({ ...options, schema });
    this.draft = new Draft(options.keep?.length ?? 0);
    this.columns = new Map(schema.columns.map((column) => [column.name, column]));
    this.indexes = new Map(schema.columns.map((column, index) => [column, index]));
    this.spellings = new Map([...names].map((name) => [fold(name), name]));
    this.kept = (options.keep ?? []).map((name) => {
      const spelling = find(name);
      if (spelling !== undefined || (!closed && options.live)) return spelling ?? name;
      throw absentColumn(phrase`${setting("keep")} ${quote(name)} is not a column`, sample.keys());
    });
    const present: Sample = new Map();
    for (const name of names) {
      const spelling = find(name);
      if (spelling === undefined || this.matched.has(spelling) || (spelling !== name && names.has(spelling))) continue;
      this.matched.set(spelling, name);
      present.set(name, this.missing.values(sample.get(spelling)));
    }
    if (options.schema !== undefined && !schema.sparse && sample.size > 0) this.compare(survey, present);
    if (options.schema !== undefined) this.remarkOnOptions();
    this.numbers = new NumberStyles(schema, present, survey.delimiter === ";", options, notes);
    for (const [name, cells] of present) this.fields.set(name, fieldFor(this, name, this.columns.get(name), cells));
  }

  /** The field of a column in the sample, unless it is left out. */
  field(name: string): Field | undefined {
    const known = this.matched.get(name);
    return known === undefined ? undefined : this.fields.get(known);
  }

  /** The schema's name for a record's, if it has one. `siblings` are the other names in the record. */
  resolve(name: string, siblings: ReadonlyMap<string, unknown>): string | undefined {
    const { target, weight, by } = this.schema;
    const isExact = this.columns.has(name) || name === target || name === weight || name === by;
    const known = this.matched.get(name) ?? (isExact ? name : this.spellings.get(fold(name)));
    return known !== undefined && known !== name && siblings.has(known) ? undefined : known;
  }

  /** The field of a name that may be new. */
  lateField(name: string, siblings: ReadonlyMap<string, unknown>): Field | undefined {
    const known = this.resolve(name, siblings) ?? this.addColumn(name);
    if (!this.fields.has(known)) this.fields.set(known, this.fieldOf(known, []));
    return this.fields.get(known);
  }

  /** A new field for one of the schema's names, as if `cells` were all that its column held. */
  fieldOf(name: string, cells: readonly string[]): Field | undefined {
    return fieldFor(this, name, this.columns.get(name), cells);
  }

  lists(column: Column): boolean {
    return this.indexes.has(column);
  }

  publish(column: Column): void {
    const index = this.indexes.get(column) ?? this.schema.columns.push(column) - 1;
    this.indexes.set(column, index);
    this.draft.report({ kind: "column", index, column: { ...column } });
  }

  /** Checks what a record must have, once its cells have been read, and takes it. */
  finish(): void {
    const { draft } = this;
    const { by, weight } = this.schema;
    if (by !== undefined && !draft.hasKey) throw new BadRow("missing-key", "the key is missing", ["Fill it in"], by);
    if (Number.isNaN(draft.weight)) {
      const needed = weight !== undefined && !Number.isNaN(draft.label) && this.fields.has(weight);
      if (needed) throw new BadRow("missing-weight", "the weight is missing", ["Fill it in"], weight);
      draft.weight = 1;
    }
    draft.commit();
  }

  /** The schema gains the column only with a good record. */
  private addColumn(name: string): string {
    if (this.columns.size >= MAX_COLUMNS) throw tooManyFields(name);
    const dropped = parentsOf(fold(name)).some((path) => {
      const parent = this.spellings.get(path);
      return parent !== undefined && this.columns.get(parent)?.type === "ignored";
    });
    this.columns.set(name, { name, type: dropped ? "ignored" : "unknown" });
    this.spellings.set(fold(name), name);
    return name;
  }

  /** Says which type options a saved schema overrules. Those that agree with it are the first run's, given again. */
  private remarkOnOptions(): void {
    for (const [option, wanted] of TYPE_OPTIONS) {
      for (const given of this.options[option] ?? []) {
        const column = this.columns.get(given) ?? this.columns.get(this.spellings.get(fold(given)) ?? given);
        if (column === undefined || column.type === wanted) continue;
        const message = phrase`${setting(option)} does not change the type of ${quote(given)}: a saved model keeps its columns.`;
        this.notes.add("overruled", message, column.name);
      }
    }
  }

  /** Refuses an input that lacks a saved schema's features. Without a header, any record may lack some. */
  private compare({ sample, closed }: Survey, present: Sample): void {
    const { notes } = this;
    const { columns, by, weight } = this.schema;
    const features = columns
      .filter(({ type, optional }) => !optional && type !== "ignored" && type !== "unknown")
      .map(({ name }) => name);
    const needed = by === undefined ? features : [by, ...features];
    const absent = needed.filter((name) => !present.has(name));
    if (absent.length > 0 && (closed || present.size === 0)) {
      throw absentColumn(`the model needs ${list(absent)}`, sample.keys());
    }
    if (absent.length > 0) notes.add("absent-fields", `The first rows lack ${list(absent)}, which count as missing.`);
    if (weight !== undefined && !present.has(weight)) {
      notes.add("absent-weight", `With no ${quote(weight)}, each row weighs 1.`, weight);
    }
    const extra = [...sample.keys()].filter((name) => !this.matched.has(name) && !this.kept.includes(name));
    if (closed && extra.length > 0)
      notes.add("extra-columns", `Left out ${list(extra)}, which the model does not know.`);
  }
}
