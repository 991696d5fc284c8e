import { load, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { expectClose } from "../support/compare.js";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";
import { BAD_VALUES, raggedRow, SPELLINGS } from "./rows.js";
import { OPTIMIZERS } from "./subjects.js";

describe.each(Object.entries(OPTIMIZERS))("%s", (_, make) => {
  const random = new Random(2);
  const gradients = Array.from({ length: 40 }, (_, i) => raggedRow(random, i));

  /** The weights after each step, and the optimizer's state at the end. */
  function course(stream, w = {}, between = (optimizer, _w) => optimizer) {
    let optimizer = make();
    const path = stream.map((g) => {
      optimizer = between(optimizer, w);
      expect(optimizer.step(optimizer.lookAhead(w), g)).toBe(w);
      return w instanceof Map ? Object.fromEntries(w) : { ...w };
    });
    return { path, saved: save(optimizer) };
  }
  const plain = course(gradients);

  test("moves a weight against its gradient", () => {
    const { a, b } = make().step({ a: 0.5, b: 0.5 }, { a: 1, b: -1 });
    expect(a).toBeLessThan(0.5);
    expect(b).toBeGreaterThanOrEqual(0.5);
  });

  test("gives each feature a finite weight from the step in which it appears", () => {
    const seen = new Set();
    for (const [i, w] of plain.path.entries()) {
      for (const name of Object.keys(gradients[i])) seen.add(name);
      expect(new Set(Object.keys(w))).toEqual(seen);
      expect(Object.values(w).every(Number.isFinite)).toBe(true);
    }
  });

  test("leaves its gradients untouched", () => {
    expect(course(gradients.map((g) => Object.freeze({ ...g })))).toEqual(plain);
    const [optimizer, w, g] = [make(), new Float64Array(3), Float64Array.of(1, -2, 3)];
    for (let i = 0; i < 3; i++) optimizer.step(w, g);
    expect([...g]).toEqual([1, -2, 3]);
  });

  test.each(Object.entries(SPELLINGS))("gives the same bits for %s", (_, spell) => {
    expect(course(gradients.map((g) => spell(g, random)))).toEqual(plain);
  });

  test("gives the same bits for weights in a Map, an array or a typed array", () => {
    expect(course(gradients, new Map())).toEqual(plain);
    const dense = Array.from({ length: 20 }, () => random.vector(5));
    const named = course(dense.map((g) => ({ ...g })));
    expect(course(dense, new Float64Array(5))).toEqual(named);
    expect(
      course(
        dense.map((g) => [...g]),
        [0, 0, 0, 0, 0],
      ),
    ).toEqual(named);
  });

  // Forgetting puts eps back one slot at a time, so there the order of the slots counts.
  test.skipIf(make().forgetting < 1)("does not depend on how the features' names sort", () => {
    const renamed = (x) =>
      Object.fromEntries(Object.entries(x).map(([name, value]) => [name === "a" ? "z" : name, value]));
    expectClose(course(gradients.map(renamed)).path, plain.path.map(renamed), 1e-9);
  });

  test("is not changed, nor are the weights, by a gradient that it refuses", () => {
    const refused = course(gradients, {}, (optimizer, w) => {
      const bad = [...BAD_VALUES, "Oslo"][optimizer.steps % 7];
      expectRefusal(() => optimizer.step(w, { a: 1, fresh: 2, z: bad }), '"z"');
      expectRefusal(() => optimizer.step({ ...w, a: "heavy" }, { a: 1, fresh: 2 }), '"a"');
      return optimizer;
    });
    expect(refused).toEqual(plain);
  });

  test("continues bit for bit when it is saved and loaded before every step", () => {
    expect(course(gradients, {}, (optimizer) => load(save(optimizer)))).toEqual(plain);
  });
});
