import type { Label } from "../../core/labels.js";
import type { Snapshot, State } from "../../core/state.js";
import { FrozenForests } from "../../trees/frozen-forests.js";
import { LearnedClassifier } from "../learned/classifier.js";
import { type RuleEngine, restoreClassifier } from "../learned/engine.js";

/** What `BoostedClassifier.freeze` gives: fixed trees over fixed weights. It holds none of your rows. */
export class FrozenBoostedClassifier<L extends Label = Label> extends LearnedClassifier<L, RuleEngine> {
  static readonly kind = "FrozenBoostedClassifier";

  override freeze(): this {
    return this;
  }

  override snapshot(): Snapshot {
    return { kind: FrozenBoostedClassifier.kind, state: this.core.state() };
  }

  static restore(state: State): FrozenBoostedClassifier {
    return new FrozenBoostedClassifier(
      restoreClassifier(state, (count) => FrozenForests.restore(state.part("trees"), count)),
    );
  }
}
