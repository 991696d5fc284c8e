import type { Distribution } from "../../core/distribution.js";
import { Engine, type RowCheck } from "../../core/engine.js";
import type { Label } from "../../core/labels.js";
import { checkerOf, type Model } from "../../core/model.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { Class, Snapshot, State } from "../../core/state.js";
import { type Key, KeyField, keyText } from "./key.js";
import { CAPACITY, checkRoom, ModelsByKey } from "./models.js";

/** Sends each row, less its key, to that key's model. */
export class Router<Inner extends Model> extends Engine {
  readonly field: KeyField;

  constructor(
    by: string,
    readonly models: ModelsByKey<Inner>,
  ) {
    super();
    this.field = new KeyField(by);
    this.isFrozen = models.blank.isFrozen;
    this.flatten = models.blank.flatten;
  }

  get(key: Key): Inner | undefined {
    return this.models.byKey.get(keyText("A key", key));
  }

  score(row: Row, scores: Scores): void {
    this.route(row).score(row, scores);
  }

  override distribution(row: Row): Distribution | undefined {
    return this.route(row).distribution?.(row);
  }

  override memo(row: Row): Float64Array | undefined {
    return this.route(row).memo?.(row);
  }

  override learn(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    const key = this.field.take(row);
    const known = this.models.byKey.get(key);
    if (known) known.engine.learn(row, y, weight, memo);
    else this.models.learning(key, ({ engine }) => engine.learn(row, y, weight, memo));
  }

  override scoreAndLearn(row: Row, y: Label, weight: number, scores: Scores): void {
    const key = this.field.take(row);
    const known = this.models.byKey.get(key);
    if (known) known.engine.scoreAndLearn(row, y, weight, scores);
    else this.models.learning(key, ({ engine }) => engine.scoreAndLearn(row, y, weight, scores));
  }

  /** Each key's rows go to that key's check. */
  override check(): RowCheck {
    const { field, models } = this;
    const checks = new Map<string, RowCheck | undefined>();
    let size = models.byKey.size;
    return (row, y) => {
      if (row === undefined) return checkerOf(models.blank)?.(undefined, y);
      const key = field.take(row);
      if (!checks.has(key)) {
        if (!models.byKey.has(key)) checkRoom(key, size++, models.maxKeys);
        checks.set(key, checkerOf(models.reading(key)));
      }
      checks.get(key)?.(row, y);
    };
  }

  freeze(): Router<Inner> {
    return new Router(this.field.name, this.models.freeze());
  }

  snapshot(kind: string): Snapshot {
    const { blank, byKey, maxKeys } = this.models;
    return {
      kind,
      state: { by: this.field.name, maxKeys, blank, keys: [...byKey.keys()], models: [...byKey.values()] },
    };
  }

  static restore<Inner extends Model>(state: State, base: Class<Inner>): Router<Inner> {
    const models = new ModelsByKey(copier(state.part("blank"), base), state.number("maxKeys", CAPACITY), true);
    const keys = state.names("keys");
    state.expect("keys", keys.length <= models.maxKeys, "no longer than maxKeys");
    state.expect("models", state.list("models").length === keys.length, "as long as keys");
    for (const [i, model] of state.children("models", base).entries()) models.byKey.set(keys[i], model);
    return new Router(state.string("by"), models);
  }

  private route(row: Row): Engine {
    return this.models.reading(this.field.take(row)).engine;
  }
}

/** A file holds no code, so a loaded model's factory restores the saved blank. It keeps only that part alive. */
function copier<Inner>(blank: State, base: Class<Inner>): () => Inner {
  return () => blank.revive(base);
}
