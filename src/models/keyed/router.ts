import type { Label } from "../../core/labels.js";
import { checkerOf, type Model, scoreAndLearn } from "../../core/model.js";
import type { Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { RowCheck } from "../../core/shortcuts.js";
import type { Class, Snapshot, State } from "../../core/state.js";
import { type Key, KeyField, keyText } from "./key.js";
import { CAPACITY, checkRoom, ModelsByKey } from "./models.js";

/** Sends each row, less its key, to that key's model. */
export class Router<Inner extends Model> {
  readonly field: KeyField;

  constructor(
    by: string,
    readonly models: ModelsByKey<Inner>,
  ) {
    this.field = new KeyField(by);
  }

  get(key: Key): Inner | undefined {
    return this.models.byKey.get(keyText("A key", key));
  }

  route(row: Row): Inner {
    return this.models.reading(this.field.take(row));
  }

  learn(row: Row, y: Label, weight: number, memo: Float64Array | undefined): void {
    const key = this.field.take(row);
    const known = this.models.byKey.get(key);
    if (known) known.learnRow(row, y, weight, memo);
    else this.models.learning(key, (model) => model.learnRow(row, y, weight, memo));
  }

  scoreAndLearn(row: Row, y: Label, weight: number, scores: Scores): void {
    const key = this.field.take(row);
    const known = this.models.byKey.get(key);
    if (known) scoreAndLearn(known, row, y, weight, scores);
    else this.models.learning(key, (model) => scoreAndLearn(model, row, y, weight, scores));
  }

  /** Each key's rows go to that key's check. */
  rowCheck(): RowCheck {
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
}

/** A file holds no code, so a loaded model's factory restores the saved blank. It keeps only that part alive. */
function copier<Inner>(blank: State, base: Class<Inner>): () => Inner {
  return () => blank.revive(base);
}
