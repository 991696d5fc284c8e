import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ReadOnlyClassifier, ReadOnlyRegressor } from "../../../src/core/model.js";
import * as on from "../../../src/index.js";
import { type ForecastFileOptions, forecastFile } from "../../../src/node/forecast-file.js";
import { type LearnOptions, learnFile } from "../../../src/node/index.js";
import { Random } from "../../support/random.js";
import { ASKED, LEARNED, sampleRows } from "./rows.js";
import { type Diet, teach } from "./use.js";

export interface Sample {
  /** The kind, and after a hyphen what sets it apart from another of that kind. */
  readonly name: string;
  readonly text: string;
  readonly diet: Diet;
}

const WORDS: Diet = { words: true };
const SIZES: Diet = { words: true, sizes: true };

function taught(value: on.Saveable, diet: Diet = {}, variant = ""): Sample {
  teach(value, LEARNED, diet);
  return { name: value.snapshot().kind + variant, text: on.save(value), diet };
}

function trained<Inner extends on.Model>(model: Inner, diet: Diet = {}): Inner {
  teach(model, LEARNED, diet);
  return model;
}

function forecasterAfter(rows: number): on.Forecaster {
  const forecaster = new on.Forecaster({ horizon: 2, step: 1, seasons: [3], knownAhead: ["shop"] });
  teach(forecaster, sampleRows(0, rows), WORDS);
  return forecaster;
}

/** A regressor whose steps are postponed, after a long and steady stream. */
function asleep(): on.AdaptiveRegressor {
  const [model, random] = [new on.AdaptiveRegressor(), new Random(1)];
  const rows = sampleRows(0, 1001).filter(({ x }) => "b" in x);
  for (let i = 0; i < 40_000; i++) {
    const { x } = rows[random.below(rows.length)];
    model.learnOne(x, 2 * x.a - x.b + random.normal());
  }
  return model;
}

