import { expect, test } from "vitest";
import { Layout } from "../../src/core/layout.js";
import { Row } from "../../src/core/row.js";
import { RowBlock } from "../../src/core/row-block.js";
import { AdaptiveClassifier, AveragePrecision, F1, LogLoss, ROCAUC, save, TableModel } from "../../src/index.js";
import { openTable } from "../../src/io/index.js";
import { learnFile } from "../../src/node/index.js";
import { LabelOrder } from "../../src/table/label-order.js";
import { TableProfile } from "../../src/table/table-profile.js";
import { TableValidation } from "../../src/table/table-validation.js";
import { csv, random, workspace } from "../cli/run.js";
import { normal } from "./support.js";

const LABELS = {
  binary: (score) => (score > 1 ? "yes" : "no"),
  multiclass: (score) => (score > 1 ? "high" : score < -1 ? "low" : "mid"),
  regression: (score) => score.toFixed(2),
};

async function expectSameBits(rows, { weight = undefined, ...settings }) {
  const text = typeof rows === "string" ? rows : csv(rows);
  const { model } = await learnFile(`${workspace({ rows: text }).cwd}/rows`, { target: "y", weight, ...settings });
  const table = await openTable([text], { target: "y", weight, numbersOnly: "optimizer" in settings });
  const single = new TableModel({ schema: table.schema, ...settings });
  for await (const batch of table.batches()) while (batch.next()) single.learn(batch);
  single.finish();
  expect(save(model) === save(single)).toBe(true);
}

test.each([
  ["binary", {}],
  ["binary", { optimizer: "newton" }],
  ["binary", { delay: 5, drift: false }],
  ["multiclass", { drift: false }],
  ["regression", {}],
])("a file learned in blocks gives the bits of its rows learned one by one: %s, %j", async (task, settings) => {
  const next = random(7);
  // Enough rows for the ranking metrics to merge theirs.
  const rows = Array.from({ length: 17_500 }, (_, i) => {
    const [a, b] = [normal(next), normal(next)];
    return { a: a.toFixed(3), b: i % 50 ? b.toFixed(3) : "", y: i % 97 ? LABELS[task](a - b + normal(next)) : "" };
  });
  await expectSameBits(rows, settings);
});

test.each(["binary", "regression"])(
  "so does a wide table with codes, gaps, weights and late categories: %s",
  async (task) => {
    const next = random(8);
    const rows = Array.from({ length: 12_000 }, (_, i) => {
      const picks = [0, 1, 2, 3, 4].map(() => Math.floor(12 * next()));
      const cells = picks.map((pick, field) => [`f${field}`, field === 2 && i % 30 === 7 ? "" : `c${pick}`]);
      const a = normal(next);
      const rare = i > 11_000 && i % 40 === 0 ? "late" : i % 500 === 9 ? `id${i}` : "usual";
      const y = LABELS[task](a + (picks[0] - picks[3]) / 6 + normal(next));
      return { a: i % 25 ? a.toFixed(3) : -999, ...Object.fromEntries(cells), rare, w: i % 300 ? 1 + (i % 2) : 0, y };
    });
    await expectSameBits(rows, { weight: "w" });
  },
);

test.each(["binary", "multiclass", "regression"])(
  "so do rare categories: several in a row, new, too long for a code, and becoming common: %s",
  async (task) => {
    const next = random(9);
    const skewed = (count) => Math.floor(count * next() ** 4);
    const rows = Array.from({ length: 9000 }, (_, i) => {
      const [zone, shop, a] = [skewed(300), skewed(40), normal(next)];
      const item = i % 7 ? `i${skewed(5)}` : `${"long".repeat(i % 3 ? 1 : 80)}${skewed(2000)}`;
      const town = i > 6000 && i % 20 === 0 ? "late" : i % 200 ? `t${zone}` : "";
      return { zone: `z${zone}`, town, a: a.toFixed(3), shop: `s${shop}`, item, y: LABELS[task](a + (zone % 3) - 1) };
    });
    await expectSameBits(rows, {});
  },
);

