import { State } from "../core/state.js";
import { isNumber } from "./dense.js";
import { Encoder } from "./encoder.js";

/** A copy that encodes as `encoder` does and is never to learn: what its frozen state would load as. */
export function frozenCopy({ options, rows, worded, dense, tail }: Encoder): Encoder {
  const copy = new Encoder(options);
  copy.rows = rows;
  copy.worded = worded && new Set(worded);
  for (let slot = 1; slot < dense.size; slot++) {
    const feature = dense.frozenFeature(slot, rows);
    if (isNumber(feature)) copy.dense.addNumbers([feature.field]);
    else copy.dense.addIndicator(feature, dense.counts[slot]);
  }
  Object.assign(copy.dense.absences, dense.absences);
  for (const { index, rows, lacked } of dense.categorical) {
    Object.assign(copy.dense.categorical[index], { rows, lacked: lacked.slice() });
  }
  copy.tail.restore(new State(tail.state(true, rows), "Tail", []));
  return copy;
}
