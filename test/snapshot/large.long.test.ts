import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import {
  InputError,
  keyed,
  LabelJoin,
  LinearRegression,
  load,
  Newton,
  pipeline,
  StandardScaler,
  save,
} from "online-newton";
import { loadFile, saveFile } from "online-newton/node";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Cursor } from "../../src/snapshot/cursor.js";
import { restore } from "../../src/snapshot/load.js";
import { readLarge } from "../../src/snapshot/read-large.js";
import { writeSaved } from "../../src/snapshot/save.js";
import { fromVersion2 } from "../../src/snapshot/v2/index.js";
import { workspace } from "../cli/run.js";
import { expectRefusal } from "../support/refusal.js";
import { sealed } from "./support.js";

vi.mock("../../src/snapshot/v2/index.js", { spy: true });
afterEach(() => {
  vi.restoreAllMocks();
  vi.mocked(fromVersion2).mockReset();
});

const newton = () => new LinearRegression({ optimizer: new Newton({ lr: 1, eps: 1 }) });

function wide(features) {
  const model = newton();
  for (let row = 1; row < 4; row++) {
    model.learnOne(Object.fromEntries(Array.from({ length: features }, (_, i) => [`f${i}`, Math.sin(row * i)])), row);
  }
  return model;
}

function shops(count, create = newton) {
  const model = keyed({ by: "shop", create });
  for (let i = 0; i < count; i++) model.learnOne({ shop: `größe 😀 "${i}\\],\ud800`, a: i / 7, b: -0 }, i);
  return model;
}

function waiting() {
  const joined = new LabelJoin({ model: shops(300) });
  for (let id = 0; id < 6000; id++) joined.predict(id, { shop: "Oslo", a: id });
  return joined;
}

/** `loadFile`'s way with a large file, for a text of any size. */
function streamed(text, options = { classes: [] }) {
  const bytes = Buffer.from(text);
  const cursor = new Cursor(bytes.length, (into, position) => bytes.copy(into, 0, position));
  try {
    return restore(readLarge(cursor, options.classes), options);
  } finally {
    cursor.close();
  }
}

