/** A second look at an input, for what its first rows do not show. */
import { InputError } from "../core/errors.js";
import type { TableOptions } from "./options.js";
import type { Schema } from "./schema.js";
import type { Table } from "./table.js";

/** Opens an input once more, by a schema. */
export type Reopen = (schema: Schema) => Promise<Table>;

/** The options that read an input by `schema`, and pass over its bad rows. */
export function byThisSchema(options: TableOptions, schema: Schema): TableOptions {
  const { task, positive, keep, drop, text, ...dialect } = options;
  return { ...dialect, schema, onError: "skip" };
}

/** A second look reports no fault of the input: the run meets the same one, and says where. */
export function orNothing(error: unknown): undefined {
  if (error instanceof InputError) return undefined;
  throw error;
}
