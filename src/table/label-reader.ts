import { checkTarget, refuse } from "../core/check.js";
import { checkLabel, type Label } from "../core/labels.js";
import { RecordReader } from "../io/record-reader.js";
import type { Schema } from "../io/schema.js";

/** Reads a label that comes without its row, as the table's target column would. */
export class LabelReader {
  private reader: RecordReader | undefined = undefined;

  constructor(readonly schema: Schema) {}

  /**
   * The label as the model takes it. A binary target that has shown one class so far takes another label for its
   * second, which the schema gains only if `isLearned`.
   */
  read(y: Label, isLearned = false): Label {
    const { schema } = this;
    if (schema.task === "regression" && typeof y !== "string") checkTarget(y);
    else checkLabel(y);
    const reader = this.reader ?? new RecordReader({ ...schema, columns: [], by: undefined, weight: undefined });
    const isSettled = schema.task !== "binary" || (schema.positive !== undefined && schema.negative !== undefined);
    if (isSettled) this.reader = reader;
    const { label } = reader.example({ [schema.target as string]: y });
    if (label === undefined) return refuse("The label", y, "a value that does not count as missing");
    const { positive, negative } = reader.schema;
    if (isLearned && !isSettled) Object.assign(schema, { positive, negative });
    return label;
  }
}
