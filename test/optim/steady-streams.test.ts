/** A stream that keeps its shape is moved to faster paths. They must give the bits and refusals of the general one. */
import { execFileSync } from "node:child_process";
import { AdaGrad, AdaptiveClassifier, LinearRegression, Newton, StandardScaler, save } from "online-newton";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { KERNELS, libraryOn } from "../support/kernels.js";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";

const STEADY = 1100;
const AWKWARD = ["__proto__", "constructor", "7", "", '"]; throw 1; //', "a\nb", "\\", "x"];

const recordOf = (names, values) => Object.fromEntries(names.map((name, i) => [name, values[i]]));
const mapOf = (record) => new Map(Object.entries(record));

/** Two models after the same stream: one has had it as records, and one as Maps. */
function twins(make, names) {
  const [byRecord, byMap] = [make(), make()];
  const random = new Random(1);
  const learn = (x) => {
    byRecord.learnOne(x, 1);
    byMap.learnOne(mapOf(x), 1);
  };
  for (let i = 0; i < STEADY; i++) learn(recordOf(names, random.vector(names.length)));
  return { byRecord, byMap, learn };
}

describe("records", () => {
  test("get code compiled for them once, which holds none of their names", () => {
    const compile = vi.spyOn(globalThis, "Function");
    onTestFinished(() => compile.mockRestore());
    twins(() => new LinearRegression(), ["private_one", "private_two"]);
    expect(compile).toHaveBeenCalledOnce();
    expect(compile.mock.calls.join()).not.toContain("private");
  });

  test.each([
    ["awkward names", AWKWARD],
    ["127 names", Array.from({ length: 127 }, (_, i) => `x${i}`)],
    ["128 names", Array.from({ length: 128 }, (_, i) => `x${i}`)],
  ])("with %s are learned as Maps are", (_, names) => {
    const { byRecord, byMap } = twins(() => new LinearRegression(), names);
    expect(save(byRecord)).toBe(save(byMap));
  });

  test.each([
    ["a text, a boolean and a gap", { a: "red", b: true, c: null }],
    ["one more field", { a: 1, b: 2, c: 3, d: 4 }],
    ["one field fewer", { a: 1, b: 2 }],
    ["another order", { c: 1, a: 2, b: 3 }],
    ["an inherited field", Object.assign(Object.create({ c: 3 }), { a: 1, b: 2 })],
  ])("may later come with %s", (_, x) => {
    const { byRecord, byMap, learn } = twins(() => new AdaptiveClassifier({ classes: [0, 1] }), ["a", "b", "c"]);
    learn(x);
    expect(save(byRecord)).toBe(save(byMap));
  });

  test.each([Number.POSITIVE_INFINITY, -1e101, "one", 10n ** 20n, {}])("are still refused for holding %o", (bad) => {
    const { byRecord } = twins(() => new LinearRegression(), ["a", "b"]);
    expectRefusal(() => byRecord.learnOne({ a: 1, b: bad }, 1), /feature "b"/, byRecord);
  });

  test.each([Newton, AdaGrad])("of weights are moved by %o as Maps are, and refused alike", (Rule) => {
    const [byRecord, byMap, record, map] = [new Rule(), new Rule(), { kept: 5 }, new Map([["kept", 5]])];
    const random = new Random(2);
    for (let i = 0; i < STEADY; i++) {
      const g = recordOf(AWKWARD, random.vector(AWKWARD.length));
      if (i % 100 === 50) g.x = null;
      if (i % 100 === 70) {
        Reflect.deleteProperty(record, "constructor");
        map.delete("constructor");
      }
      byRecord.step(record, g);
      byMap.step(map, mapOf(g));
    }
    expect(mapOf(record)).toEqual(map);
    const g = recordOf(AWKWARD, random.vector(AWKWARD.length));
    expectRefusal(() => byRecord.step(Object.assign(record, { x: "1" }), g), /weight "x"/, byRecord);
  });

  test("give River's result where code may not be compiled", () => {
    const flags = ["--disallow-code-generation-from-strings", "--input-type=module", "--eval"];
    const program = `
      import * as on from "online-newton";
      import { phishing } from "online-newton/datasets";
      const model = on.pipeline(new on.StandardScaler(), new on.LogisticRegression({ optimizer: new on.Newton() }));
      console.log(String(on.progressiveValScore(phishing(), model, new on.F1())));`;
    expect(execFileSync(process.execPath, [...flags, program], { encoding: "utf8" })).toBe("F1: 73.62%\n");
  });
});

test("a scaler keeps each feature's statistics through whole rows, gaps, subsets and new features", () => {
  const scaler = new StandardScaler();
  const rows = [{}, { a: 1, b: 10 }, { a: 3, b: 20 }, { a: 5, b: null }, { a: 7 }, { a: 9, b: 60, c: 2 }, { b: 30 }];
  for (const row of [...rows, { a: 11, b: 30, c: 4 }]) scaler.learnOne(row);
  expect(Object.fromEntries(scaler.means)).toEqual({ a: 6, b: 30, c: 3 });
  expect(scaler.transformOne({ c: 5, unknown: 8 })).toEqual({ c: 2, unknown: 0 });
});

describe.each(KERNELS)("Float64Arrays on the %s kernel", async (kernel) => {
  const library = await libraryOn(kernel);

  test("step as plain arrays do, while matrices of other sizes take turns", () => {
    const random = new Random(3);
    const make = (size) => ({ newton: new library.Newton({ lr: 0.3 }), w: new Float64Array(size) });
    const pairs = [1, 6, 8, 33, 515].map((size) => [make(size), { ...make(size), w: new Array(size).fill(0) }]);
    for (let round = 0; round < 6; round++) {
      for (const [typed, plain] of pairs) {
        const g = Float64Array.from(random.vector(typed.w.length));
        if (round === 3) g[0] = Number.NaN;
        typed.newton.step(typed.w, g);
        plain.newton.step(plain.w, [...g]);
        expect([...typed.w]).toEqual(plain.w);
      }
    }
    for (const [typed, plain] of pairs) expect(library.save(typed.newton) === library.save(plain.newton)).toBe(true);
  });

  test.each([0, 3, 4])("are refused for an infinity at position %i, and nothing changes", (position) => {
    const newton = new library.Newton();
    const ones = () => new Float64Array(5).fill(1);
    const w = newton.step(newton.step(ones(), ones()), ones());
    const before = [library.save(newton), [...w]];
    const bad = ones().fill(Number.POSITIVE_INFINITY, position, position + 1);
    expect(() => newton.step(w, bad)).toThrow(`feature "${position}"`);
    expect(() => newton.step(bad, ones())).toThrow(`weight "${position}"`);
    expect([library.save(newton), [...w]]).toEqual(before);
  });
});
