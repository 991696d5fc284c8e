import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  AdaptiveClassifier,
  AdaptiveRegressor,
  Classifier,
  CurvatureMatrix,
  keyed,
  LinearRegression,
  load,
  MAE,
  Newton,
  Regressor,
  Rolling,
  SGD,
  save,
} from "online-newton";
import { loadFile, saveFile } from "online-newton/node";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { expectRefusal } from "../support/refusal.js";
import { edited, packed, sealed, unpacked } from "./support.js";

const model = new LinearRegression({ optimizer: new Newton() });
model.learnOne({ a: 1, b: 2 }, 3);
const text = save(model);

afterEach(() => vi.restoreAllMocks());

test("the manual's file is what save writes, and its checksum is the one described", () => {
  const shown = JSON.parse(/```json\n([^`]*)```/.exec(readFileSync("docs/format.md", "utf8"))[1]);
  const optimizer = new SGD();
  optimizer.step({}, { size: 1 });
  expect([JSON.stringify(shown), sealed(shown.content)]).toEqual([save(optimizer), save(optimizer)]);
});

test.each([
  ["a CSV file", "price,area,rooms,town\n100,20,1,Oslo\n", /not a saved online-newton model\.$/],
  ["other JSON", JSON.stringify({ format: "another", version: 1, content: {} }), /not a saved online-newton model/],
  ["an empty file", "", /truncated/],
  ["half a file", text.slice(0, text.length / 2), /truncated or damaged/],
  ["two files in one", text + text, /truncated or damaged/],
  ["an edited file", text.replace('"l2":0', '"l2":1'), /altered or damaged.*checksum/],
  ["a file without a checksum", text.replace(/,"checksum":"\w+"/, ""), /checksum/],
  ["a newer file", text.replace('"version":3', '"version":99'), /newer format version 99.*Upgrade/],
  ["a version that is no number", text.replace('"version":3', '"version":"1"'), /damaged.*version is "1"/],
  ["an unknown kind", sealed({ kind: "Forest", state: {} }), /unknown kind "Forest".*"classes"/],
  ["a kind that every object has", sealed({ kind: "constructor", state: {} }), /unknown kind "constructor"/],
  ["a wrong field", edited(text, (state) => delete state.weights), /LinearRegression\.weights must be an array of 2/],
  [
    "a part in the wrong place",
    edited(text, (state) => Object.assign(state, { optimizer: state.loss })),
    /optimizer is of the kind "Squared"/,
  ],
  ["endless nesting", sealed(undefined, `${"[".repeat(1e5)}${"]".repeat(1e5)}`), /nested too deeply/],
  ["bytes, not text", Buffer.from(text), /must be a string/],
])("%s is refused", (_, file, message) => expectRefusal(() => load(file), message));

test("`as` takes the class or a base of it, and refuses any other", () => {
  expect(load(text, { as: Regressor })).toBeInstanceOf(LinearRegression);
  expectRefusal(() => load(text, { as: Classifier }), /kind "LinearRegression", which is not the one asked for/);
  expectRefusal(() => load(text, { as: "LinearRegression" }), /^as must be a class/);
});

test("a field named __proto__ reaches no prototype", () => {
  const json = JSON.stringify(JSON.parse(text).content).replace(
    '"state":{',
    '"state":{"__proto__":{"l2":5,"taint":1},',
  );
  expect(save(load(sealed(undefined, json)))).toBe(text);
  expect("taint" in {}).toBe(false);
});

test("a text past maxBytes is refused before it is parsed", () => {
  const parse = vi.spyOn(JSON, "parse");
  expectRefusal(
    () => load(text, { maxBytes: text.length - 1 }),
    `${text.length} bytes, where the limit is ${text.length - 1}`,
  );
  expect(parse).not.toHaveBeenCalled();
  expect(save(load(text, { maxBytes: text.length }))).toBe(text);
});

describe("a small file that claims a large model takes no memory for it", () => {
  const names = Array.from({ length: 4000 }, (_, i) => `f${i}`);
  const claim = (value, fields) => edited(save(value), (state) => Object.assign(state, fields));

  /** The bytes of the arrays of doubles and of the WebAssembly memories that `action` asks for. */
  function allocated(action) {
    let bytes = 0;
    const counting = (Class, size) =>
      new Proxy(Class, {
        construct(target, options) {
          bytes += size(options[0]);
          return new target(...options);
        },
      });
    const { Memory } = WebAssembly;
    const Doubles = Float64Array;
    WebAssembly.Memory = counting(Memory, ({ initial }) => 65_536 * initial);
    globalThis.Float64Array = counting(Doubles, (length) => (typeof length === "number" ? 8 * length : 0));
    try {
      action();
    } finally {
      WebAssembly.Memory = Memory;
      globalThis.Float64Array = Doubles;
    }
    return bytes;
  }

  test("whereas a real matrix of that size is noticed", () => {
    expect(allocated(() => new CurvatureMatrix({ size: 4000 }).update(Array(4000).fill(0)))).toBeGreaterThan(5e7);
  });

  test.each([
    ["Newton", claim(new Newton(), { names }), /diagonal must be an array of 4000/],
    [
      "CurvatureMatrix",
      claim(new CurvatureMatrix({ size: 1 }), { size: 20_000 }),
      /diagonal must be an array of 20000/,
    ],
    ["AdaptiveClassifier", claim(new AdaptiveClassifier(), { classes: names, maxClasses: 10_000 }), /constant must be/],
  ])("%s", (_, file, message) => {
    expect(allocated(() => expectRefusal(() => load(file), message))).toBeLessThan(1e6);
  });

  test.each([
    ["AdaptiveRegressor", claim(new AdaptiveRegressor(), { maxDense: 4096, maxTail: 1e7 })],
    ["Rolling", claim(new Rolling({ metric: new MAE(), windowSize: 1 }), { windowSize: 1e15 })],
  ])("%s, whose limits are only limits", (_, file) => {
    expect(allocated(() => expect(save(load(file))).toBe(file))).toBeLessThan(1e6);
  });
});

test.each(["scales", "weights", "diagonal", "upper"])(
  "forged %s that overflow are refused, and give no NaN",
  (field) => {
    const learner = new AdaptiveRegressor();
    for (let i = 0; i < 50; i++) learner.learnOne({ a: i % 7, b: i % 3 }, i % 5);
    const forged = edited(save(learner), (state) => {
      state[field] = packed(unpacked(state[field]).fill(1e308));
    });
    expectRefusal(() => {
      const damaged = load(forged);
      for (const a of [-50, 50, 1, 2]) damaged.learnOne({ a, b: -a }, damaged.predictInterval({ a, b: -a }).length);
    }, /damaged/);
  },
);

test("keyed models within keyed models restore their innermost model once, not twice for each level", () => {
  let content = JSON.parse(text).content;
  const outer = JSON.parse(save(keyed({ by: "shop", create: () => new LinearRegression() }))).content;
  for (let depth = 0; depth < 10; depth++) content = { ...outer, state: { ...outer.state, blank: content } };
  const restore = vi.spyOn(LinearRegression, "restore");
  expect(save(load(sealed(content)))).toBe(sealed(content));
  expect(restore).toHaveBeenCalledOnce();
});

describe("a file on disk", () => {
  function scratchFile() {
    const folder = mkdtempSync(join(tmpdir(), "snapshot-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return join(folder, "model.json");
  }

  test("is refused by its size alone, with its name", () => {
    const path = scratchFile();
    writeFileSync(path, text);
    // A sparse file, which takes no room on the disk and is too long to be read as a string.
    truncateSync(path, 600e6);
    expectRefusal(
      () => loadFile(path, { maxBytes: 5e8 }),
      /model\.json: The saved model is too large: 600000000 bytes/,
    );
  });

  test("keeps names that are not ASCII, and stays whole when the next model cannot be saved", () => {
    const path = scratchFile();
    const named = new LinearRegression();
    named.learnOne({ größe: 1, "😀": 2, "\ud800": 3, "\u2028\n": 4 }, 1);
    saveFile(path, named);
    const unsaveable = new LinearRegression({ interceptLr: { get: () => 0.1 } });
    expectRefusal(() => saveFile(path, unsaveable), /scheduler cannot be saved/);
    expect(loadFile(path).weights).toEqual(named.weights);
  });
});
