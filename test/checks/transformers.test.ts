import { AdaptiveClassifier, LogisticRegression, load, pipeline, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";
import { raggedRow, SPELLINGS } from "./rows.js";
import { TRANSFORMERS } from "./subjects.js";

describe.each(TRANSFORMERS)("$name", ({ make, words }) => {
  const random = new Random(3);
  const rows = Array.from({ length: 40 }, (_, i) => Object.freeze(raggedRow(random, i, words)));
  const novel = { a: 900, fresh: 2, ...(words && { note: "green" }) };

  function course(stream, between = (transformer) => transformer) {
    let transformer = make();
    const outputs = stream.map((x) => {
      transformer = between(transformer);
      transformer.learnOne(x);
      return transformer.transformOne(x);
    });
    return { outputs, saved: save(transformer) };
  }
  const plain = course(rows);

  test.each(Object.entries(SPELLINGS))("gives the same bits for %s", (_, spell) => {
    expect(course(rows.map((x) => spell(x, random)))).toEqual(plain);
  });

  test("is not changed by transforming", () => {
    expect(course(rows, (transformer) => transformer.transformOne(novel) && transformer)).toEqual(plain);
  });

  test("is not changed by a row that it, or the model after it, refuses", () => {
    const refused = course(rows, (transformer) => {
      expectRefusal(() => transformer.learnOne({ ...novel, z: 1e200 }), '"z"');
      for (const model of [new LogisticRegression(), new AdaptiveClassifier({ classes: [0, 1], maxClasses: 2 })]) {
        expectRefusal(() => pipeline(transformer, model).learnOne(novel, "third"), '"third"', model);
      }
      return transformer;
    });
    expect(refused).toEqual(plain);
  });

  test("continues bit for bit when it is saved and loaded before every row", () => {
    expect(course(rows, (transformer) => load(save(transformer)))).toEqual(plain);
  });
});
