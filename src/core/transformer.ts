import { type RawRow, type Row, withRow } from "./row.js";
import { cannotSave, type Saveable, type Snapshot } from "./state.js";

/**
 * A stage that rewrites rows. It learns in two moves, so that a row which a later stage refuses leaves no trace:
 * `prepareRow` may throw and changes nothing, `commit` changes the stage and cannot throw.
 * A stage that learns nothing needs only `transformRow`.
 */
export abstract class Transformer implements Saveable {
  learnOne(x: RawRow): void {
    withRow(x, (row) => this.prepareRow(row));
    this.commit();
  }

  /** The rewritten row, without its missing values. Changes nothing. */
  transformOne(x: RawRow): Record<string, number | string> {
    return withRow(x, (row) => {
      this.transformRow(row);
      return Object.fromEntries(row.entries());
    });
  }

  abstract transformRow(row: Row): void;

  /** Rewrites the row as if it had been learned, and sets aside what `commit` needs. */
  prepareRow(row: Row): void {
    this.transformRow(row);
  }

  /** Learns the row that was last prepared. */
  commit(): void {}

  /** @internal Whether it refuses every row that holds a text. */
  get needsNumbers(): boolean {
    return false;
  }

  snapshot(): Snapshot {
    return cannotSave("transformer");
  }
}
