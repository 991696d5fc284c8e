import { AdaptiveRegressor, LabelJoin, load, save, TableModel } from "online-newton";
import { openTable } from "online-newton/stream";
import { expect, test } from "vitest";
import { edited } from "../snapshot/support.js";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";

async function tableModel(options = {}, text = 'size,price\n"1,200",5.5\n900,4.25\n"2,000.5",9.1\n') {
  const { schema } = await openTable([text], { target: "price" });
  return new TableModel({ schema, ...options });
}

/** A price is size ÷ 100, plus standard normal noise. */
function teach(model, rows, seed = 1) {
  const random = new Random(seed);
  for (let i = 0; i < rows; i++) {
    const size = 1000 + 1000 * random.uniform();
    model.learnOne({ size }, size / 100 + random.normal());
  }
  return model;
}

test("a table's model gives the distribution of a raw record, live, frozen and loaded", async () => {
  const live = teach(await tableModel(), 4000);
  for (const model of [live, live.freeze(), load(save(live))]) {
    const distribution = model.predictDistribution({ size: "1,500" });
    const { prediction, interval } = model.predictOne({ size: 1500 }, 0.5);
    expect([distribution.mean, distribution.quantile(0.25), distribution.quantile(0.75)]).toEqual([
      prediction,
      ...interval,
    ]);
    expect(distribution.cdf(16)).toBeCloseTo(0.841, 1);
  }
});

test("a linear table model has no distribution and no coverage, and one of classes refuses", async () => {
  const linear = teach(await tableModel({ optimizer: "sgd" }), 50);
  expect([linear.predictDistribution({ size: 1 }), linear.outlook().coverage]).toEqual([undefined, undefined]);
  const classes = await tableModel({}, "size,price\n1,low\n2,high\n");
  expectRefusal(() => classes.predictDistribution({ size: 1 }), "this task is binary");
});

test("the coverage of many rows is that of all of them, though it comes from a sample", async () => {
  // The intervals hold every target of the first third and none after, but for one row in each 16.
  class Fixed extends AdaptiveRegressor {
    learnRow() {}
    intervalRow() {
      asked++;
      return [0, 1];
    }
  }
  let asked = 0;
  const model = await tableModel({ model: new Fixed(), watch: false });
  for (let i = 0; i < 30_000; i++) model.learnOne({ size: 1 }, i < 10_000 || i % 16 === 0 ? 0.5 : 2);
  expect(Math.abs(model.outlook().coverage - (1 / 3 + 2 / 3 / 16))).toBeLessThan(0.02);
  expect(asked).toBeLessThan(12_000);
});

test("a file without a coverage, as earlier releases wrote, measures it from then on", async () => {
  const file = save(teach(await tableModel(), 300));
  expect(load(file).outlook().coverage).toBeGreaterThan(0.8);
  const older = load(edited(file, (state) => delete state.coverage));
  expect(older.outlook().coverage).toBeUndefined();
  expect(teach(older, 1000, 2).outlook().coverage).toBeCloseTo(0.9, 1);
});

test.each([
  ["regressor", async () => new AdaptiveRegressor(), (model, x) => model.predictInterval(x)],
  ["table's model", tableModel, (model, x) => model.predictOne(x).interval],
])(
  "a join over a %s hands back with the label the interval that it gave, also after saving",
  async (_, make, intervalOf) => {
    const join = new LabelJoin({ model: await make() });
    const unbounded = join.predict("first", { size: 1500 }).interval;
    expect(unbounded[1]).toBe(Number.POSITIVE_INFINITY);
    const then = intervalOf(teach(join.model, 500), { size: 1500 });
    expect(join.predict("second", { size: 1500 }).interval).toEqual(then);
    expect(intervalOf(teach(join.model, 100, 2), { size: 1500 })).not.toEqual(then);
    const later = load(save(join));
    expect(later.label("second", 15).pending.interval).toEqual(then);
    expect(later.label("first", 15).pending.interval).toEqual(unbounded);
  },
);

test("labels that come through a join count towards a table's coverage", async () => {
  const join = new LabelJoin({ model: await tableModel() });
  const random = new Random(4);
  const held = [];
  for (let id = 0; id < 300; id++) {
    const y = random.normal();
    const [low, high] = join.predict(id, { size: 1 }).interval;
    if (Number.isFinite(high - low)) held.push(low <= y && y <= high);
    join.label(id, y);
  }
  expect(join.model.outlook().coverage).toBeCloseTo(held.filter(Boolean).length / held.length, 12);
});
