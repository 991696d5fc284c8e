/** River's example. A unit is one row predicted and learned or, with `unit=pass`, the whole example. */
import { F1, progressiveValScore } from "online-newton";
import { phishing } from "online-newton/datasets";
import { MODELS } from "./models.js";
import { serve, settings, type Workload } from "./serve.js";

const { unit } = settings({ unit: "row" });
const rows = phishing();
const model = MODELS.newton();
let next = 0;

const byRow: Workload = {
  run(count: number): undefined {
    for (let i = 0; i < count; i++) {
      const example = rows[next];
      model.predictOne(example[0]);
      model.learnOne(example[0], example[1]);
      next = (next + 1) % rows.length;
    }
  },
  result(): number[] {
    byRow.run(rows.length);
    return [...model.model.weights].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, weight]) => weight);
  },
};

const score = (): number => progressiveValScore(rows, MODELS.newton(), new F1()).get();

const byPass: Workload = {
  run(count: number): undefined {
    for (let i = 0; i < count; i++) score();
  },
  result: () => [score()],
};

await serve(unit === "row" ? byRow : byPass);
