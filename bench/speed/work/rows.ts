/** A unit is one row, given to one of `models` models picked at random. `calls` is predict, learn or both. */
import type { Model } from "online-newton";
import { examples, type Form, inForm, uniform } from "../data.js";
import { MODELS, type ModelName } from "./models.js";
import { serve, settings } from "./serve.js";

const given = settings({ model: "classifier", features: "10", form: "objects", calls: "both", models: "1" });
const task = given.model === "regressor" ? "regression" : "binary";
const rows = examples(Number(given.features), task, (x) => inForm(x, given.form as Form));
const models = Array.from({ length: Number(given.models) }, (): Model => MODELS[given.model as ModelName]());
const random = uniform(3);
const picks = Int32Array.from({ length: 2 ** 17 }, () => random() * models.length);
const predicts = given.calls !== "learn";
const learns = given.calls !== "predict";

// Every model has met its features, and one that only predicts has something to predict with.
for (let i = 0; i < Math.max(1024, 4 * models.length); i++)
  models[i % models.length].learnOne(...rows[i % rows.length]);

let next = 0;

await serve({
  run(count: number): undefined {
    for (let i = 0; i < count; i++) {
      const model = models[picks[next]];
      const example = rows[next % rows.length];
      if (predicts) model.predictOne(example[0]);
      if (learns) model.learnOne(example[0], example[1]);
      next = (next + 1) % picks.length;
    }
  },
});
