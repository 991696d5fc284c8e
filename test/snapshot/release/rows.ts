// The rows that the released samples learned and were asked. Recorded answers depend on them, so they never change.

export type Row = Record<string, number | string | boolean | null>;
export type Target = "amount" | "sold" | "size";

export interface Example {
  readonly x: Row;
  readonly amount: number;
  readonly sold: boolean;
  readonly size: string;
  readonly weight: number;
}

const TOWNS = ["Oslo", "Rome", "Lima", "Pune"];
const WORDS = "free sale new old red blue wool silk große été box12".split(" ");

/** Uniform numbers from 0 to 1. */
export function uniform(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Prices have a deviation of 10, and gauges one of 0.3. Sums of uniform numbers are the same on every engine. */
export function examples(count: number, seed = 1): Example[] {
  const next = uniform(seed);
  const bell = (): number => Math.round(2000 * (next() + next() + next() - 1.5)) / 1000;
  const pick = (choices: number): number => Math.floor(choices * next());
  return Array.from({ length: count }, (_, i) => {
    const [price, depth, gauge, town, word, zip] = [bell(), bell(), bell(), pick(4), pick(WORDS.length), pick(3)];
    const x: Row = {
      price: 100 + 10 * price,
      depth: i % 7 === 3 ? null : 1e-3 * depth,
      stamp: 1.7e9 + 60 * i,
      fixed: 5,
      rare: i % 97 === 5,
      town: TOWNS[town],
      zip: 1000 + zip,
      id: `u${seed}-${i}`,
      note: `${WORDS[word]} ${WORDS[pick(WORDS.length)].toUpperCase()} q${pick(400).toString(36)}`,
    };
    // It comes once the dense slots are taken, so it stays in the tail, where it is centred.
    if (i >= 200) x.gauge = 50 + 0.3 * gauge;
    if (i === 150) x.price = 220;
    const slope = 2 + i / 3000;
    const score = slope * price - depth + gauge + (town - 1.5) + (word < 3 ? 1.5 : -0.5) + (zip - 1) / 2 + bell() / 2;
    const size = score > 2 ? "large" : score > 0 ? "middle" : score > -2 || i < 60 ? "small" : "tiny";
    return { x, amount: 1000 + 20 * score + (i === 900 ? 5000 : 0), sold: score > 0, size, weight: 1 + (i % 3) };
  });
}

const usual: Row[] = examples(204, 2)
  .slice(200)
  .map(({ x }) => x);
const varied = (...changes: Row[]): Row[] => changes.map((change, i) => ({ ...usual[i % usual.length], ...change }));

/** Rows to ask, by what is odd about them. */
export const PROBES: Readonly<Record<string, Row[]>> = {
  usual,
  // These lie below 20 deviations, between 20 and 40, and beyond.
  wild: varied(
    ...[250, 350, -200, 600, 800, 1500, -1e4, 1e12].map((price) => ({ price })),
    ...[0.025, -0.035, 0.045, -1].map((depth) => ({ depth })),
    ...[{ gauge: 60 }, { gauge: 0 }, { gauge: -1e6 }, { stamp: 1.8e9 }, { stamp: 0 }],
  ),
  constant: varied({ fixed: 6 }, { fixed: -1e6 }, { fixed: null }, { rare: true }, { rare: 7 }),
  missing: [
    ...varied({ price: null }, { depth: null }, { depth: Number.NaN }, { gauge: null }, { town: null }, { note: "" }),
    ...[{ price: 110 }, { town: "Rome" }, {}],
  ],
  unseen: varied({ town: "Kyiv" }, { town: "" }, { zip: 9 }, { note: "never met" }, { extra: 3 }, { extra: "x" }),
  mistyped: varied({ price: "110" }, { depth: "0.001" }, { gauge: "50.2" }, { zip: "1001" }, { town: 3 }, { note: 12 }),
};
