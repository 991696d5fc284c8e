/**
 * A unit is one Newton grown from 1 feature to `features`. Each size gets two steps: the first adds the feature and
 * the second finds the size fixed. `timed` is growing or fixed.
 */
import { Newton } from "online-newton";
import { gradients } from "../data.js";
import { serve, settings } from "./serve.js";

const { features, timed } = settings({ features: "2048", timed: "growing" });
const pool = gradients(Number(features)).map((gradient) => Float64Array.from(gradient));

function grow(): number {
  const newton = new Newton();
  const weights = new Float64Array(Number(features));
  let milliseconds = 0;
  for (let size = 1; size <= weights.length; size++) {
    const w = weights.subarray(0, size);
    for (const [turn, step] of ["growing", "fixed"].entries()) {
      const g = pool[(2 * size + turn) % pool.length].subarray(0, size);
      const start = performance.now();
      newton.step(w, g);
      if (step === timed) milliseconds += performance.now() - start;
    }
  }
  return milliseconds / 1000;
}

await serve({
  run(count: number): number {
    let seconds = 0;
    for (let i = 0; i < count; i++) seconds += grow();
    return seconds;
  },
});
