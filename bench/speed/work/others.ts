import { AdaGrad, Adam, LinearRegression, type Model, Newton, OneHotEncoder, pipeline, SGD } from "online-newton";
import { inForm, uniform, vector } from "../data.js";
import { MODELS } from "./models.js";

/** Uses optimizers and models of other kinds and sizes, as a real program has, so that shared code has met them all. */
export function runOthers(): void {
  const random = uniform(5);
  for (const features of [3, 30, 200, 600]) {
    for (const form of ["objects", "arrays"] as const) {
      const rows = Array.from({ length: 16 }, () => inForm(vector(features, random), form));
      const steps = features > 100 ? 100 : 3000;
      for (const optimizer of [new Newton(), new Newton({ forgetting: 0.999 }), new SGD(), new Adam(), new AdaGrad()]) {
        const weights = inForm(vector(features, random), form);
        for (let i = 0; i < steps; i++) optimizer.step(weights, rows[i % rows.length]);
      }
      const models: Model[] = Object.values(MODELS).map((make) => make());
      models.push(pipeline(new OneHotEncoder(), new LinearRegression({ optimizer: new Adam() })));
      for (let i = 0; i < steps; i++) {
        for (const model of models) {
          model.predictOne(rows[i % rows.length]);
          model.learnOne(rows[i % rows.length], i % 2);
        }
      }
    }
  }
}
