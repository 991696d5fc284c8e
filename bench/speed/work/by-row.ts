import type { Workload } from "./serve.js";

export interface RowLearner<X, Y> {
  predictOne(x: X): unknown;
  learnOne(x: X, y: Y): void;
}

/** A unit is one row predicted and then learned. The rows come round again. */
export function rowByRow<X, Y>(model: RowLearner<X, Y>, rows: readonly (readonly [X, Y])[]): Workload["run"] {
  let next = 0;
  return (count) => {
    for (let i = 0; i < count; i++) {
      const example = rows[next];
      model.predictOne(example[0]);
      model.learnOne(example[0], example[1]);
      next = (next + 1) % rows.length;
    }
  };
}
