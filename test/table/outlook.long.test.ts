import { describe, expect, test } from "vitest";
import { load, save, TableModel } from "../../src/index.js";
import { caveats } from "../../src/table/caveats.js";
import { random } from "../cli/run.js";
import { feed, modelOf, normal, rmseOn } from "./support.js";

/** y = 2x + a level that wanders with the given step + noise of deviation 1. */
function wandering(count, step, seed = 1) {
  const next = random(seed);
  let level = 0;
  return Array.from({ length: count }, () => {
    level = 0.99 * level + step * normal(next);
    const x = normal(next);
    return { x, y: 2 * x + level + normal(next) };
  });
}

function shops(count, keys, seed = 1) {
  const next = random(seed);
  return Array.from({ length: count }, () => {
    const [shop, x] = [Math.floor(keys * next() ** 3), normal(next)];
    return { shop: `s${shop}`, x, y: ((shop % 5) - 2) * x + normal(next) };
  });
}

const codes = (model) => caveats(model).map(({ code }) => code);

describe("the loss to expect is, as a median over streams, within a fifth of the one that follows", () => {
  const wanders = (step) => (seed) => wandering(step > 0 ? 20_000 : 4000, step, seed);
  test.each([
    ["on rows in any order", wanders(0), {}],
    ["when the level wanders", wanders(0.5), {}],
    ["with late labels", wanders(0.5), { delay: 20 }],
    ["for a Newton pipeline", wanders(0.5), { optimizer: "newton", lr: 1, eps: 1 }],
    ["for hundreds of keys of unequal sizes", (seed) => shops(3000, 400, seed), { by: "shop" }],
  ])("%s", (_, stream, options) => {
    const misses = [1, 2, 3, 4, 5].map(stream).map((rows) => {
      const cut = 0.8 * rows.length;
      const model = feed(modelOf(rows[0], options), rows.slice(0, cut));
      return Math.abs(model.outlook().expectedLoss / rmseOn(model.freeze(), rows.slice(cut)) - 1);
    });
    expect(misses.sort((a, b) => a - b)[2]).toBeLessThan(0.2);
  });
});

test("the latest loss and the last label's are those of the rows themselves", () => {
  const rows = wandering(600, 0.5);
  const model = modelOf(rows[0]);
  const errors = rows.map((row) => {
    const error = model.predictOne(row).prediction - row.y;
    model.learnOne(row);
    return error;
  });
  const rootMeanSquare = (values) => Math.sqrt(values.reduce((sum, value) => sum + value ** 2, 0) / values.length);
  expect(model.outlook()).toMatchObject({
    recentRows: 120,
    recentLoss: expect.closeTo(rootMeanSquare(errors.slice(-120)), 10),
    lastLabelLoss: expect.closeTo(rootMeanSquare(rows.slice(1).map(({ y }, i) => y - rows[i].y)), 10),
  });
});

test.each([
  ["one model", wandering(900, 0.5), {}],
  ["keys and late labels", shops(900, 200), { by: "shop", delay: 7 }],
])("saving and loading on the way changes no byte of the end, with %s", (_, rows, options) => {
  let model = modelOf(rows[0], options);
  for (let start = 0; start < rows.length; start += 149) {
    model = load(save(feed(model, rows.slice(start, start + 149))), { as: TableModel });
  }
  expect(save(model)).toBe(save(feed(modelOf(rows[0], options), rows)));
});

test("a row that the model refuses leaves no trace", () => {
  const rows = shops(200, 3);
  const model = modelOf(rows[0], { by: "shop", maxKeys: 3 });
  for (const [i, row] of rows.entries()) {
    model.learnOne(row);
    if (model.model.size === 3) expect(() => model.learnOne({ ...row, shop: `new${i}` })).toThrow(/limit/);
  }
  expect(save(model)).toBe(save(feed(modelOf(rows[0], { by: "shop", maxKeys: 3 }), rows)));
});

test("the copies of a keyed model do not grow with its keys", () => {
  const rows = shops(6000, 5000);
  const model = feed(modelOf(rows[0], { by: "shop" }), rows);
  expect(save(model).length).toBeLessThan(1.1 * save(model.model).length);
});

test("a frozen model is small, keeps the figures, stays as it was, and refuses to learn", () => {
  const rows = wandering(3000, 0.5).map(({ x, y }) => ({ x, y: y > 0 }));
  const model = feed(modelOf(rows[0]), rows.slice(0, 2000));
  const frozen = model.freeze();
  const [text, figures] = [save(frozen), [model.rows, model.metrics.map(String), model.outlook()]];
  expect(text.length).toBeLessThan(save(model).length / 10);
  feed(model, rows.slice(2000));
  expect(save(frozen)).toBe(text);
  const loaded = load(text, { as: TableModel });
  expect([loaded.rows, loaded.metrics.map(String), loaded.outlook()]).toEqual(figures);
  expect(loaded.predictOne({ x: 1 })).toEqual(frozen.predictOne({ x: 1 }));
  expect(() => loaded.learnOne(rows[0])).toThrow(expect.objectContaining({ code: "frozen" }));
});

describe("caveats", () => {
  const learned = (rows, options) => feed(modelOf(rows[0], options), rows);
  const byTarget = (rows) => rows.toSorted((a, b) => a.y - b.y);
  const classes = (rows, cut) => rows.map(({ x, y }) => ({ x, y: y > cut }));

  test("rows in random order get none, however few they are and however rare a class is", () => {
    for (let seed = 1; seed <= 12; seed++) {
      const rows = wandering(10 * seed ** 2, 0, seed);
      for (const each of [rows, classes(rows, 0), classes(rows, 5)]) expect(codes(learned(each))).toEqual([]);
    }
  });

  test("an exact rule in random order is not put down to the order", () => {
    const next = random(1);
    const rows = Array.from({ length: 2000 }, () => normal(next)).map((x) => ({ x, y: 3 * x }));
    expect(codes(learned(rows))).toEqual([]);
    expect(codes(learned(classes(rows, 0)))).not.toContain("order");
  });

  test("a rule that keeps turning, under labels without runs, gets the one on the frozen model", () => {
    const next = random(1);
    const rows = Array.from({ length: 4000 }, () => normal(next)).map((x, i) => ({ x, y: x > 0 === i % 1000 < 500 }));
    expect(codes(learned(rows))).toEqual(["stale"]);
  });

  test("a wandering level gets the one on order, unless the model does not follow it", () => {
    expect(codes(learned(wandering(4000, 0.5)))).toEqual(["order", "last-label"]);
    expect(codes(learned(classes(wandering(4000, 0.5), 0)))).toEqual(["order", "last-label"]);
    expect(codes(learned(wandering(4000, 0.5), { drift: false }))).toEqual([]);
  });

  test.each([
    ["rising numbers", byTarget(wandering(200, 0))],
    ["falling whole numbers", byTarget(wandering(200, 0).map(({ x, y }) => ({ x, y: Math.round(y / 3) }))).reverse()],
    ["two classes", byTarget(classes(wandering(200, 0), 0))],
    ["two sorted files in one", [1, 2].flatMap((seed) => byTarget(classes(wandering(200, 0, seed), 0)))],
  ])("%s are sorted", (_, rows) => {
    expect(codes(learned(rows))).toContain("sorted");
  });

  test("each key's first row is a blind guess", () => {
    const rows = shops(600, 4).map((row) => ({ ...row, y: row.y + 1000 }));
    const [note] = caveats(learned(rows, { by: "shop" }));
    expect(note.phrase.join("")).toMatch(/each key's first row.* RMSE since is 1\./);
  });
});
