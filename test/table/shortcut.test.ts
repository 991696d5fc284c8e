import { save, TableModel } from "online-newton";
import { expect, test, vi } from "vitest";
import { Shortcut } from "../../src/io/shortcut.js";
import { Random } from "../support/random.js";

const COLUMNS = [
  { name: "size", type: "number" },
  { name: "shop", type: "category" },
  { name: "isNew", type: "boolean" },
  { name: "id", type: "ignored" },
];

const LABELS = {
  binary: ["yes", "no", " YES", "NA", "maybe"],
  multiclass: ["a", "b", "c", 7, ""],
  regression: [1.5, -2, "3.25", null, "high"],
};

function outcome(work) {
  try {
    return JSON.stringify(work());
  } catch (error) {
    return error.message;
  }
}

test.each(Object.keys(LABELS))("plain records mean what Maps do, which always go the long way: %s", (task) => {
  const random = new Random(1);
  const pick = (cells) => cells[random.uniform() < 0.8 ? random.below(2) : random.below(cells.length)];
  const modelOf = () =>
    new TableModel({ schema: structuredClone({ task, target: "y", columns: COLUMNS, missing: ["-999"] }) });
  const [plain, mapped] = [modelOf(), modelOf()];
  const reads = vi.spyOn(Shortcut.prototype, "read");
  for (let i = 0; i < 1500; i++) {
    const x = {
      size: pick([random.normal(), 3, -999, "4.5", null, Number.NaN, "tall", 1e200, undefined]),
      shop: pick(["north", "south", " north ", 12, "12.0", "", null, `s${i}`, true, ["a", "b"]]),
      isNew: pick([true, false, "Yes", 0, 1, "", 2]),
      id: pick([i, "x", null]),
    };
    const y = pick(LABELS[task]);
    // The target is given apart, then in the record, and then both ways.
    const [record, apart] = i < 700 ? [x, y ?? ""] : [{ y, ...x }, i < 1400 ? undefined : LABELS[task][0]];
    const said = (model, given) => [
      outcome(() => model.predictOne(given)),
      outcome(() => model.learnOne(given, apart)),
    ];
    expect(said(plain, record)).toEqual(said(mapped, new Map(Object.entries(record))));
  }
  expect(reads.mock.results.filter(({ value }) => value).length).toBeGreaterThan(1500);
  expect(save(plain) === save(mapped)).toBe(true);
  reads.mockRestore();
});
