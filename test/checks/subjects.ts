import {
  AdaGrad,
  Adam,
  AdaptiveClassifier,
  AdaptiveRegressor,
  BoostedClassifier,
  BoostedRegressor,
  ball,
  box,
  InverseScaling,
  keyed,
  LinearRegression,
  LogisticRegression,
  NesterovMomentum,
  Newton,
  OneHotEncoder,
  pipeline,
  SGD,
  StandardScaler,
  simplex,
} from "online-newton";

export const OPTIMIZERS = {
  SGD: () => new SGD({ lr: new InverseScaling({ learningRate: 0.05 }) }),
  AdaGrad: () => new AdaGrad(),
  Adam: () => new Adam(),
  NesterovMomentum: () => new NesterovMomentum({ lr: 0.01 }),
  Newton: () => new Newton({ lr: 1, eps: 1 }),
  "Newton with forgetting": () => new Newton({ lr: 0.2, eps: 1, forgetting: 0.9 }),
  "Newton in a ball": () => new Newton({ lr: 1, eps: 1, domain: ball(0.8) }),
  "Newton in a box": () => new Newton({ lr: 1, eps: 1, domain: box(-0.5, 0.5) }),
  "Newton on the simplex": () => new Newton({ lr: 1, eps: 1, domain: simplex() }),
};

const encoded = (model) => pipeline(new OneHotEncoder(), new StandardScaler(), model);

/** `words`: its rows also hold text. `classes`: how many labels it is given, if not two. */
export const MODELS = [
  ...Object.entries(OPTIMIZERS).flatMap(([name, optimizer]) => [
    { name: `LogisticRegression, ${name}`, make: () => new LogisticRegression({ optimizer: optimizer(), l2: 0.01 }) },
    { name: `LinearRegression, ${name}`, make: () => new LinearRegression({ optimizer: optimizer() }) },
  ]),
  { name: "AdaptiveClassifier", make: () => new AdaptiveClassifier({ text: ["note"] }), words: true },
  { name: "AdaptiveClassifier of four classes", make: () => new AdaptiveClassifier(), words: true, classes: 4 },
  { name: "AdaptiveRegressor", make: () => new AdaptiveRegressor({ text: ["note"] }), words: true },
  {
    name: "AdaptiveClassifier out of room",
    make: () => new AdaptiveClassifier({ maxDense: 2, maxTail: 6 }),
    words: true,
  },
  {
    name: "AdaptiveRegressor out of room",
    make: () => new AdaptiveRegressor({ maxDense: 2, maxTail: 6 }),
    words: true,
  },
  { name: "BoostedClassifier", make: () => new BoostedClassifier({ text: ["note"] }), words: true },
  { name: "BoostedClassifier of four classes", make: () => new BoostedClassifier(), words: true, classes: 4 },
  { name: "BoostedRegressor", make: () => new BoostedRegressor({ text: ["note"] }), words: true },
  { name: "BoostedRegressor with a full window", make: () => new BoostedRegressor({ maxRows: 32 }), words: true },
  {
    name: "BoostedClassifier that samples its rows",
    make: () => new BoostedClassifier({ maxRows: 32, drift: false }),
    words: true,
  },
  {
    name: "keyed BoostedRegressor",
    make: () => keyed({ by: "shop", create: () => new BoostedRegressor() }),
    words: true,
  },
  {
    name: "a classifier's pipeline",
    make: () => encoded(new LogisticRegression({ optimizer: OPTIMIZERS.Newton() })),
    words: true,
  },
  {
    name: "a regressor's pipeline",
    make: () => encoded(new LinearRegression({ optimizer: new AdaGrad() })),
    words: true,
  },
  {
    name: "a pipeline in a pipeline",
    make: () => pipeline(pipeline(new OneHotEncoder(), new StandardScaler()), new AdaptiveRegressor()),
    words: true,
  },
  {
    name: "keyed AdaptiveClassifier",
    make: () => keyed({ by: "shop", create: () => new AdaptiveClassifier() }),
    words: true,
  },
  {
    name: "keyed AdaptiveRegressor",
    make: () => keyed({ by: "shop", create: () => new AdaptiveRegressor() }),
    words: true,
  },
  {
    name: "keyed pipelines",
    make: () => keyed({ by: "shop", create: () => encoded(new LinearRegression()) }),
    words: true,
  },
];

export const TRANSFORMERS = [
  { name: "StandardScaler", make: () => new StandardScaler() },
  { name: "OneHotEncoder", make: () => new OneHotEncoder(), words: true },
  { name: "a pipeline of transformers", make: () => pipeline(new OneHotEncoder(), new StandardScaler()), words: true },
];
