import { checkOptions, refuse } from "../../core/check.js";
import type { Label } from "../../core/labels.js";
import { Classifier, type Model, Regressor, score } from "../../core/model.js";
import type { Flatten, RawRow, Row } from "../../core/row.js";
import type { Scores } from "../../core/scores.js";
import type { RowCheck } from "../../core/shortcuts.js";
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
export class KeyedClassifier<Inner extends Classifier = Classifier> extends Classifier<PredictionOf<Inner>> {
  static readonly kind = "KeyedClassifier";

  /** @internal */
  readonly router: Router<Inner>;

  /** @internal */
  constructor(router: Router<Inner>) {
    super();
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

  /** @internal */
  override get isFrozen(): boolean {
    return this.router.models.blank.isFrozen;
  }

  override freeze(): KeyedClassifier<Classifier<PredictionOf<Inner>>> & Classifier<PredictionOf<Inner>> {
    return (this.isFrozen ? this : new KeyedClassifier(this.router.freeze())) as never;
  }

  learnRow(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    this.router.learn(row, y, weight, memo);
  }

  override predictRow(row: Row): PredictionOf<Inner> {
    return this.router.route(row).predictRow(row) as PredictionOf<Inner>;
  }

  predictProbaRow(row: Row): Map<NonNullable<PredictionOf<Inner>>, number> {
    return this.router.route(row).predictProbaRow(row) as Map<NonNullable<PredictionOf<Inner>>, number>;
  }

  /** @internal */
  override get flatten(): Flatten | undefined {
    return this.router.models.blank.flatten;
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    score(this.router.route(row), row, scores);
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: Label, weight: number, scores: Scores): void {
    this.router.scoreAndLearn(row, y, weight, scores);
  }

  /** @internal */
  override rowCheck(): RowCheck {
    return this.router.rowCheck();
  }

  /** @internal The model that predicts for a key: its own, or a blank one. */
  reading(key: string): Inner {
    return this.router.models.reading(key);
  }

  /** @internal */
  setMaxKeys(maxKeys: number): void {
    this.router.models.setMaxKeys(maxKeys);
  }

  override memoRow(row: Row): Float64Array | undefined {
    return this.router.route(row).memoRow(row);
  }

  override snapshot(): Snapshot {
    return this.router.snapshot(KeyedClassifier.kind);
  }

  static restore(state: State): KeyedClassifier {
    return new KeyedClassifier(Router.restore<Classifier>(state, Classifier));
  }
}

/** What `keyed` makes of regressors. */
export class KeyedRegressor<Inner extends Regressor = Regressor> extends Regressor {
  static readonly kind = "KeyedRegressor";

  /** @internal */
  readonly router: Router<Inner>;

  /** @internal */
  constructor(router: Router<Inner>) {
    super();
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

  /** @deprecated Use `predictInterval`. */
  predictIntervalOne(x: RawRow, level = 0.9): [low: number, high: number] | undefined {
    return this.predictInterval(x, level);
  }

  /** @internal */
  override get isFrozen(): boolean {
    return this.router.models.blank.isFrozen;
  }

  override freeze(): KeyedRegressor {
    return this.isFrozen ? this : new KeyedRegressor(this.router.freeze());
  }

  learnRow(row: Row, y: number, weight: number, memo?: Float64Array): void {
    this.router.learn(row, y, weight, memo);
  }

  predictRow(row: Row): number {
    return this.router.route(row).predictRow(row);
  }

  override intervalRow(row: Row, level: number): [low: number, high: number] | undefined {
    return this.router.route(row).intervalRow(row, level);
  }

  /** @internal */
  override get flatten(): Flatten | undefined {
    return this.router.models.blank.flatten;
  }

  /** @internal */
  override scoreInto(row: Row, scores: Scores): void {
    score(this.router.route(row), row, scores);
  }

  /** @internal */
  override scoreAndLearnInto(row: Row, y: Label, weight: number, scores: Scores): void {
    this.router.scoreAndLearn(row, y, weight, scores);
  }

  /** @internal */
  override rowCheck(): RowCheck {
    return this.router.rowCheck();
  }

  /** @internal The model that predicts for a key: its own, or a blank one. */
  reading(key: string): Inner {
    return this.router.models.reading(key);
  }

  /** @internal */
  setMaxKeys(maxKeys: number): void {
    this.router.models.setMaxKeys(maxKeys);
  }

  override memoRow(row: Row): Float64Array | undefined {
    return this.router.route(row).memoRow(row);
  }

  override snapshot(): Snapshot {
    return this.router.snapshot(KeyedRegressor.kind);
  }

  static restore(state: State): KeyedRegressor {
    return new KeyedRegressor(Router.restore(state, Regressor));
  }
}
