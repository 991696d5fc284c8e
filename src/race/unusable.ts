import type { Row } from "../core/row.js";
import { Transformer } from "../core/transformer.js";
import type { Table } from "../io/table.js";

/**
 * The columns of free text and of IDs. To a one-hot encoder nearly every cell of theirs is a new category, which
 * teaches a linear learner nothing and slows the whole race until the encoder is full.
 */
export function unusableColumns({ schema, codedNotes }: Table): string[] {
  const isId = (name: string): boolean => codedNotes.some(({ code, field }) => code === "id-column" && field === name);
  return schema.columns
    .filter(({ name, type }) => type === "text" || (type === "category" && isId(name)))
    .map(({ name }) => name);
}

/** Makes some features missing. */
export class Withhold extends Transformer {
  constructor(private readonly names: readonly string[]) {
    super();
  }

  transformRow(row: Row): void {
    for (const name of this.names) {
      const position = row.layout.find(name);
      if (position >= 0) row.setAt(position, undefined);
    }
  }
}
