import { InputError, load, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { Random } from "../support/random.js";
import { makeSamples } from "./record/make.js";
import { LATER } from "./record/rows.js";
import { ask, teach } from "./record/use.js";
import { packed, sealed, unpacked } from "./support.js";

/** The most changes tried on the state of each sample. MUTATIONS=Infinity tries them all, in a few minutes. */
const MUTATIONS = Number(process.env.MUTATIONS ?? 100);

const SPECIAL = ["NaN", "Infinity", "-Infinity", "nonsense"].map(($number) => ({ $number }));
const STRANGERS = [
  null,
  true,
  "",
  "7",
  -1,
  0,
  0.5,
  2 ** 40,
  [],
  [[]],
  {},
  packed([]),
  { kind: "Log", state: {} },
  ...SPECIAL,
];

/** Where the loader may read a value in another form than it was written. */
const TIDIED = [
  // Queues are put back in order.
  /\.(entries|waiting)(\.\d+(\.state)?\.(order|due))?$/,
  // Fields that mean nothing in their place are left out: a window's scratch sums, a ridge without forgetting.
  /\.(state|settings|metric\.state\.sums|forgetting)$/,
  // A repeated label counts once.
  /\.(classes|labels)(\.\d+)?$/,
  // Bookkeeping is brought into its range.
  /\.(pairs|hand|missing|errors\.size)$/,
  // A number has a place among the indicators' counts, which means nothing.
  /\.dense\.counts(\.\d+)?$/,
];

/** The result, or `undefined` for a refusal. Any other error is a crash. */
function unlessRefused(action) {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}

function replacements(value) {
  if (Array.isArray(value) && value.length > 0)
    return [value.slice(1), [...value, value[0]], value.toReversed(), ...STRANGERS];
  if (!value?.$f64) return STRANGERS;
  const numbers = [...unpacked(value)];
  const poisoned = [Number.NaN, Number.POSITIVE_INFINITY].map((bad) => numbers.with(-1, bad));
  const arrays = [numbers.slice(1), [...numbers, 1], numbers.map((n) => -n - 1), numbers.map(() => 0), ...poisoned];
  return [
    ...arrays.map(packed),
    { $f64: value.$f64.slice(4) },
    { $f64: `!${value.$f64.slice(1)}` },
    numbers,
    ...STRANGERS,
  ];
}

/** Every way to change or remove one value in a tree, as [parent, key, replacement, path]. */
function mutations(parent, path) {
  if (typeof parent !== "object" || parent === null || "$f64" in parent || "$number" in parent) return [];
  return Object.entries(parent).flatMap(([key, value]) => [
    ...[undefined, ...replacements(value)].map((replacement) => [parent, key, replacement, `${path}.${key}`]),
    ...mutations(value, `${path}.${key}`),
  ]);
}

/** A field that is null is not set. */
const contentOf = (text) => JSON.stringify(JSON.parse(text, (_, value) => value ?? undefined).content);

describe.each(await makeSamples())("$name", ({ text, diet }) => {
  test("is saved again as the same text, also from an indented file", () => {
    expect(save(load(text))).toBe(text);
    expect(save(load(JSON.stringify(JSON.parse(text), null, 2)))).toBe(text);
  });

  test("continues bit for bit", () => {
    const unbroken = load(text);
    teach(unbroken, LATER.slice(0, 6), diet);
    const resumed = load(save(unbroken));
    for (const value of [unbroken, resumed]) teach(value, LATER.slice(6), diet);
    expect([save(resumed), ask(resumed, diet)]).toEqual([save(unbroken), ask(unbroken, diet)]);
  });

  test("is refused when it is cut short", () => {
    const random = new Random(1);
    for (const length of [0, 20, text.length - 1, ...Array.from({ length: 15 }, () => random.below(text.length))]) {
      expect(() => load(text.slice(0, length))).toThrow(/truncated/);
    }
  });

  test("is refused, or is read the same, when a character is changed, added or lost", () => {
    const random = new Random(2);
    for (let i = 0; i < 60; i++) {
      const at = random.below(text.length);
      const damaged = text.slice(0, at) + ["", ...'09Ae-.,"}é\0'][random.below(12)] + text.slice(at + random.below(2));
      expect(unlessRefused(() => save(load(damaged))) ?? text, damaged).toBe(text);
    }
  });

  test("with a value changed and the checksum made right, is refused, or is read as written and works", () => {
    const { content } = JSON.parse(text);
    const all = mutations(content, "content");
    const random = new Random(3);
    const faults = [];
    let refused = 0;
    for (let i = 0; i < MUTATIONS && all.length > 0; i++) {
      const [[parent, key, replacement, path]] = all.splice(random.below(all.length), 1);
      const original = parent[key];
      parent[key] = replacement;
      const changed = sealed(content);
      parent[key] = original;
      const note = (fault) => faults.push(`${path} = ${JSON.stringify(replacement)?.slice(0, 40)}: ${fault}`);
      try {
        const value = unlessRefused(() => load(changed));
        if (value === undefined) {
          refused++;
          continue;
        }
        if (contentOf(save(value)) !== contentOf(changed) && !TIDIED.some((field) => field.test(path))) note("misread");
        const said = [unlessRefused(() => ask(value, diet))];
        unlessRefused(() => teach(value, LATER.slice(0, 4), diet));
        said.push(unlessRefused(() => ask(value, diet)));
        if (JSON.stringify(said).includes('"NaN"')) note("answers NaN");
      } catch (error) {
        note(error);
      }
    }
    expect(faults).toEqual([]);
    expect(refused).toBeGreaterThan(0);
  });
});
