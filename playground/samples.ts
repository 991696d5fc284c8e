/** The built-in streams, as CSV files, so that they take the same way as the user's own. */
import { phishing } from "online-newton/datasets";
import type { Sample } from "./messages.js";

type Example = [x: Record<string, number>, y: boolean];

const ROWS_PER_RULE = 3000;
/** The weights of price, rating, distance and discount. First the price's sign turns, then the rating's. */
const RULES = [
  [-2, 1.5, -1, 0],
  [1.5, 1.5, -1, 1],
  [1.5, -2, 0, 1],
];

/** Purchases that follow a logistic rule, in features of unlike scales. The same on every call. */
function drift(): Example[] {
  let seed = 7;
  const uniform = (): number => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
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

export function sampleFile(sample: Sample): File {
  const [examples, target] = sample === "phishing" ? [phishing(), "is_phishing"] : [drift(), "bought"];
  const lines = examples.map(([x, y]) => [...Object.values(x), Number(y)].join());
  return new File([[[...Object.keys(examples[0][0]), target].join(), ...lines].join("\n")], `${sample}.csv`);
}