test("columns are profiled the same in blocks of any length, as the windows grow sparser", () => {
  const next = random(4);
  const values = new Float64Array(2 * 110_000).map((_, i) => {
    if (next() < 0.1) return Number.NaN;
    return i % 2 ? Math.floor(5002 * next() ** 4) - 2 : normal(next);
  });
  const words = Array.from({ length: 5000 }, (_, i) => `w${i}`);
  const shape = { layout: Layout.of(["size", "id"]), texts: [1], words, rareWords: ["p", "q"], values };
  const block = Object.assign(new RowBlock(), shape);
  const schema = {
    columns: [
      { name: "size", type: "number" },
      { name: "id", type: "category" },
    ],
  };
  const [together, single, row] = [new TableProfile(), new TableProfile(), new Row()];
  while (block.offset < values.length) {
    const count = Math.min(1 + Math.floor(3000 * next() ** 3), (values.length - block.offset) / 2);
    together.addBlock(block, count, schema);
    for (let i = 0; i < count; i++) single.add(block.read(i, row), schema);
    block.offset += 2 * count;
  }
  expect(together.state()).toEqual(single.state());
  // All of the first 160 windows, one in 8 of the next 840, and one in 32 of the last 100.
  expect(together.columns.get("size").total.rows).toBe(100 * (160 + 105 + 3));
});

test("so do sets among rare categories, in JSON Lines", async () => {
  const next = random(5);
  const tag = () => `t${Math.floor(200 * next() ** 4)}`;
  const lines = Array.from({ length: 3000 }, (_, i) => {
    const a = normal(next);
    return `${JSON.stringify({ a, tags: i % 9 ? tag() : [tag(), tag()], y: LABELS.binary(a + normal(next)) })}\n`;
  });
  await expectSameBits(lines.join(""), {});
});

test("the order of labels is counted the same in blocks of any length, also once it counts only the changes", () => {
  const next = random(3);
  const targets = Float64Array.from({ length: 40_000 }, (_, i) => (i % 4000 < 300 ? 2 : Math.floor(3 * next())));
  const block = Object.assign(new RowBlock(), { targets, classes: ["a", "b", "c"] });
  const [together, single] = [new LabelOrder(false), new LabelOrder(false)];
  for (
    let count = 1;
    block.first + count <= targets.length;
    block.first += count, count = 1 + Math.floor(60 * next())
  ) {
    together.addBlock(block, count);
    for (let i = 0; i < count; i++) single.add(block.label(i));
    expect(JSON.stringify(together.state())).toBe(JSON.stringify(single.state()));
  }
});

test("a merged model's windows, which start at any row, close in a block too", () => {
  const schema = { columns: [{ name: "a", type: "number" }] };
  const block = Object.assign(new RowBlock(), { layout: Layout.of(["a"]), values: new Float64Array(250).fill(2) });
  const first = new TableProfile();
  first.addBlock(block, 30, schema);
  const pool = TableProfile.pooled([first], 30);
  pool.addBlock(block, 250, schema);
  expect([pool.columns.get("a").total.rows, pool.state().open]).toEqual([200, 50]);
});

test("metrics with a positive class of their own, and rows of other classes, count the same in blocks", () => {
  const [plain, held] = [0, 1].map(() => {
    const metrics = [
      new LogLoss(),
      new F1({ positive: false }),
      new ROCAUC({ positive: false }),
      new AveragePrecision(),
    ];
    return new TableValidation(new AdaptiveClassifier({ classes: [false, true] }), metrics);
  });
  const teach = (validation) => {
    const [next, row] = [random(2), new Row()];
    for (let i = 0; i < 1500; i++) {
      const x = normal(next);
      row.read({ x });
      const y = x > normal(next);
      validation.learn(row, i % 400 === 7 ? Number(y) : y, 1);
    }
  };
  teach(plain);
  held.inBlocks(() => teach(held));
  expect(held.metrics.map(save)).toEqual(plain.metrics.map(save));
});
