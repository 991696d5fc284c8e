import { refuse } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { type Restorable, State } from "../core/state.js";
import { VERSION } from "./format.js";
import { openText, reading, wrongKind } from "./load.js";

interface FrozenClass<Frozen> extends Restorable {
  restore(state: State): Frozen;
  /** @internal */
  parts?(): Restorable[];
}

/**
 * Brings back a frozen model of one class, so that a bundle holds only that class, where `load` brings every one. Of
 * a frozen `TableModel` it gives the model inside.
 *
 * @example
 * ```ts
 * import { AdaptiveRegressor, CompactAdaptiveRegressor, loadFrozen, save } from "online-newton";
 *
 * const model = new AdaptiveRegressor();
 * for (let i = 0; i < 500; i++) model.learnOne({ size: i % 10 }, 2 * (i % 10));
 * const frozen = loadFrozen(save(model.freeze()), CompactAdaptiveRegressor);
 * console.log(Math.round(frozen.predictOne({ size: 4 }))); // 8
 * ```
 */
export function loadFrozen<Frozen>(text: string, as: FrozenClass<Frozen>): Frozen {
  if (typeof as?.restore !== "function") refuse("The second argument", as, "the class of a frozen model");
  const file = openText(text, undefined);
  if (file.version < VERSION) {
    const message = `The saved model has the older format version ${file.version}. Upgrade it once, by save(load(text)).`;
    throw new InputError(message, { code: "older-model" });
  }
  const [kind, snapshot] = reading(() => {
    const content = file.content(() => {});
    const outer = new State(content, "content", [as, ...(as.parts?.() ?? [])]);
    const isWrapped = outer.string("kind") === "TableModel" && as.kind !== "TableModel";
    const own = isWrapped ? outer.part("state").part("model") : outer;
    return [own.string("kind"), own] as const;
  });
  if (kind !== as.kind) throw wrongKind(kind);
  return reading(() => snapshot.revive());
}
