import { Classifier, load, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";
import { BAD_VALUES, raggedRow, SPELLINGS } from "./rows.js";
import { MODELS } from "./subjects.js";

describe.each(MODELS)("$name", ({ make, words, classes }) => {
  const classifies = make() instanceof Classifier;
  const label = (score) => {
    if (!classifies) return score;
    return classes ? "pqrs"[Math.min(Math.max(Math.floor(score) + 2, 0), classes - 1)] : score > 0;
  };
  const random = new Random(1);
  const rows = Array.from({ length: 60 }, (_, i) => {
    const x = raggedRow(random, i, words);
    return [x, label(x.a + (x.late ?? 0)), 1 + (i % 3) / 2];
  });
  const [last] = rows.at(-1);
  const answer = (model, x) => (classifies ? [model.predictOne(x), ...model.predictProbaOne(x)] : model.predictOne(x));

  /** What a model predicts for each row before it learns it, and its state at the end. */
  function course(stream, between = (model, _x, _y) => model) {
    let model = make();
    const answers = stream.map(([x, y, weight]) => {
      model = between(model, x, y);
      const before = answer(model, x);
      model.learnOne(x, y, weight);
      return before;
    });
    return { answers, saved: save(model) };
  }
  const plain = course(rows);

  test("learns, with finite predictions, while features appear and vanish", () => {
    expect(plain.answers.flat(2).filter((value) => typeof value === "number" && !Number.isFinite(value))).toEqual([]);
    const model = load(plain.saved);
    const score = (x) => (classifies ? model.predictProbaOne(x).get(label(9)) : model.predictOne(x));
    expect(score({ ...last, a: 1 })).toBeGreaterThan(score({ ...last, a: -1 }));
    expect(score({ ...last, late: 1 })).toBeGreaterThan(score({ ...last, late: -1 }));
  });

  test("gives a feature that it never learned no say", () => {
    const model = load(plain.saved);
    expect(answer(model, { ...last, unheard: 7 })).toEqual(answer(model, last));
  });

  test("leaves its rows untouched, and keeps no reference to them", () => {
    const model = make();
    const reused = new Map();
    for (const [x, y, weight] of rows) {
      reused.clear();
      for (const [name, value] of Object.entries(x)) reused.set(name, value);
      answer(model, reused);
      model.learnOne(reused, y, weight);
      expect([...reused]).toEqual(Object.entries(x));
    }
    reused.clear();
    expect(save(model)).toBe(plain.saved);
    expect(course(rows.map(([x, ...rest]) => [Object.freeze({ ...x }), ...rest]))).toEqual(plain);
  });

  test.each(Object.entries(SPELLINGS))("gives the same bits for %s", (_, spell) => {
    expect(course(rows.map(([x, ...rest]) => [spell(x, random), ...rest]))).toEqual(plain);
  });

  test("is not changed by predicting", () => {
    const pester = (model, x) => {
      const strange = { ...x, a: 900, unheard: 1, ...(words && { shop: "west", note: "green" }) };
      model.predictPending(x);
      model.predictPending(strange);
      answer(model, strange);
      model.strongest();
      model.explainOne?.(x, undefined);
      model.predictInterval?.(strange);
      return model;
    };
    // A classifier that knows no class has nothing to explain.
    expect(course(rows, (model, x) => (x === rows[0][0] || x === rows[1][0] ? model : pester(model, x)))).toEqual(
      plain,
    );
  });

  test("is not changed by another model that learns in turn", () => {
    const other = make();
    const interleaved = course(rows, (model, x, y) => {
      model.predictOne(x);
      other.learnOne(x, y);
      other.predictOne(x);
      return model;
    });
    expect(interleaved).toEqual(plain);
  });

  test("is not changed by a row that it refuses", () => {
    let turn = 0;
    const refused = course(rows, (model, x, y) => {
      const novel = { ...x, fresh: 2, ...(words && { shop: "west", note: "green" }) };
      const bad = { ...novel, z: BAD_VALUES[turn % BAD_VALUES.length] };
      expectRefusal(() => model.learnOne(bad, y), '"z"');
      expectRefusal(() => model.predictOne(bad), '"z"');
      expectRefusal(() => model.learnOne(novel, [undefined, null, Number.NaN][turn % 3]), /(label|target) y/);
      expectRefusal(() => model.learnOne(novel, y, [-1, Number.NaN, "1"][turn % 3]), /weight/);
      if (!words) expectRefusal(() => model.learnOne({ ...novel, z: "Oslo" }, y), '"z"');
      turn++;
      return model;
    });
    expect(refused).toEqual(plain);
  });

  test("continues bit for bit when it is saved and loaded before every row", () => {
    expect(course(rows, (model) => load(save(model)))).toEqual(plain);
  });

  test("learns late labels the same when the waiting rows are saved and loaded", () => {
    const delayed = (keep) => {
      const [model, waiting] = [make(), []];
      for (const [x, y, weight] of rows) {
        waiting.push([keep(model.predictPending(x)), y, weight]);
        if (waiting.length > 3) model.learnPending(...waiting.shift());
      }
      return save(model);
    };
    expect(delayed((pending) => load(save(pending)))).toBe(delayed((pending) => pending));
  });
});
