import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as library from "online-newton";
import { LabelJoin, load, Regressor, save, TableModel } from "online-newton";
import { learnFile, loadFile, predictFile } from "online-newton/node";
import { describe, expect, onTestFinished, test } from "vitest";
import { builtInClasses } from "../../src/snapshot/classes.js";
import { VERSION } from "../../src/snapshot/format.js";
import { expectClose } from "../support/compare.js";
import { makeSamples } from "./record/make.js";
import { ASKED, LATER, sampleRows } from "./record/rows.js";
import { ask, teach } from "./record/use.js";
import { writeSamples } from "./record/write.js";

const SAMPLES = "test/snapshot/samples";
const read = (...path) => readFileSync(join(...path), "utf8");

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "samples-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Absolute error, or the probability not given to the right class, over rows that no sample has learned. */
function errorOf(value, diet, rows) {
  const model = value instanceof TableModel || value instanceof LabelJoin ? value.model : value;
  const errors = rows.map(({ x, words, amount, size }) => {
    const features = diet.words ? { ...x, ...words } : x;
    if (model instanceof Regressor) return Math.abs(model.predictOne(features) - amount);
    return 1 - model.predictProbaOne(features).get(diet.sizes ? size : amount > 0);
  });
  return errors.reduce((sum, error) => sum + error);
}

/** What an older learner's answers keep by today's rules. Intervals are held by the long-trained samples. */
function lasting(value, said) {
  if (value instanceof Regressor) return said.map(([prediction]) => prediction);
  return JSON.parse(JSON.stringify(said, (field, part) => (["memo", "interval"].includes(field) ? undefined : part)));
}

/** The same times, and each prediction in the interval that was given then. */
function expectWithin(now, then) {
  if (then.prediction !== undefined) {
    expect(now.time).toEqual(then.time);
    expect([then.lower <= now.prediction, now.prediction <= then.upper]).toEqual([true, true]);
  } else if (Array.isArray(then)) for (const [i, item] of then.entries()) expectWithin(now[i], item);
  else expect(now).toEqual(then);
}

describe.each(readdirSync(SAMPLES))("format %s", (version) => {
  const expected = JSON.parse(read(SAMPLES, version, "expected.json"));

  test("has an expectation for each of its files", () => {
    const names = [...Object.keys(expected), "expected"].map((name) => `${name}.json`);
    expect(readdirSync(join(SAMPLES, version)).sort()).toEqual(names.sort());
  });

  describe.each(Object.entries(expected))("%s", (name, { diet, opened, later }) => {
    const text = read(SAMPLES, version, `${name}.json`);

    test("opens whole, and answers as it did", () => {
      const value = load(text);
      // Only the current version is written back in the same form. It may have gained fields.
      if (version === `v${VERSION}`) expect(JSON.parse(save(value)).content).toMatchObject(JSON.parse(text).content);
      if (version !== `v${VERSION}` && name.endsWith("Forecaster")) {
        expectWithin(ask(value, diet), opened);
      } else if (version === `v${VERSION}` || !/"kind":"(Frozen)?(Adaptive|Boosted|Pending)/.test(text)) {
        expectClose(ask(value, diet), opened, 1e-12);
      } else {
        expectClose(...[ask(value, diet), opened].map((said) => lasting(value, said)), 0.02);
      }
    });

    if (later !== undefined) {
      test("goes on learning as it did", () => {
        const value = load(text);
        teach(value, LATER, diet);
        expectClose(ask(value, diet), later, 1e-9);
      });
    } else if (/"kind":"(Adaptive|Boosted)/.test(text)) {
      test("goes on learning, and follows a target that has turned around", () => {
        const turned = sampleRows(40, 340).map((row) => {
          return { ...row, amount: -row.amount, size: { large: "small", small: "large" }[row.size] ?? row.size };
        });
        const value = load(text);
        const before = errorOf(value, diet, turned.slice(270));
        teach(value, turned.slice(0, 270), diet);
        expect(errorOf(value, diet, turned.slice(270))).toBeLessThan(0.6 * before);
      });
    }

    if (!name.startsWith("TableModel")) return;
    test("predicts a file, and learns another, with no column named", async () => {
      const folder = scratch();
      const [input, output] = [join(folder, "new.csv"), join(folder, "out.csv")];
      const path = join(SAMPLES, version, `${name}.json`);
      const model = loadFile(path, { as: TableModel });
      const y = { binary: "yes", multiclass: "large", regression: 2 }[model.task];
      const [{ x, words }] = ASKED;
      writeFileSync(input, `y,note,shop,b,a\n${[y, words.note, words.shop, x.b, x.a].join()}\n`);
      await predictFile(model, input, { output });
      const [[{ prediction }]] = opened;
      const written = read(output).split("\n")[1].split(",")[0];
      expectClose(model.task === "regression" ? Number(written) : written, prediction, 1e-5);
      model.finish();
      expect((await learnFile(input, { load: path })).model.rows).toBe(model.rows + 1);
    });
  });
});

const made = await makeSamples();
const kindsOf = (names) => [...new Set(names.map((name) => name.split(/[-.]/)[0]))].sort();

test("load knows every exported kind, and each has a sample and a place in the manual", () => {
  const known = builtInClasses().map(({ kind }) => kind);
  const exported = Object.values(library).flatMap((value) => value.kind ?? []);
  expect(known).toEqual(expect.arrayContaining(exported));
  expect(kindsOf(made.map(({ name }) => name)), "Add it to test/snapshot/record/make.ts").toEqual(known.sort());
  const files = readdirSync(join(SAMPLES, `v${VERSION}`)).filter((file) => file !== "expected.json");
  expect(kindsOf(files), "Run npm run samples").toEqual(known);
  expect(known.filter((kind) => !read("docs/format.md").includes(`\`${kind}\``))).toEqual([]);
});

test("samples are only added to, unless forced", () => {
  const root = scratch();
  const onDisk = () => read(root, SAMPLES, `v${VERSION}`, "Newton.json");
  const [first, second] = made;
  const changed = { ...first, text: save(new library.Newton()) };
  writeSamples(root, [first], false);
  expect(writeSamples(root, [changed, second], false)).toEqual({ written: [second.name], kept: ["Newton"] });
  expect(onDisk()).toBe(first.text);
  writeSamples(root, [changed], true);
  expect(onDisk()).toBe(changed.text);
});
