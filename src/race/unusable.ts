import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Transformer } from "../core/transformer.js";
import type { Table } from "../io/table.js";

/**
 * The columns of free text and of IDs. To a one-hot encoder nearly every cell of theirs is a new category, which
 * teaches a linear learner nothing and slows the whole race until the encoder is full.
 */
export function unusableColumns({ schema, codedNotes }: Table): string[] {
  const ids = new Set(codedNotes.filter(({ code }) => code === "id-column").map(({ field }) => field));
  return schema.columns
    .filter(({ name, type }) => type === "text" || (type === "category" && ids.has(name)))
    .map(({ name }) => name);
}

/** Makes some features missing. Its snapshot serves `freeze`, and `load` does not know it. */
export class Withhold extends Transformer {
  static readonly kind = "Withhold";

  constructor(private readonly names: readonly string[]) {
    super();
  }

  transformRow(row: Row): void {
    for (const name of this.names) {
      const position = row.layout.find(name);
      if (position >= 0) row.setAt(position, undefined);
    }
  }

  override snapshot(): Snapshot {
    return { kind: Withhold.kind, state: { names: [...this.names] } };
  }

  static restore(state: State): Withhold {
    return new Withhold(state.names("names"));
  }
}
