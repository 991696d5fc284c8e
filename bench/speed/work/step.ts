/** A unit is one `Newton.step`. */
import { activeKernel, Newton } from "online-newton";
import { type Form, gradients, inForm } from "../data.js";
import { serve, settings } from "./serve.js";

const { features, form, kernel } = settings({ features: "9", form: "arrays", kernel: "wasm" });
// `--jitless` would also bring out the twin, but without the compiler that it has under a Content Security Policy.
if (kernel === "js") Reflect.deleteProperty(globalThis, "WebAssembly");
if (activeKernel() !== kernel) throw new Error(`The ${activeKernel()} kernel is running, not ${kernel}.`);

const pool = gradients(Number(features)).map((gradient) => inForm(gradient, form as Form));
const weights = inForm(new Array(Number(features)).fill(0), form as Form);
const newton = new Newton();

function run(count: number): undefined {
  for (let i = 0; i < count; i++) newton.step(weights, pool[i % pool.length]);
}

await serve({
  run,
  result(): number[] {
    run(pool.length);
    return Object.values(weights);
  },
});
