/** Engines that stand for a model. */
import type { Model } from "./base-model.js";
import type { Distribution } from "./distribution.js";
import { Engine, type Influence } from "./engine.js";
import type { Label } from "./labels.js";
import { type Row, withRow } from "./row.js";
import type { Scores } from "./scores.js";

/** The documented methods of a classifier or of a regressor. */
interface RowMethods extends Pick<Model, "learnRow" | "predictRow"> {
  predictProbaRow?(row: Row): ReadonlyMap<Label, number>;
  intervalRow?(row: Row, level: number): [low: number, high: number] | undefined;
  distributionRow?(row: Row): Distribution | undefined;
}

/** The engine of a user's class, which works through the documented methods. `core` is that of the class that it extends. */
export class Adapter extends Engine {
  constructor(
    private readonly model: RowMethods,
    private readonly core?: Engine,
  ) {
    super();
    this.isFrozen = core?.isFrozen ?? false;
    this.flatten = core?.flatten;
  }

  score(row: Row, scores: Scores): void {
    const { model } = this;
    if (model.predictProbaRow) {
      if (scores.wantsProbabilities) scores.setMap(model.predictProbaRow(row));
      else scores.setLabel(model.predictRow(row));
      return;
    }
    // Each method may rewrite the row that it is given.
    const interval =
      scores.level > 0 && withRow(new Map(row.entries()), (copy) => model.intervalRow?.(copy, scores.level));
    scores.setValue(model.predictRow(row) as number);
    if (interval) [scores.low, scores.high] = interval;
  }

  override learn(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    this.model.learnRow(row, y, weight, memo);
  }

  override distribution(row: Row): Distribution | undefined {
    return this.model.distributionRow?.(row);
  }

  override memo(row: Row): Float64Array | undefined {
    return this.core?.memo?.(row);
  }

  override strongest(count: number): Influence[] {
    return this.core?.strongest?.(count) ?? [];
  }
}

/** What the frozen forms of the library's models can tell beside their predictions. */
const READINGS = ["classes", "explainOne", "weights", "intercept", "weightsFor", "interceptFor"];

/** A model that is only asked. */
export class ReadOnly extends Engine {
  constructor(private readonly model: Model) {
    super();
    this.flatten = model.flatten;
  }

  /** Gives a shell whichever of those members the model has, so that the frozen form of a subclass is true to its type. */
  static lend(model: object, shell: object): void {
    for (const name of READINGS.filter((name) => name in model)) {
      const get = (): unknown => {
        const member: unknown = Reflect.get(model, name);
        return typeof member === "function" ? member.bind(model) : member;
      };
      Object.defineProperty(shell, name, { get });
    }
  }

  score(row: Row, scores: Scores): void {
    this.model.engine.score(row, scores);
  }

  override distribution(row: Row): Distribution | undefined {
    return this.model.engine.distribution?.(row);
  }

  override strongest(count: number): Influence[] {
    return this.model.strongest(count);
  }
}