/** As another language's JSON library would write it back. */
const respelled = (text) =>
  JSON.stringify(JSON.parse(text), null, "\t")
    .replace(/[^\0-~]|\//g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replaceAll('"lr": 1,', '"lr": 1.0e0 ,')
    .replaceAll("\n", "\r\n");

test.each([
  ["many keys", () => shops(4000)],
  ["one large matrix", () => wide(500)],
  ["large matrices in a list", () => shops(3, () => pipeline(new StandardScaler(), wide(250)))],
  ["many waiting rows", waiting],
])("a file of %s is the text of save, and loads whole however it is spelled", (_, make) => {
  const path = join(workspace().cwd, "model.json");
  const model = make();
  const text = save(model);
  saveFile(path, model);
  expect(statSync(path).size).toBeGreaterThan(2 ** 19);
  expect(readFileSync(path, "utf8") === text && text === sealed(JSON.parse(text).content)).toBe(true);
  expect(save(load(text)) === text && save(streamed(text)) === text).toBe(true);
  writeFileSync(path, respelled(text));
  expect(save(loadFile(path)) === text).toBe(true);
});

test("each key's model is taken, written, parsed and restored in its turn", () => {
  const model = shops(4000);
  const snapshot = vi.spyOn(LinearRegression.prototype, "snapshot");
  const taken = [];
  writeSaved(model, () => taken.push(snapshot.mock.calls.length));
  expect(Math.max(...taken.map((count, i) => count - (taken[i - 1] ?? 0)))).toBeLessThan(400);

  const path = join(workspace().cwd, "model.json");
  saveFile(path, model);
  const [parse, restored] = [vi.spyOn(JSON, "parse"), vi.spyOn(LinearRegression, "restore")];
  expect(loadFile(path).size).toBe(4000);
  expect(parse.mock.calls.filter(([text]) => text.length > 2 ** 16)).toEqual([]);
  const [first] = restored.mock.invocationCallOrder;
  expect(parse.mock.invocationCallOrder.filter((order) => order > first).length).toBeGreaterThanOrEqual(4000);
});

describe("a large file of version 2", () => {
  const older = (text) => text.replace('"version":3', '"version":2');

  test("has each key's model parsed, migrated and restored in its turn", () => {
    const text = save(shops(2000));
    const migration = vi.fn((state) => ({ ...state, l2: state.l2 + 1 }));
    vi.mocked(fromVersion2).mockReturnValue({ LinearRegression: migration });
    const restored = vi.spyOn(LinearRegression, "restore");
    const copy = streamed(older(text));
    const [first] = restored.mock.invocationCallOrder;
    expect(migration.mock.invocationCallOrder.filter((order) => order < first).length).toBeLessThan(3);
    expect(JSON.stringify(JSON.parse(save(copy)).content)).toBe(
      JSON.stringify(JSON.parse(text).content).replaceAll('"l2":0', '"l2":1'),
    );
  });

  test("keeps what a migration changes in the parts that were left in the file", () => {
    const text = older(save(shops(2, () => wide(250))));
    vi.mocked(fromVersion2).mockReturnValue({
      KeyedRegressor(state) {
        state.models[0].state.intercept = 5;
        state.models[0].state.optimizer.state.inverse.upper[0] = 0.25;
        state.models[1].state = state.blank.state;
        return state;
      },
    });
    const expected = save(load(text));
    expect(expected).toContain('"intercept":5');
    expect(save(streamed(text)) === expected).toBe(true);
  });
});

test("a large blank model makes new keys after the file is closed", () => {
  const model = shops(1, () => wide(250));
  const copy = streamed(save(model));
  for (const each of [model, copy]) each.learnOne({ shop: "new", f1: 1 }, 2);
  expect(save(copy) === save(model)).toBe(true);
});

test("a user's class may read its state after the file is closed", () => {
  class Later {
    static kind = "my.Later";
    static restore = (state) => new Later(() => state.child("model"));
    constructor(readonly make) {}
    snapshot = () => ({ kind: Later.kind, state: { model: this.make() } });
  }
  const text = save(new Later(() => shops(500)));
  expect(save(streamed(text, { classes: [Later] })) === text).toBe(true);
});

test.each(["keyed-multiclass", "run-regression"])("the release's %s is migrated piece by piece too", (name) => {
  const { saved } = JSON.parse(gunzipSync(readFileSync(`test/snapshot/release/v1/${name}.json.gz`)).toString());
  const roomy = JSON.stringify(JSON.parse(saved), null, 8).replaceAll("\n", `\n${" ".repeat(200)}`);
  expect(save(streamed(roomy)) === save(load(saved))).toBe(true);
});

test("an array in one long string, as version 1 has it, is read", () => {
  const text = save(wide(250));
  const joined = JSON.stringify(JSON.parse(text).content).replace(/"\$f64":\[(.*?)\]/g, (_, pieces) => {
    return `"$f64":${pieces.replaceAll('","', "")}`;
  });
  expect(save(streamed(sealed(undefined, joined))) === text).toBe(true);
});

describe("a large file that is damaged", () => {
  const text = save(shops(250));

  test.each([
    ["another JSON file", JSON.stringify({ rows: Array(1e5).fill(1) }), /not a saved/],
    ["half a file", text.slice(0, text.length / 2), /truncated or damaged/],
    ["all but the last character", text.slice(0, -1), /truncated or damaged/],
    ["two files in one", text + text, /truncated or damaged/],
    ["a comma too many", text.replace('"models":[', '"models":[,'), /not valid JSON/],
    ["a trailing comma", text.replace(/\]\}\},"checksum/, ',]}},"checksum'), /not valid JSON/],
    ["no checksum", text.replace(/,"checksum":"\w+"/, ""), /checksum/],
    ["no content", text.replace('"content"', '"other"'), /damaged/],
    ["a newer file", text.replace('"version":3', '"version":4'), /newer format/],
    ["endless nesting", sealed(undefined, `${"[".repeat(1e5)}${"]".repeat(1e5)}`), /nested too deeply/],
  ])("%s is refused", (_, file, message) => expectRefusal(() => streamed(file), message));

  test("is refused wherever a character is changed or lost", () => {
    const change = fc.tuple(fc.nat(text.length - 1), fc.constantFrom("", "7", '"', "]", "}", ",", "\\", "x"));
    const refused = ([at, character]) => {
      const file = text.slice(0, at) + character + text.slice(at + 1);
      // The 17th digit of a number may change without changing the number.
      fc.pre(!(/\d/.test(text[at]) && /^\d?$/.test(character)) && file !== text);
      expect(() => streamed(file)).toThrow(InputError);
    };
    fc.assert(fc.property(change, refused), { seed: 1, numRuns: 150 });
  });
});
