import { refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import type { Row } from "../core/row.js";
import type { RowCheck } from "../core/shortcuts.js";
import { Transformer } from "../core/transformer.js";

export function checkStages(stages: readonly unknown[]): readonly Transformer[] {
  for (const [i, stage] of stages.entries()) {
    if (!(stage instanceof Transformer)) refuse(`Step ${i + 1} of the pipeline`, stage, "a transformer");
    if (stages.indexOf(stage) < i) {
      throw new InputError(`Step ${i + 1} stands twice in the pipeline. Make another.`, { code: "shared-part" });
    }
  }
  return stages as readonly Transformer[];
}

export function transformAll(stages: readonly Transformer[], row: Row): Row {
  for (let i = 0; i < stages.length; i++) stages[i].transformRow(row);
  return row;
}

export function prepareAll(stages: readonly Transformer[], row: Row): Row {
  for (let i = 0; i < stages.length; i++) stages[i].prepareRow(row);
  return row;
}

export function commitAll(stages: readonly Transformer[]): void {
  for (let i = 0; i < stages.length; i++) stages[i].commit();
}

/** What the stages make of a row depends on the rows before it, so the model behind them can check only labels. */
export function checkBehind(stages: readonly Transformer[], check: RowCheck | undefined): RowCheck | undefined {
  if (stages.length === 0) return check;
  const { needsNumbers } = stages[0];
  return (row, y) => {
    if (needsNumbers) row?.requireNumbers();
    check?.(undefined, y);
  };
}
