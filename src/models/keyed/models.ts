import { checkNumber, type Range, refuse, SIZE } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { Model, refuseFrozen } from "../../core/model.js";
import { phrase, setting } from "../../core/phrase.js";
import { Transformer } from "../../core/transformer.js";
import { withThousands } from "../../core/words.js";

/** A Map holds at most 2²⁴ entries. */
export const CAPACITY: Range = {
  holds: (value) => SIZE.holds(value) && value <= 10_000_000,
  words: "a whole number from 1 to 10,000,000",
};

/** Refuses a new key when there are already as many as the limit. */
export function checkRoom(key: string, count: number, maxKeys: number): void {
  if (count < maxKeys) return;
  throw new InputError(
    phrase`The key ${quote(key)} is past the limit of ${withThousands(maxKeys)} keys. Raise ${setting("maxKeys")}, or choose a key with fewer values.`,
    { code: "too-many-keys" },
  );
}

/** A model for each key, made when the key first learns. */
export class ModelsByKey<Inner extends Model> {
  readonly byKey: Map<string, Inner> = new Map();
  /** A model that never learns. It answers for the keys that have none, so that predicting changes nothing. */
  readonly blank: Inner;
  maxKeys: number;
  private readonly create: () => Inner;

  /** `trusted` spares a second model, made only to check `create`. In a nested file each level would double the work. */
  constructor(create: () => Inner, maxKeys = 100_000, trusted = false) {
    if (typeof create !== "function") refuse("create", create, "a function that makes a model, such as () => new …");
    this.create = create;
    this.maxKeys = checkNumber(setting("maxKeys"), maxKeys, CAPACITY);
    this.blank = this.make();
    if (trusted) return;
    const first = stages(this.blank);
    if (stages(this.make()).some((stage) => first.includes(stage))) {
      throw new InputError(
        "create gave the same model or transformer twice, which every key would share. Make each part anew inside it.",
        { code: "shared-part" },
      );
    }
  }

  /** A limit below the number of keys there are leaves those, and takes no more. */
  setMaxKeys(maxKeys: number): void {
    this.maxKeys = Math.max(checkNumber(setting("maxKeys"), maxKeys, CAPACITY), this.byKey.size);
  }

  /** The model that predicts for a key. */
  reading(key: string): Inner {
    return this.byKey.get(key) ?? this.blank;
  }

  /** Lets `teach` change a key's model. A new key is kept only if that succeeds. */
  learning(key: string, teach: (model: Inner) => void): void {
    if (this.blank.isFrozen) refuseFrozen();
    const known = this.byKey.get(key);
    if (known === undefined) checkRoom(key, this.byKey.size, this.maxKeys);
    const model = known ?? this.make();
    teach(model);
    if (known === undefined) this.byKey.set(key, model);
  }

  /** The frozen form of each model, which its caller must not take for an `Inner`. */
  freeze(): ModelsByKey<Inner> {
    const blank = this.blank.freeze() as Inner;
    const frozen = new ModelsByKey(() => blank, this.maxKeys, true);
    for (const [key, model] of this.byKey) frozen.byKey.set(key, model.freeze() as Inner);
    return frozen;
  }

  private make(): Inner {
    const model = this.create();
    return model instanceof Model ? model : refuse("The result of create", model, "a classifier or a regressor");
  }
}

/** The models and transformers that something is made of, itself included, as far as its snapshot shows them. */
function stages(data: unknown): unknown[] {
  if (Array.isArray(data)) return data.flatMap(stages);
  if (!(data instanceof Model || data instanceof Transformer)) return [];
  const saves = data.snapshot !== Model.prototype.snapshot && data.snapshot !== Transformer.prototype.snapshot;
  return saves ? [data, ...stages(Object.values(data.snapshot().state))] : [data];
}
