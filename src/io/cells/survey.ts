/** The first records of an input, by column. */
export type Sample = Map<string, string[]>;

/** A column's type, where the file states it. A string may still be a date, a category or free text. An index names the rows. */
export interface Declared {
  readonly type: "number" | "boolean" | "date" | "category" | "string" | "index";
  /** Every category, if the file lists them. */
  readonly values?: readonly string[];
  /** The file says that these numbers are amounts, and no classes. */
  readonly amounts?: boolean;
}

/** What the start of an input has shown. */
export interface Survey {
  readonly sample: Sample;
  /** Whether no other column can follow. */
  readonly closed: boolean;
  readonly delimiter?: string | undefined;
  readonly declared?: ReadonlyMap<string, Declared> | undefined;
}
