import type * as Library from "../../../src/index.js";
import { classLosses, type Losses, meanLosses, PROBE_ROWS, valueLosses } from "./losses.js";
import { examples, PROBES, type Row, type Target } from "./rows.js";

/** A build's main entry. Only what the release exported is used, so that the same code runs on it and on today's. */
export type Build = typeof Library;

export interface Subject {
  readonly target: Target;
  readonly rows: number;
  readonly make: (on: Build) => Library.Model;
  /** Whether its learning is fixed by a formula. The adaptive models' may be retuned. */
  readonly exact?: boolean;
  /** Whether it is spared the IDs and texts, as the exact ones are. */
  readonly isNarrow?: boolean;
  /** What is saved in place of the model that learned every row. */
  readonly derive?: (on: Build, subject: Subject) => Library.Model;
}

const FIELDS = { text: ["note"], categorical: ["zip"] };
const SMALL = { ...FIELDS, maxDense: 12, maxTail: 60 };

function newton(on: Build): Library.Model {
  const model = new on.LogisticRegression({ optimizer: new on.Newton({ lr: 1, eps: 1 }) });
  return on.pipeline(new on.OneHotEncoder({ categorical: ["zip"] }), new on.StandardScaler(), model);
}

function adaptive(target: Target, rows: number, options: object): Subject {
  const make = (on: Build): Library.Model =>
    target === "amount" ? new on.AdaptiveRegressor(options) : new on.AdaptiveClassifier(options);
  return { target, rows, make };
}

function byTown(subject: Subject): Subject {
  return { ...subject, make: (on) => on.keyed({ by: "town", create: () => subject.make(on) }) };
}

function boosted(target: Target, rows: number, options: object): Subject {
  const make = (on: Build): Library.Model =>
    target === "amount" ? new on.BoostedRegressor(options) : new on.BoostedClassifier(options);
  return { target, rows, make };
}

function frozen(subject: Subject): Subject {
  return { ...subject, derive: (on) => trained(on, subject).freeze() };
}

/** Two shards, which took turns at the rows. */
function merged(subject: Subject): Subject {
  const derive = (on: Build): Library.Model => {
    const shards = [subject.make(on), subject.make(on)];
    for (const [i, row] of examples(subject.rows).entries()) shards[i % 2].learnOne(row.x, row[subject.target]);
    return on.merge(shards);
  };
  return { ...subject, derive };
}

/** What format 1 could hold. */
export const SUBJECTS: Readonly<Record<string, Subject>> = {
  regressor: adaptive("amount", 12_000, SMALL),
  "regressor-roomy": adaptive("amount", 1500, { ...FIELDS, maxTail: 200 }),
  "regressor-all-tail": adaptive("amount", 600, { ...SMALL, maxDense: 0 }),
  "regressor-wild-target": adaptive("amount", 901, SMALL),
  ...Object.fromEntries([0, 1, 3, 12, 30].map((rows) => [`regressor-${rows}-rows`, adaptive("amount", rows, FIELDS)])),
  binary: adaptive("sold", 12_000, SMALL),
  ...Object.fromEntries([0, 1, 12].map((rows) => [`binary-${rows}-rows`, adaptive("sold", rows, FIELDS)])),
  multiclass: adaptive("size", 4000, SMALL),
  "multiclass-12-rows": adaptive("size", 12, { ...FIELDS, classes: ["tiny", "small", "middle", "large"] }),
  "keyed-regressor": byTown(adaptive("amount", 2000, { ...SMALL, maxDense: 8, maxTail: 30 })),
  "keyed-multiclass": byTown(adaptive("size", 600, { ...SMALL, maxDense: 6, maxTail: 20 })),
  "keyed-newton": byTown({ target: "sold", rows: 600, make: newton, exact: true }),
};

const TREES = { ...SMALL, maxRows: 200 };

const LIVE_SINCE_2: Readonly<Record<string, Subject>> = {
  "regressor-steady": adaptive("amount", 3000, { ...SMALL, drift: false }),
  "multiclass-steady": adaptive("size", 2000, { ...SMALL, drift: false }),
  "boosted-regressor": boosted("amount", 5000, TREES),
  "boosted-regressor-steady": boosted("amount", 800, { ...TREES, drift: false }),
  "boosted-regressor-12-rows": boosted("amount", 12, TREES),
  "boosted-binary": boosted("sold", 5000, TREES),
  "boosted-multiclass": boosted("size", 2000, TREES),
  "keyed-boosted": byTown(boosted("sold", 600, { ...SMALL, maxDense: 8, maxTail: 30, maxRows: 32 })),
  newton: { target: "sold", rows: 5000, make: newton, exact: true },
  "pipeline-adaptive": {
    target: "amount",
    rows: 3000,
    make: (on) => on.pipeline(new on.OneHotEncoder({ categorical: ["zip"] }), new on.AdaptiveRegressor(SMALL)),
    isNarrow: true,
  },
};
const LIVE = { ...SUBJECTS, ...LIVE_SINCE_2 };
const FROZEN = [
  ...["regressor", "regressor-12-rows", "binary", "multiclass", "keyed-regressor", "keyed-boosted", "newton"],
  ...["boosted-regressor", "boosted-binary", "boosted-multiclass", "pipeline-adaptive"],
];

/** What format 2 could hold. */
export const ALL_SUBJECTS: Readonly<Record<string, Subject>> = {
  ...LIVE,
  ...Object.fromEntries(FROZEN.map((name) => [`frozen-${name}`, frozen(LIVE[name])])),
  "merged-regressor": merged(adaptive("amount", 3000, SMALL)),
  "merged-multiclass": merged(adaptive("size", 2000, SMALL)),
};

