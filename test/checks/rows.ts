import type { Random } from "../support/random.js";

/** Row `i` of a stream in which `a` is always there, `b` now and then, `gone` only early and `late` only later. */
export function raggedRow(random: Random, i: number, words = false) {
  const x: Record<string, number | string> = { a: random.normal() };
  if (random.uniform() < 0.7) x.b = random.normal();
  if (i < 15) x.gone = random.normal();
  if (i >= 25) x.late = random.normal();
  if (i % 9 === 8) x[`once${i}`] = 1;
  if (words) {
    x.shop = ["north", "south"][random.below(2)];
    if (random.uniform() < 0.8) x.note = ["red wool", "blue wool", "red silk"][random.below(i < 30 ? 2 : 3)];
  }
  return x;
}

/** Other ways to write a record, none of which may change a result. */
export const SPELLINGS = {
  "keys in any order": (x, random) => Object.fromEntries(random.shuffled(Object.entries(x))),
  "a Map": (x, random) => new Map(random.shuffled(Object.entries(x))),
  "null, undefined and NaN for what is absent": (x) => ({
    b: null,
    gone: undefined,
    late: Number.NaN,
    never: null,
    ...x,
  }),
};

/** Values that every row refuses. */
export const BAD_VALUES = [
  Number.POSITIVE_INFINITY,
  -1e101,
  () => 1,
  Promise.resolve(1),
  Symbol("a"),
  new Date(Number.NaN),
];
