import { centralRange, type Distribution } from "../../core/distribution.js";
import { Engine, type Influence } from "../../core/engine.js";
import type { Label } from "../../core/labels.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { Snapshot, State } from "../../core/state.js";
import { BERNOULLI, CATEGORICAL, family, GAUSSIAN } from "../../family/families.js";
import { flattenRecord } from "../../features/records.js";
import { ErrorDistribution } from "../../learner/distribution.js";
import type { Predictor } from "../../learner/predictor.js";
import { type FrozenTrees, Rule, type RuleParts, restoreParts } from "../../learner/rule.js";
import { Classes } from "./classes.js";

/** For an interval, whose distribution nobody keeps. */
export const passing = /* @__PURE__ */ new ErrorDistribution();

export function answerWith(distribution: Distribution, scores: Scores): void {
  scores.setValue(distribution.mean);
  [scores.low, scores.high] = centralRange(distribution, scores.level);
}

/** The number of the family for these classes, or for a quantity if there are none. */
export function familyFor(known: Classes | undefined): number {
  return known === undefined ? GAUSSIAN : known.scores > 1 ? CATEGORICAL : BERNOULLI;
}

/** A predictor that answers in the user's labels, or in numbers if it has no `known` classes. */
export class RuleEngine<Own extends Predictor = Predictor> extends Engine {
  override flatten = flattenRecord;

  constructor(
    readonly predictor: Own,
    public known?: Classes,
  ) {
    super();
  }

  score(row: Row, scores: Scores): void {
    const { predictor, known } = this;
    if (known) known.answer(predictor.predict(row), scores);
    else if (scores.level > 0) answerWith(predictor.distribute(row, passing), scores);
    else scores.setValue(predictor.predict(row)[0]);
  }

  override distribution(row: Row): Distribution {
    return this.predictor.distribute(row, new ErrorDistribution());
  }

  override strongest(count: number): Influence[] {
    return this.known?.strongest(this.predictor, count) ?? this.predictor.strongest(count);
  }

  state(): Snapshot["state"] {
    return { classes: this.known?.labels, ...this.predictor.state() };
  }
}

export function classifierParts(state: State, treesOf?: (scores: number) => FrozenTrees): [RuleParts, Classes] {
  const known = Classes.just(state.list("classes") as Label[]);
  return [restoreParts(state, family(familyFor(known)), known.scores, treesOf?.(known.scores)), known];
}

export function regressorParts(state: State, trees?: FrozenTrees): RuleParts {
  return restoreParts(state, family(GAUSSIAN), 1, trees);
}

export function restoreClassifier(state: State, treesOf?: (scores: number) => FrozenTrees): RuleEngine {
  const [parts, known] = classifierParts(state, treesOf);
  return new RuleEngine(new Rule(parts), known);
}

export function restoreRegressor(state: State, trees?: FrozenTrees): RuleEngine {
  return new RuleEngine(new Rule(regressorParts(state, trees)));
}
