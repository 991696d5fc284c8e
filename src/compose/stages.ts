import { refuse } from "../core/check.js";
import type { Distribution } from "../core/distribution.js";
import { Engine, type Influence, type RowCheck, refuseFrozen } from "../core/engine.js";
import { InputError } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { checkerOf, type Model } from "../core/model.js";
import type { Row } from "../core/row.js";
import type { Scores } from "../core/scores.js";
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

/** Transformers, then a model. They take in a row only once the model has, so a refused row changes nothing. */
class Stages extends Engine {
  constructor(
    private readonly stages: readonly Transformer[],
    private readonly model: Model,
    isFrozen: boolean,
  ) {
    super();
    this.isFrozen = isFrozen;
    this.flatten = model.flatten;
  }

  score(row: Row, scores: Scores): void {
    this.model.engine.score(transformAll(this.stages, row), scores);
  }

  override learn(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    if (this.isFrozen) refuseFrozen();
    this.model.engine.learn(prepareAll(this.stages, row), y, weight, memo);
    commitAll(this.stages);
  }

  override distribution(row: Row): Distribution | undefined {
    return this.model.engine.distribution?.(transformAll(this.stages, row));
  }

  override memo(row: Row): Float64Array | undefined {
    return this.model.engine.memo?.(transformAll(this.stages, row));
  }

  /** What the stages make of a row depends on the rows before it, so the model behind them can check only labels. */
  override check(): RowCheck | undefined {
    const [check, [first]] = [checkerOf(this.model), this.stages];
    if (first === undefined) return check;
    return (row, y) => {
      if (first.needsNumbers) row?.requireNumbers();
      check?.(undefined, y);
    };
  }

  override strongest(count: number): Influence[] {
    return this.model.strongest(count);
  }
}

/** A pipeline's engine. */
export function staged(stages: readonly Transformer[], model: Model, isFrozen: boolean): Engine {
  const general = new Stages(stages, model, isFrozen);
  return (isFrozen ? undefined : model.engine.behind?.(stages, general)) ?? general;
}
