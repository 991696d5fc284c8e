import { writeFileSync } from "node:fs";
import { stepChart } from "../chart.js";
import { gradients, named } from "../data.js";
import { checkAgreement, type Plan, race, type Samples } from "../race.js";
import { ours, peer } from "../sides.js";
import { atLeast, atMost, below, median, ratio, type Target, table, time } from "../tables.js";

type Times = Record<"arrays" | "objects" | "twin" | "river" | "blas", Samples> & { features: number };

/** The floor, then the goal. */
function riverTargets(features: number): Target[] {
  if (features <= 32) return [25, 40].map(atLeast);
  return (features <= 128 ? [10, 12] : [3.5, 4]).map(atLeast);
}

async function measure(features: number, plan: Plan): Promise<Times> {
  const sides = [
    ours("step", { features, form: "arrays" }),
    ours("step", { features, form: "objects" }),
    ours("step", { features, kernel: "js" }),
    await peer("river_step", gradients(features).map(named)),
    await peer("blas_step", gradients(features)),
  ];
  await checkAgreement(sides);
  const [arrays, objects, twin, river, blas] = await race(sides, plan);
  return { features, arrays, objects, twin, river, blas };
}

export async function step(plan: Plan): Promise<string> {
  const sizes = plan.smoke ? [9, 128] : [9, 32, 128, 256, 512, 1024, 2048];
  const all: Times[] = [];
  for (const features of sizes) all.push(await measure(features, plan));
  const [overhead] = await race([await peer("blas_step", gradients(1))], plan);

  if (plan.chart) {
    const names = {
      arrays: "online-newton",
      twin: "Its JavaScript twin",
      river: "River",
      blas: "OpenBLAS from Python",
    };
    const lines = Object.entries(names).map(([side, name]) => ({
      name,
      seconds: all.map((times) => median(times[side as keyof typeof names])),
    }));
    writeFileSync(plan.chart, stepChart(sizes, lines));
  }

  return [
    table(
      "Time for one Newton step",
      ["Features", "Float64Arrays", "Plain objects", "Twin, Float64Arrays", "River", "OpenBLAS"],
      all.map(({ features, arrays, objects, twin, river, blas }) => [
        String(features),
        ...[arrays, objects, twin, river, blas].map(time),
      ]),
    ),
    `OpenBLAS's time includes two calls from Python, which take ${time(overhead)} with one feature.\n`,
    table(
      "Newton's step beside the peers",
      ["Features", "River ÷ Float64Arrays", "River ÷ plain objects", "Float64Arrays ÷ OpenBLAS"],
      all.map(({ features, arrays, objects, river, blas }) => [
        String(features),
        ratio(river, arrays, ...riverTargets(features)),
        ratio(river, objects, ...riverTargets(features)),
        ratio(arrays, blas, features <= 128 ? below(1) : atMost(1.4)),
      ]),
    ),
  ].join("\n");
}