/** The subjects that are also saved with rows that wait: in a `LabelJoin`, and as a `Pending` by itself. */
export const WAITING: readonly string[] = [
  "regressor-wild-target",
  "binary-12-rows",
  "keyed-multiclass",
  "keyed-newton",
];
export const ALL_WAITING: readonly string[] = [...WAITING, "boosted-binary", "boosted-regressor-12-rows"];
export const WAITING_ROWS = 8;

/** Newton's matrix has no room for IDs and texts. */
export function features({ exact, isNarrow }: Subject, x: Row): Row {
  const { id, note, ...rest } = x;
  return exact || isNarrow ? rest : x;
}

export function trained(on: Build, subject: Subject): Library.Model {
  if (subject.derive) return subject.derive(on, subject);
  const model = subject.make(on);
  for (const example of examples(subject.rows)) {
    model.learnOne(features(subject, example.x), example[subject.target], example.weight);
  }
  return model;
}

/** As JSON data. Maps become records, since the order of equal contributions is no promise. */
export function plain(value: unknown): unknown {
  const replace = (_: string, part: unknown): unknown => {
    if (part instanceof Map) return Object.fromEntries(part);
    return typeof part === "number" && !Number.isFinite(part) ? String(part) : (part ?? null);
  };
  return JSON.parse(JSON.stringify(value, replace));
}

function attempt(on: Build, ask: () => unknown): unknown {
  try {
    return plain(ask());
  } catch (error) {
    if (error instanceof on.InputError) return "refused";
    throw error;
  }
}

function weightsOf(on: Build, model: unknown): unknown {
  if (model instanceof on.AdaptiveRegressor) return [model.intercept, model.weights];
  if (!(model instanceof on.AdaptiveClassifier) || model.classes.length < 2) return null;
  return model.classes.map((label) => [label, model.interceptFor(label), model.weightsFor(label)]);
}

type Ask = (x: Row, level: number) => readonly [number, number] | undefined;

/** The releases had two names for it. */
function interval(model: object, x: Row, level: number): ReturnType<Ask> {
  const { predictInterval, predictIntervalOne } = model as Record<string, Ask | undefined>;
  return (predictInterval ?? predictIntervalOne)?.call(model, x, level);
}

/** What a model has met, which no later rule may change. */
export function facts(on: Build, model: Library.Model): unknown {
  const isKeyed = model instanceof on.KeyedRegressor || model instanceof on.KeyedClassifier;
  const classes = model instanceof on.Classifier ? [...model.predictProbaOne(PROBES.usual[0]).keys()] : [];
  return { isFrozen: model.isFrozen, keys: isKeyed ? [...model.keys()].sort() : [], classes: classes.sort() };
}

/** Mean losses on the rows that follow a model's own, none of which it learns. */
export function losses(on: Build, subject: Subject, model: Library.Model): Losses {
  const rows = examples(subject.rows + PROBE_ROWS).slice(subject.rows);
  return meanLosses(
    rows.map((example) => {
      const [x, y] = [features(subject, example.x), example[subject.target]];
      if (model instanceof on.Classifier) return classLosses(model.predictProbaOne(x).get(y));
      return valueLosses(Number(y), Number(model.predictOne(x)), interval(model, x, 0.9));
    }),
  );
}

/** All that a model says, by topic, such as "intervals of wild rows". */
export function answers(on: Build, subject: Subject, model: Library.Model): Record<string, unknown> {
  const questions: Record<string, (x: Row) => unknown> = { predictions: (x) => model.predictOne(x) };
  if (model instanceof on.Classifier) questions.probabilities = (x) => model.predictProbaOne(x);
  if (model instanceof on.KeyedRegressor) questions.intervals = (x) => [interval(model, x, 0.9) ?? []];
  else if (model instanceof on.Regressor) {
    questions.intervals = (x) => [0.5, 0.9, 0.99].map((level) => interval(model, x, level));
  }
  if (model instanceof on.AdaptiveRegressor || model instanceof on.AdaptiveClassifier) {
    questions.explanations = (x) => model.explainOne(x);
  }
  const isKeyed = model instanceof on.KeyedRegressor || model instanceof on.KeyedClassifier;
  const parts = isKeyed ? [...model.keys()].map((key) => model.get(key)) : [model];
  const said: Record<string, unknown> = { weights: plain(parts.map((part) => weightsOf(on, part))) };
  for (const [topic, ask] of Object.entries(questions)) {
    for (const [oddity, rows] of Object.entries(PROBES)) {
      said[`${topic} of ${oddity} rows`] = rows.map((x) => attempt(on, () => ask(features(subject, x))));
    }
  }
  return said;
}

/** Gives a model the 500 rows that follow its own, and returns its mean error on the last 300, before each is learned. */
export function learnOn(on: Build, subject: Subject, model: Library.Model): number {
  const errors = examples(subject.rows + 500)
    .slice(subject.rows)
    .map((example) => {
      const [x, y] = [features(subject, example.x), example[subject.target]];
      const miss =
        model instanceof on.Classifier
          ? 1 - (model.predictProbaOne(x).get(y) ?? 0)
          : Math.min(Math.abs(Number(model.predictOne(x)) - Number(y)), 100);
      model.learnOne(x, y, example.weight);
      return miss;
    });
  return errors.slice(200).reduce((sum, error) => sum + error) / 300;
}
