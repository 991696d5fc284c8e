import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import type { Column, Schema } from "../schema.js";
import type { Draft } from "./draft.js";
import type { Missing } from "./missing.js";
import type { NumberStyles } from "./number-styles.js";

/** What every field of one table shares. */
export interface Context {
  readonly schema: Schema;
  readonly draft: Draft;
  readonly missing: Missing;
  readonly numbers: NumberStyles;
  readonly options: TableOptions;
  readonly notes: Notes;
  /** How often the target has held each of the usual words for a missing value. */
  readonly missingLabels: Map<string, number>;
  /** Whether the schema lists the column. */
  lists(column: Column): boolean;
  /** Puts a new or changed column in the schema. */
  publish(column: Column): void;
}