/** What `online-newton learn --save` writes. */
async function fromTable(variant: string, diet: Diet, options: LearnOptions): Promise<Sample> {
  const folder = mkdtempSync(join(tmpdir(), "samples-"));
  const [input, save] = [join(folder, "rows.csv"), join(folder, "model.json")];
  const lines = LEARNED.map(({ x, words, amount, size }) => {
    const y = options.task === "regression" ? amount : diet.sizes ? size : amount > 0 ? "yes" : "no";
    return [x.a, x.b, words.shop, words.note, y].join();
  });
  try {
    writeFileSync(input, `a,b,shop,note,y\n${lines.join("\n")}\n`);
    await learnFile(input, { target: "y", save, ...options });
    return { name: `TableModel${variant}`, text: readFileSync(save, "utf8"), diet };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** What `online-newton forecast --save` writes. */
async function fromSeries(
  variant: string,
  lines: string[],
  options: Partial<ForecastFileOptions> = {},
): Promise<Sample> {
  const folder = mkdtempSync(join(tmpdir(), "samples-"));
  const [input, save] = [join(folder, "rows.csv"), join(folder, "model.json")];
  try {
    writeFileSync(input, `${lines.join("\n")}\n`);
    await forecastFile(input, { time: "day", target: "y", by: "shop", horizon: 2, save, ...options }, () => {});
    return { name: `TableForecaster${variant}`, text: readFileSync(save, "utf8"), diet: {} };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const YEARS = [
  "day,shop,a,y",
  ...LEARNED.map(({ x, amount }, i) => [`${2000 + i}-01-31`, "north", x.a, amount].join()),
];
const ORDERS = [
  "day,shop,y",
  ...sampleRows(0, 100).map(({ amount }, i) => {
    return [new Date(Date.UTC(2000, 0, 1 + 11 * i)).toISOString().slice(0, 10), "north", Math.abs(amount)].join();
  }),
];

/** The kinds that hold no model. Options are off their defaults, so that a loader which drops one is found out. */
function parts(): on.Saveable[] {
  const lr = 0.3;
  return [
    new on.Newton({ lr, eps: 0.5, maxFeatures: 9 }),
    new on.SGD({ lr: new on.InverseScaling({ learningRate: lr }) }),
    new on.AdaGrad({ lr, eps: 0.5 }),
    new on.Adam({ lr, eps: 0.5, beta1: 0.8, beta2: 0.9 }),
    new on.NesterovMomentum({ lr, rho: 0.5 }),
    new on.CurvatureMatrix({ size: 2, eps: 0.5 }),
    ...[on.ball(0.5), on.box({ 0: -0.25 }, [0.5, Number.POSITIVE_INFINITY]), on.simplex()],
    new on.Constant({ learningRate: lr }),
    new on.InverseScaling({ learningRate: lr, power: 0.25 }),
    new on.Optimal({ loss: new on.Log(), alpha: 2 }),
    ...[new on.Log(), new on.Hinge({ threshold: 2 }), new on.Squared(), new on.Absolute(), new on.Poisson()],
    ...[new on.Huber({ epsilon: 0.5 }), new on.Quantile({ alpha: 0.8 })],
    ...[new on.Accuracy(), new on.Precision(), new on.Recall({ positive: true }), new on.F1({ positive: false })],
    ...[new on.LogLoss(), new on.ROCAUC({ positive: false }), new on.MAE(), new on.RMSE(), new on.R2()],
    ...[new on.Pinball({ quantiles: [0.2, 0.7] }), new on.Coverage({ level: 0.8 })],
    new on.AveragePrecision({ positive: false }),
    new on.Rolling({ metric: new on.LogLoss(), windowSize: 3 }),
    new on.StandardScaler({ maxFeatures: 9 }),
  ];
}

/** A small saved file of every kind, the same on every run. */
export async function makeSamples(): Promise<Sample[]> {
  const newton = (): on.Newton => new on.Newton({ lr: 1, eps: 1 });
  const logistic = (): on.LogisticRegression => new on.LogisticRegression({ optimizer: newton() });
  const stages = (): on.Transformer[] => [new on.OneHotEncoder(), new on.StandardScaler()];
  const labelJoin = new on.LabelJoin({ model: logistic(), maxWaiting: 2, maxAge: 50 });
  const classifier = new on.AdaptiveClassifier({ text: ["note"], maxDense: 8, maxTail: 9, maxClasses: 5 });
  const offers = ["none", { id: "a", price: 5, tags: ["new"] }, { id: 7, price: 9, note: "last few" }];
  const bandit = new on.Bandit({ actions: offers, seed: 3, epsilon: 0.1, text: ["note"], maxActions: 4, maxDense: 2 });
  const linear = {
    loss: new on.Huber({ epsilon: 1 }),
    l2: 0.1,
    interceptLr: new on.Constant({ learningRate: 0.1 }),
    clipGradient: 0.9,
  };
  const table = await fromTable("-regression", WORDS, {
    task: "regression",
    optimizer: "newton",
    lr: 1,
    eps: 1,
    by: "shop",
    maxKeys: 5,
    categorical: ["note"],
    delay: 2,
  });
  return [
    ...parts().map((part) => taught(part)),
    taught(new on.Newton({ lr: 1, eps: 1, forgetting: 0.9, domain: on.ball(0.5) }), {}, "-bounded"),
    taught(new on.OneHotEncoder({ categorical: ["b"], maxCategories: 99 }), WORDS),
    taught(logistic()),
    taught(new on.LinearRegression({ optimizer: newton(), ...linear })),
    taught(on.pipeline(...stages(), logistic()), WORDS),
    taught(on.pipeline(...stages(), new on.LinearRegression()), WORDS, "-regressor"),
    taught(on.pipeline(new on.OneHotEncoder(), new on.StandardScaler()), WORDS, "-transformers"),
    taught(classifier, WORDS),
    taught(new on.AdaptiveClassifier(), { sizes: true }, "-multiclass"),
    taught(new on.AdaptiveRegressor({ text: ["note"], categorical: ["shop"] }), WORDS),
    taught(asleep(), {}, "-postponed"),
    taught(trained(new on.AdaptiveClassifier({ text: ["note"] }), SIZES).freeze(), SIZES),
    taught(trained(new on.AdaptiveRegressor({ text: ["note"], drift: false }), WORDS).freeze(), WORDS),
    taught(new on.BoostedClassifier({ text: ["note"], maxRows: 32, drift: false }), SIZES),
    taught(new on.BoostedRegressor({ text: ["note"], maxRows: 32 }), WORDS),
    taught(trained(new on.BoostedClassifier(), WORDS).freeze(), WORDS),
    taught(trained(new on.BoostedRegressor({ text: ["note"] }), WORDS).freeze(), WORDS),
    taught(on.keyed({ by: "shop", create: () => on.pipeline(...stages(), logistic()), maxKeys: 5 }), WORDS),
    taught(on.keyed({ by: "shop", create: () => new on.AdaptiveRegressor({ maxDense: 2 }) }), WORDS),
    taught(classifier.predictPending({ ...ASKED[0].x, ...ASKED[0].words })),
    taught(forecasterAfter(0), WORDS),
    // It has had too many rows to be saved as those.
    taught(forecasterAfter(800), WORDS, "-long"),
    taught(bandit, WORDS),
    taught(bandit.choose(ASKED[0].x, offers.slice(1))),
    taught(trained(logistic()).freeze()),
    taught(trained(new on.LinearRegression(linear)).freeze()),
    taught(trained(on.pipeline(...stages(), logistic()), WORDS).freeze(), WORDS, "-frozen"),
    taught(new ReadOnlyClassifier(trained(logistic()))),
    taught(new ReadOnlyRegressor(trained(new on.LinearRegression()))),
    taught(new on.LabelJoin({ model: logistic(), maxAge: 3, defaultLabel: false }), {}, "-default"),
    taught(labelJoin),
    taught((labelJoin.snapshot().state.entries as on.Saveable[])[0]),
    await fromTable("", WORDS, { text: ["note"] }),
    await fromTable("-multiclass", SIZES, { drop: ["shop", "note"] }),
    table,
    await fromSeries("", YEARS),
    await fromSeries("-orders", ORDERS, { step: "month", aggregate: "sum" }),
    // As a checkpoint is: with labels that are still out.
    taught(on.load(table.text, { as: on.TableModel }), WORDS, "-waiting"),
  ];
}
