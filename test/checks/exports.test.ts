import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";

/** A released name is promised for ever. Add to these lists on purpose, and never take from them. */
const PUBLIC = {
  ".": {
    values: `Absolute Accuracy AdaGrad Adam AdaptiveClassifier AdaptiveRegressor AveragePrecision BinaryLoss Classifier Constant
      CurvatureMatrix F1 Forecaster Hinge Huber InputError InverseScaling KeyedClassifier KeyedRegressor LabelJoin
      LinearRegression Log LogLoss LogisticRegression MAE Metric NesterovMomentum Newton OneHotEncoder
      Optimal Optimizer Poisson Precision Quantile R2 RMSE ROCAUC Recall RegressionLoss Regressor Rolling
      SGD Squared StandardScaler TableModel Transformer activeKernel ball box iterProgressiveValScore
      iterProgressiveValScoreAsync keyed load pipeline progressiveValScore progressiveValScoreAsync
      regretBound save shermanMorrison simplex summarize theoremSettings`,
    types: `AdaptiveClassifierOptions AdaptiveOptions Assumptions Bounds Checkpoint ClassifierPipeline
      CurvatureMatrixOptions Domain Example Explanation Features Forecast ForecastOptions ForecastStep
      ForecasterOptions Gradient Influence JoinCounts
      Joined Key KeyedOptions Label LabelJoinOptions Model NewtonOptions OptimizerOptions Pending
      Prediction RegressorPipeline Restorable Row Saveable Scheduler Snapshot State Summary
      ColumnChange ColumnWatch Outlook TransformerPipeline Value Weights`,
  },
  "./datasets": {
    values: "phishing",
    types: "",
  },
  "./stream": {
    values: "openTable parseSchema textFields",
    types: "Batch Column ColumnType Format Position Schema Source Table TableExample TableLabel TableOptions Task",
  },
  "./report": {
    values: "Race Recorder renderReport",
    types: "LearnerResult RaceOptions Results",
  },
  "./node": {
    values: "learnFile loadFile predictFile saveFile",
    types: "LearnOptions LearnResult PredictOptions",
  },
  "./kafka": {
    values: "readState runWorker",
    types: "ClusterOptions ReadStateOptions StoredState WorkerOptions",
  },
};

const names = (list) => list.split(/\s+/).filter(Boolean).sort();
const folderOf = (entry) => (entry === "./stream" ? "./io" : entry);
const sourceOf = (entry) => resolve("src", folderOf(entry), "index.ts");
const program = ts.createProgram(Object.keys(PUBLIC).map(sourceOf), {
  module: ts.ModuleKind.NodeNext,
  noLib: true,
  types: [],
});

test("the package has these entry points and no others", () => {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const built = Object.keys(PUBLIC).map((entry) => [entry, `./dist${folderOf(entry).slice(1)}/index.js`]);
  expect({ ...exports, ".": exports["."].default }).toEqual({
    ...Object.fromEntries(built),
    "./package.json": "./package.json",
  });
});

describe.each(Object.entries(PUBLIC))("the entry point %s", (entry, { values, types }) => {
  test("exports these values", async () => {
    expect(Object.keys(await import(sourceOf(entry))).sort()).toEqual(names(values));
  });

  test("exports these types", () => {
    const checker = program.getTypeChecker();
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(sourceOf(entry))));
    expect(exported.map(({ name }) => name).sort()).toEqual(names(`${values} ${types}`));
  });
});
