import { AdaptiveRegressor, BoostedClassifier, BoostedRegressor, load, save } from "online-newton";
import { afterEach, expect, test, vi } from "vitest";
import { treeKernel, useTreeKernel } from "../../../src/kernel/tree-kernel.js";
import { sealed } from "../../snapshot/support.js";
import { expectRefusal } from "../../support/refusal.js";
import { fare, ring, stream, taught, xor } from "./streams.js";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  useTreeKernel("wasm");
});

const SUBJECTS = [
  ["a regressor", () => new BoostedRegressor({ maxRows: 300 }), fare],
  ["a regressor that samples its rows", () => new BoostedRegressor({ maxRows: 300, drift: false }), fare],
  [
    "a classifier whose rule changes",
    () => new BoostedClassifier({ maxRows: 500 }),
    (random, i) => xor(random, i > 600),
  ],
  ["a classifier of three classes", () => new BoostedClassifier({ maxRows: 300 }), ring],
];

test.each(SUBJECTS)("%s resumes exactly, also in the middle of a forest", (_, make, row) => {
  const rows = stream(900, row);
  let model = make();
  let [last, growing] = [0, 0];
  for (const [i, [x, y]] of rows.entries()) {
    model.learnOne(x, y);
    const isGrowing = i - last >= 70 && model.snapshot().state.trees.growing !== undefined;
    if (!isGrowing && i - last < 140) continue;
    [model, last, growing] = [load(save(model)), i, growing + Number(isGrowing)];
  }
  expect(growing).toBeGreaterThan(3);
  expect(save(model) === save(taught(make(), rows))).toBe(true);
});

test.each(SUBJECTS)("%s has the same bits without WebAssembly", (_, make, row) => {
  const rows = stream(400, row);
  expect(treeKernel().kind).toBe("wasm");
  const expected = save(taught(make(), rows));
  vi.stubGlobal("WebAssembly", undefined);
  expect(useTreeKernel("wasm")).toBe("js");
  expect(save(taught(make(), rows)) === expected).toBe(true);
});

test("no call grows more than one tree, or than a few small ones", () => {
  const model = new BoostedRegressor();
  const open = vi.spyOn(treeKernel(), "open");
  let [trees, mostRows] = [0, 0];
  for (const [x, y] of stream(4500, fare)) {
    model.learnOne(x, y);
    const sizes = open.mock.calls.map(([{ pairs }]) => pairs.length / 2);
    trees += sizes.length;
    if (sizes.length > 1) mostRows = Math.max(mostRows, sizes.length * sizes[0]);
    open.mockClear();
  }
  expect(trees).toBeGreaterThan(1000);
  expect(mostRows).toBeLessThanOrEqual(4096);
});

test("the state stops growing once the window is full, though every row brings a new field and category", () => {
  const model = new BoostedRegressor({ maxRows: 100, maxTail: 50 });
  const rows = stream(2000, (random, i, [x, y] = fare(random)) => [{ ...x, id: `id ${i}`, [`field ${i}`]: 1 }, y]);
  const early = save(taught(model, rows.slice(0, 600))).length;
  expect(save(taught(model, rows.slice(600))).length).toBeLessThan(1.5 * early);
});

test("a live model's file holds a row's value until it leaves the window, and a frozen one's never does", () => {
  const secret = 1.2345678901234;
  const holds = (data) =>
    data instanceof Float64Array
      ? data.includes(secret)
      : typeof data === "object" && Object.values(data?.snapshot?.() ?? data ?? {}).some(holds);
  const rows = stream(400, fare);
  rows[150][0].km = secret;
  const model = taught(new BoostedRegressor({ maxRows: 100 }), rows.slice(0, 220));
  expect([holds(model), holds(model.freeze())]).toEqual([true, false]);
  expect(holds(taught(model, rows.slice(220)))).toBe(false);
});

test("a prediction of another model is learned as a plain row", () => {
  const rows = stream(100, fare);
  const [model, other] = [taught(new BoostedRegressor(), rows), taught(new AdaptiveRegressor(), rows)];
  const [[x, y]] = rows;
  const before = model.predictOne(x);
  model.learnPending(other.predictPending(x), y + 5);
  expect(load(save(model)).predictOne(x)).toBeGreaterThan(before);
});

test.each([0, 31, 100.5, 1e7, "500", null])("maxRows of %j is refused", (maxRows) => {
  for (const Model of [BoostedRegressor, BoostedClassifier]) expectRefusal(() => new Model({ maxRows }), /maxRows/);
});

test.each([
  ["nodes that lead nowhere", ({ forests: [forest] }) => Object.assign(forest, { fields: [] }), /nodes/],
  ["too few leaves", ({ forests: [forest] }) => Object.assign(forest, { leaves: forest.leaves - 1 }), /nodes/],
  ["more rows than are there", ({ window }) => Object.assign(window, { size: 200 }), /codes|cells/],
  ["a window past its limit", (state) => Object.assign(state, { maxRows: 32 }), /size/],
])("a file with %s is refused", (_, damage, message) => {
  const { content } = JSON.parse(save(taught(new BoostedRegressor(), stream(100, fare))));
  damage(content.state.trees);
  expectRefusal(() => load(sealed(content)), message);
});
