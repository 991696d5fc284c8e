import type { Label } from "../../core/labels.js";
import type { Snapshot, State } from "../../core/state.js";
import { LearnedClassifier } from "../learned/classifier.js";
import { type RuleEngine, restoreClassifier } from "../learned/engine.js";

/** What `AdaptiveClassifier.freeze` gives: a logistic regression with fixed weights. */
export class FrozenAdaptiveClassifier<L extends Label = Label> extends LearnedClassifier<L, RuleEngine> {
  static readonly kind = "FrozenAdaptiveClassifier";

  /** With two classes, `weightsFor` true, 1 or yes, or else for the second of `classes`. */
  get weights(): Map<string, number> {
    return this.weightsFor(this.known.positive() as L);
  }

  get intercept(): number {
    return this.interceptFor(this.known.positive() as L);
  }

  /** What one unit of each feature adds to a class's log-odds. */
  weightsFor(label: L): Map<string, number> {
    return this.core.predictor.linear(...this.known.scoreOf(label)).weights();
  }

  interceptFor(label: L): number {
    return this.core.predictor.linear(...this.known.scoreOf(label)).intercept();
  }

  override freeze(): this {
    return this;
  }

  override snapshot(): Snapshot {
    return { kind: FrozenAdaptiveClassifier.kind, state: this.core.state() };
  }

  static restore(state: State): FrozenAdaptiveClassifier {
    return new FrozenAdaptiveClassifier(restoreClassifier(state));
  }
}
