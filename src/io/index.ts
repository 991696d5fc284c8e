export { openTable } from "./open.js";
export type { Format, Position, Source, TableOptions } from "./options.js";
export { type Column, type ColumnType, parseSchema, type Schema, type Task, textFields } from "./schema.js";
export type { Batch, Table, TableExample, TableLabel } from "./table.js";
