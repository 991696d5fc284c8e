import { checkOptions, refuse } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import { BuiltInClassifier, BuiltInRegressor, Classifier, type Model, Regressor } from "../../core/model.js";
import type { Snapshot, State } from "../../core/state.js";
import type { Key } from "./key.js";
import { ModelsByKey } from "./models.js";
import { Router } from "./router.js";

export interface KeyedOptions<Inner extends Model> {
  /** The field of each row that holds its key. The models do not see it. */
  readonly by: string;
  /** Makes a new model, with parts of its own, on every call. */
  readonly create: () => Inner;
  /** A row that would make one more model than this is refused. 100,000 by default. */
  readonly maxKeys?: number;
}

/**
 * A model for each key, made when the key first learns. The result is a classifier or a regressor, as they are.
 *
 * @example
 * ```ts
 * import { keyed, LinearRegression } from "online-newton";
 *
 * const model = keyed({ by: "shop", create: () => new LinearRegression() });
 * model.learnOne({ shop: "Oslo", price: 1 }, 30);
 * console.log(model.predictOne({ shop: "Bergen", price: 1 })); // 0
 * console.log([...model.keys()].join()); // Oslo
 * ```
 */
export function keyed<Inner extends Classifier>(options: KeyedOptions<Inner>): KeyedClassifier<Inner>;
export function keyed<Inner extends Regressor>(options: KeyedOptions<Inner>): KeyedRegressor<Inner>;
export function keyed(options: KeyedOptions<Model>): KeyedClassifier | KeyedRegressor;
export function keyed(options: KeyedOptions<Model>): Model {
  const { by, create, maxKeys } = checkOptions("keyed", options, ["by", "create", "maxKeys"]);
  if (typeof by !== "string") refuse("by", by, "the name of the field that holds the key");
  const router = new Router(by, new ModelsByKey(create, maxKeys));
  return router.models.blank instanceof Classifier
    ? new KeyedClassifier(router as Router<Classifier>)
    : new KeyedRegressor(router as Router<Regressor>);
}

type PredictionOf<Inner extends Model> = ReturnType<Inner["predictOne"]>;

/** What `keyed` makes of classifiers. */
export class KeyedClassifier<Inner extends Classifier = Classifier> extends BuiltInClassifier<
  PredictionOf<Inner>,
  Label
> {
  static readonly kind = "KeyedClassifier";
  /** @internal */
  readonly router: Router<Inner>;

  /** @internal */
  constructor(router: Router<Inner>) {
    super(router);
    this.router = router;
  }

  get by(): string {
    return this.router.field.name;
  }

  /** How many keys have a model. */
  get size(): number {
    return this.router.models.byKey.size;
  }

  /** The keys that have a model, in the order in which they first learned. */
  keys(): IterableIterator<string> {
    return this.router.models.byKey.keys();
  }

  get(key: Key): Inner | undefined {
    return this.router.get(key);
  }

  override freeze(): KeyedClassifier<Classifier<PredictionOf<Inner>>> & Classifier<PredictionOf<Inner>> {
    return (this.isFrozen ? this : new KeyedClassifier(this.router.freeze())) as never;
  }

  override snapshot(): Snapshot {
    return this.router.snapshot(KeyedClassifier.kind);
  }

  static restore(state: State): KeyedClassifier {
    return new KeyedClassifier(Router.restore<Classifier>(state, Classifier));
  }
}

/** What `keyed` makes of regressors. */
export class KeyedRegressor<Inner extends Regressor = Regressor> extends BuiltInRegressor {
  static readonly kind = "KeyedRegressor";
  /** @internal */
  readonly router: Router<Inner>;

  /** @internal */
  constructor(router: Router<Inner>) {
    super(router);
    this.router = router;
  }

  get by(): string {
    return this.router.field.name;
  }

  /** How many keys have a model. */
  get size(): number {
    return this.router.models.byKey.size;
  }

  /** The keys that have a model, in the order in which they first learned. */
  keys(): IterableIterator<string> {
    return this.router.models.byKey.keys();
  }

  get(key: Key): Inner | undefined {
    return this.router.get(key);
  }

  override freeze(): KeyedRegressor {
    return this.isFrozen ? this : new KeyedRegressor(this.router.freeze());
  }

  override snapshot(): Snapshot {
    return this.router.snapshot(KeyedRegressor.kind);
  }

  static restore(state: State): KeyedRegressor {
    return new KeyedRegressor(Router.restore<Regressor>(state, Regressor));
  }
}
