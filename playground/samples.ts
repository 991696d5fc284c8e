/** The built-in streams, as CSV files, so that they take the same way as the user's own. */
import { phishing } from "../src/datasets/index.js";
import type { Sample } from "./messages.js";

type Example = [x: Record<string, number>, y: boolean];

const ROWS_PER_RULE = 3000;
/** The weights of price, rating, distance and discount. First the price's sign turns, then the rating's. */
const RULES = [
  [-2, 1.5, -1, 0],
  [1.5, 1.5, -1, 1],
  [1.5, -2, 0, 1],
];

/** Numbers between 0 and 1, the same on every call. */
function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Purchases that follow a logistic rule, in features of unlike scales. */
function drift(): Example[] {
  const uniform = seeded(7);
  const normal = (): number => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return RULES.flatMap((weights) =>
    Array.from({ length: ROWS_PER_RULE }, (): Example => {
      const z = weights.map(normal);
      const score = z.reduce((sum, value, i) => sum + value * weights[i], 0);
      const x = { price: 200 + 40 * z[0], rating: 3 + z[1] / 2, distance: 50 + 10 * z[2], discount: 0.2 + z[3] / 25 };
      return [x, uniform() < 1 / (1 + Math.exp(-score))];
    }),
  );
}

/** Plants that flower when it is neither too hot nor too cold, too wet nor too dry. More of either is no better than less. */
function greenhouse(): Example[] {
  const uniform = seeded(11);
  return Array.from({ length: 5000 }, (): Example => {
    const [heat, water, light] = [uniform(), uniform(), uniform()].map((share) => 2 * share - 1);
    const score = 6 - 10 * (heat ** 2 + water ** 2);
    const x = { temperature: 22 + 12 * heat, humidity: 60 + 30 * water, daylight: 12 + 4 * light };
    return [x, uniform() < 1 / (1 + Math.exp(-score))];
  });
}

const SAMPLES: Record<Sample, [make: () => Example[], target: string]> = {
  phishing: [phishing, "is_phishing"],
  drift: [drift, "bought"],
  greenhouse: [greenhouse, "flowered"],
};

export function sampleFile(sample: Sample): File {
  const [make, target] = SAMPLES[sample];
  const examples = make();
  const lines = examples.map(([x, y]) => [...Object.values(x), Number(y)].join());
  return new File([[[...Object.keys(examples[0][0]), target].join(), ...lines].join("\n")], `${sample}.csv`);
}
