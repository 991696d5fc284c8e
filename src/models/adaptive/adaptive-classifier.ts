import { checkOptions } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import type { Snapshot, State } from "../../core/state.js";
import { ADAPTIVE_OPTIONS } from "../../features/options.js";
import { LearnedClassifier } from "../learned/classifier.js";
import { type AdaptiveClassifierOptions, LearnerEngine, savedClassifierOptions } from "../learned/live.js";
import { FrozenAdaptiveClassifier } from "./frozen-classifier.js";

/**
 * A classifier with nothing to tune, for raw rows and two or more classes. It blends three Bayesian logistic
 * regressions that expect different speeds of drift. `L` narrows the labels: `new AdaptiveClassifier<"spam" | "ham">()`.
 *
 * @example
 * ```ts
 * import { AdaptiveClassifier } from "online-newton";
 *
 * const model = new AdaptiveClassifier();
 * for (let i = 0; i < 20; i++) {
 *   model.learnOne({ grams: 150 + i, skin: "smooth" }, "apple");
 *   model.learnOne({ grams: 80 + i, skin: "furry" }, "kiwi");
 * }
 * console.log(model.predictOne({ grams: 85, skin: "furry" })); // kiwi
 * ```
 */
export class AdaptiveClassifier<L extends Label = Label> extends LearnedClassifier<L, LearnerEngine> {
  static readonly kind = "AdaptiveClassifier";

  constructor(options: AdaptiveClassifierOptions<L> = {}) {
    super(
      LearnerEngine.ofClasses(
        checkOptions("AdaptiveClassifier", options, ["classes", "maxClasses", ...ADAPTIVE_OPTIONS]),
      ),
    );
  }

  /** With two classes, `weightsFor` true, 1 or yes, or else for the second of `classes`. */
  get weights(): Map<string, number> {
    return this.weightsFor(this.known.positive() as L);
  }

  get intercept(): number {
    return this.interceptFor(this.known.positive() as L);
  }

  /** What one unit of each feature adds to a class's log-odds, on a usual row. */
  weightsFor(label: L): Map<string, number> {
    return this.core.predictor.linear(...this.known.scoreOf(label)).weights();
  }

  interceptFor(label: L): number {
    return this.core.predictor.linear(...this.known.scoreOf(label)).intercept();
  }

  override freeze(): FrozenAdaptiveClassifier<L>;
  /** @internal */
  override freeze(finished: boolean): FrozenAdaptiveClassifier<L>;
  override freeze(finished = true): FrozenAdaptiveClassifier<L> {
    if (this.engine !== this.core) return super.freeze() as FrozenAdaptiveClassifier<L>;
    return new FrozenAdaptiveClassifier(this.core.freeze(finished));
  }

  override snapshot(): Snapshot {
    return { kind: AdaptiveClassifier.kind, state: this.core.state() };
  }

  static restore(state: State): AdaptiveClassifier {
    const model = new AdaptiveClassifier(savedClassifierOptions(state));
    model.core.restore(state);
    return model;
  }
}
