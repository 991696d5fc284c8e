import { checkOptions } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import type { Snapshot, State } from "../../core/state.js";

import { LearnedClassifier } from "../learned/classifier.js";
import { type AdaptiveClassifierOptions, LearnerEngine, savedClassifierOptions } from "../learned/live.js";
import { FrozenBoostedClassifier } from "./frozen-classifier.js";
import { BOOSTED_OPTIONS, type BoostedOptions, boosterOf } from "./options.js";

export interface BoostedClassifierOptions<L extends Label = Label>
  extends AdaptiveClassifierOptions<L>,
    BoostedOptions {}

/**
 * Boosted trees over an `AdaptiveClassifier`, for classes that no line divides. It has nothing to tune.
 * **It keeps up to `maxRows` of your rows, and so does its saved file.** What `freeze` gives keeps none.
 *
 * @example
 * ```ts
 * import { BoostedClassifier } from "online-newton";
 *
 * const model = new BoostedClassifier();
 * for (let i = 0; i < 500; i++) {
 *   const celsius = (7 * i) % 40;
 *   model.learnOne({ celsius }, celsius > 15 && celsius < 25 ? "walk" : "bus");
 * }
 * console.log(model.predictMany([{ celsius: 5 }, { celsius: 20 }, { celsius: 35 }]).join()); // bus,walk,bus
 * ```
 */
export class BoostedClassifier<L extends Label = Label> extends LearnedClassifier<L, LearnerEngine> {
  static readonly kind = "BoostedClassifier";

  constructor(options: BoostedClassifierOptions<L> = {}) {
    super(
      LearnerEngine.ofClasses(
        checkOptions("BoostedClassifier", options, ["classes", "maxClasses", ...BOOSTED_OPTIONS]),
        boosterOf(options),
      ),
    );
  }

  override freeze(): FrozenBoostedClassifier<L>;
  /** @internal */
  override freeze(finished: boolean): FrozenBoostedClassifier<L>;
  override freeze(finished = true): FrozenBoostedClassifier<L> {
    if (this.engine !== this.core) return super.freeze() as FrozenBoostedClassifier<L>;
    return new FrozenBoostedClassifier(this.core.freeze(finished));
  }

  override snapshot(): Snapshot {
    return { kind: BoostedClassifier.kind, state: this.core.state() };
  }

  static restore(state: State): BoostedClassifier {
    const model = new BoostedClassifier({
      ...savedClassifierOptions(state),
      maxRows: state.part("trees").number("maxRows"),
    });
    model.core.restore(state);
    return model;
  }
}
