// Compiled and never run. Each @ts-expect-error fails the compilation if a type has decayed to `any`.
import {
  Bandit,
  CompactAdaptiveRegressor,
  F1,
  FrozenBoostedRegressor,
  type Gradient,
  LinearRegression,
  LogisticRegression,
  loadFrozen,
  Newton,
  Optimizer,
  pipeline,
  progressiveValScore,
  type Row,
  StandardScaler,
  Transformer,
} from "online-newton";
import { phishing } from "online-newton/datasets";

class SignDescent extends Optimizer {
  protected rule(weights: Float64Array, { count, slots, values }: Gradient): void {
    for (let i = 0; i < count; i++) weights[slots[i]] -= this.learningRate * Math.sign(values[i]);
  }
}

class Squash extends Transformer {
  transformRow(row: Row): void {
    for (let i = 0; i < row.names.length; i++) row.values[i] = Math.tanh(row.values[i]);
  }
}

const classifier = pipeline(new Squash(), new LogisticRegression({ optimizer: new SignDescent() }));
const regressor = pipeline(new StandardScaler(), new LinearRegression({ optimizer: new Newton({ lr: 1 }) }));

export const score: F1 = progressiveValScore(phishing(), classifier, new F1());
export const probability: number | undefined = classifier.predictProbaOne({ a: 1 }).get(true);
export const prediction: number = regressor.predictOne(new Map([["a", 1]]));
export const weights: Float64Array = new Newton().step(new Float64Array(2), [1, 2]);

// @ts-expect-error A pipeline that ends in a regressor gives no probabilities.
regressor.predictProbaOne({ a: 1 });
// @ts-expect-error A regressor's target is a number.
regressor.learnOne({ a: 1 }, "high");
// @ts-expect-error The option is called lr.
new Newton({ learningRate: 1 });
// @ts-expect-error Internal members are not part of the shipped types.
new Newton().claim();
// @ts-expect-error The data set's rows have named features.
phishing()[0][0].no_such_feature;

interface Offer {
  id: number;
  price: number;
}
declare const offers: Offer[];
const bandit = new Bandit({ actions: ["coat", "shorts"] });
export const worn: "coat" | "shorts" = bandit.choose({ degrees: 3 }).action;
export const price: number = bandit.choose({}, offers).action.price;
// @ts-expect-error: an action needs an id
bandit.choose({}, [{ price: 5 }]);
bandit.learn({ x: {}, action: { id: "hat", price: 5 } }, true);

declare const saved: string;
export const compact: number = loadFrozen(saved, CompactAdaptiveRegressor).predictOne({ a: 1 });
export const baseline: number = loadFrozen(saved, FrozenBoostedRegressor).explainOne({ a: 1 }).baseline;
// @ts-expect-error A compact model only predicts.
loadFrozen(saved, CompactAdaptiveRegressor).learnOne({ a: 1 }, 2);
