import { readFileSync } from "node:fs";
import { load, save } from "online-newton";
import { Race, type RaceOptions, Recorder, type Results, renderReport } from "online-newton/report";
import { openTable, type TableOptions } from "online-newton/stream";
import { expect, test } from "vitest";
import { failures, verdict } from "../../src/report/wording.js";
import { TableModel } from "../../src/table/table-model.js";

const PHISHING = readFileSync("data/phishing.csv", "utf8").replace("is_phishing", "y");

const csv = (header: string, rows: number, line: (i: number) => unknown[]) =>
  [header, ...Array.from({ length: rows }, (_, i) => line(i).join())].join("\n");
const noise = (i: number) => 2 * Math.abs((Math.sin(i * 12.9898) * 43758.5453) % 1) - 1;
const line = (rows: number, level = 0) =>
  csv("a,y", rows, (i) => [(7 * i) % 10, level + 3.5 * ((7 * i) % 10) + noise(i)]);
const LINE = line(600);

const open = (text: string, options: TableOptions = {}) => openTable([text], { target: "y", ...options });
const race = async (text: string, options?: RaceOptions, reading?: TableOptions) =>
  new Race(await open(text, reading), options).run();
const byName = ({ learners }: Results) => Object.fromEntries(learners.map((learner) => [learner.name, learner]));

async function alone(text: string, settings = {}, saved?: TableModel) {
  const table = await open(text);
  const model = saved ?? new TableModel({ schema: table.schema, ...settings });
  const recorder = new Recorder(model);
  for await (const batch of table.batches()) while (batch.next()) model.learn(batch);
  model.finish();
  return { model, results: recorder.results(table) };
}

test("Newton scores River's F1 in a race on Phishing, which is ranked by log loss", async () => {
  const results = await race(PHISHING);
  expect(byName(results).Newton.metrics.find(({ name }) => name === "F1")?.value).toBeCloseTo(0.7362, 4);
  const losses = results.learners.map(({ metrics }) => metrics[0].value);
  expect(losses).toEqual(losses.toSorted((a, b) => a - b));
  expect(results.learners.map(({ status }) => status)).toEqual(Array(7).fill("ok"));
});

test.each([0, 25])(
  "with a delay of %i, each learner ends a race that is looked at midway as the very model it would be alone",
  async (delay) => {
    const table = await open(PHISHING);
    const contest = new Race(table, { delay, lr: 1, eps: 2 });
    for await (const batch of table.batches()) {
      while (batch.next()) {
        contest.learn(batch);
        if (contest.rows === 600) contest.results();
      }
    }
    contest.finish();
    const results = byName(contest.results());
    const settings = {
      Adaptive: {},
      Boosted: { model: "boosted" },
      Newton: { optimizer: "newton", lr: 1, eps: 2 },
      Adam: { optimizer: "adam" },
    };
    for (const [name, own] of Object.entries(settings)) {
      const { model } = await alone(PHISHING, { delay, ...own });
      expect(save(contest.models.get(name) as TableModel)).toBe(save(model));
      expect(results[name].cumulative.at(-1)).toBeCloseTo(model.metrics[0].get(), 10);
    }
  },
);

test("the baseline predicts the classes' shares so far, by Laplace's rule", async () => {
  const { Baseline } = byName(await race("a,y\n1,yes\n2,yes\n3,no\n"));
  expect(Baseline.loss).toBeCloseTo(-Math.log((1 / 2) * (2 / 3) * (1 / 4)) / 3, 12);
  expect(Baseline.confusion).toEqual({
    classes: ["no", "yes"],
    counts: [
      [0, 1],
      [1, 1],
    ],
  });
});

test("a regression's baseline predicts the weighted mean so far", async () => {
  const { Baseline } = byName(await race("a,w,y\n1,1,2.5\n2,3,6.5\n3,1,1\n", {}, { weight: "w" }));
  expect(Baseline.sample).toEqual([
    [2.5, 0],
    [6.5, 2.5],
    [1, 5.5],
  ]);
  expect(Baseline.loss).toBeCloseTo(Math.sqrt((2.5 ** 2 + 4 ** 2 + 4.5 ** 2) / 3), 12);
});

test.each([
  ["stays finite", 1e6, LINE, /10 times the baseline/],
  ["throws", 1e100, `${LINE}\n1000,3500\n1,3.5`, /^After 600 rows, the numbers passed/],
])(
  "a learner that blows up and %s is last, as diverged, and changes nobody else's result",
  async (_, lr, text, problem) => {
    const { learners } = await race(text, { lr });
    expect(learners.at(-1)).toMatchObject({
      name: "Newton",
      status: "diverged",
      problem: expect.stringMatching(problem),
    });
    expect(learners.slice(0, -1)).toEqual((await race(text)).learners.filter(({ name }) => name !== "Newton"));
  },
);

test.each([
  [0, 1, "the first row"],
  [5, 5, "the first 5 rows"],
])("with a delay of %i, a blind start that swamps the leader's RMSE is pointed out", async (delay, blind, words) => {
  const text = line(300, 1e6);
  const { learners, caveats } = await race(text, { delay });
  const later = learners[0].sample?.slice(blind) ?? [];
  const rmse = Math.sqrt(later.reduce((sum, [y, predicted]) => sum + (y - predicted) ** 2, 0) / later.length);
  expect(caveats).toEqual([expect.stringContaining(words)]);
  expect(Number(/is ([\d.]+)\.$/.exec(caveats[0])?.[1]) / rmse).toBeCloseTo(1, 2);
  const nearZero = csv("a,y", 600, (i) => [noise(i), noise(i) + noise(i + 1000)]);
  expect((await race(nearZero, { delay })).caveats).toEqual([]);
});

test("a slow start on a rare class is not taken for divergence", async () => {
  const { SGD, Baseline } = byName(await race(csv("a,y", 2000, (i) => [i % 7, Number(i === 900)])));
  expect(SGD.loss).toBeGreaterThan(10 * Baseline.loss);
  expect(SGD.status).toBe("ok");
});

test("too many categories stop the linear learners at the encoder's limit, while the others go on", async () => {
  const ids = (i: number) => [..."abcdefghijklmnop"].map((column) => `${column}${i}x`);
  const text = csv(`${ids(0)},signal,y`, 400, (i) => [...ids(i), noise(i), Number(noise(i) > 0)]);
  const contest = new Race(await open(text, { categorical: ids(0) }));
  const { learners } = await contest.run();
  const finished = learners.slice(0, 3).map(({ name, rows }) => `${name} ${rows}`);
  expect(finished.sort()).toEqual(["Adaptive 400", "Baseline 400", "Boosted 400"]);
  for (const learner of learners.slice(3)) expect(learner).toMatchObject({ status: "stopped", rows: 2048 / 16 });
  expect([...contest.models.keys()]).toEqual(["Adaptive", "Boosted"]);
  expect(failures(contest.results())).toEqual([
    [
      expect.stringMatching(/^\w+, \w+, \w+ and \w+ stopped\.$/),
      expect.stringContaining('too many categories. If it is an ID, use drop: ["a0x"]'),
    ],
  ]);
});

test.each([
  ["binary", (i: number) => Number(i % 5 > 2)],
  ["multiclass", (i: number) => ["red", "green", "blue"][i % 3]],
  ["regression", (i: number) => 1.5 * (i % 5) + (i % 3)],
])("in a %s race the linear learners score as if free text and IDs were dropped, and say so", async (_, y) => {
  const text = csv("id,note,a,shop,y", 300, (i) => [`user${i}`, `the note of row ${i}`, i % 5, "pqr"[i % 3], y(i)]);
  const contest = new Race(await open(text), { delay: 3 });
  const results = await contest.run();
  const dropped = byName(await race(text, { delay: 3 }, { drop: ["id", "note"] }));
  for (const name of ["Newton", "SGD", "AdaGrad", "Adam"]) expect(byName(results)[name]).toEqual(dropped[name]);
  expect(results.caveats[0]).toContain('without "id", "note"');
  expect([...contest.models.keys()]).toEqual(["Adaptive", "Boosted"]);
});

test("the linear learners race on three classes as one model for each, and beat the baseline", async () => {
  const text = csv("a,b,y", 900, (i) => [Number(i % 3 === 0), Number(i % 3 === 1), ["red", "green", "blue"][i % 3]]);
  const results = await race(text, { lr: 1, eps: 1 });
  const { Baseline, Newton, AdaGrad } = byName(results);
  expect(Baseline.loss).toBeCloseTo(Math.log(3), 1);
  expect(Math.max(Newton.loss, AdaGrad.loss)).toBeLessThan(0.5);
  expect(Newton.strongest.map(({ feature }) => feature)).toContain("a → red");
  expect(results.caveats.join()).toContain("against the rest");
});

test("the linear learners learn from LIBSVM, whose zeros are not written", async () => {
  const text = Array.from({ length: 400 }, (_, i) => (i % 2 ? "+1 1:1" : "-1 2:1")).join("\n");
  const { AdaGrad } = byName(await race(text, {}, { format: "libsvm", target: undefined }));
  expect(AdaGrad.loss).toBeLessThan(0.4);
  expect(AdaGrad.standardized).toBe(false);
});

test("the last label is a baseline only where the rows' order matters, and scores its steps", async () => {
  const level = (i: number) => 50 * Math.sin(i / 40) + Math.sin(i * i);
  const results = await race(csv("a,y", 1000, (i) => [Math.cos(i * i), level(i)]));
  const steps = Array.from({ length: 1000 }, (_, i) => (level(i) - (i === 0 ? 0 : level(i - 1))) ** 2);
  expect(byName(results)["Last label"].loss).toBeCloseTo(Math.sqrt(steps.reduce((a, b) => a + b) / 1000), 9);
  expect(verdict(results)).toContain("repeating the last label");
  expect(byName(await race(PHISHING))).not.toHaveProperty("Last label");
  expect(byName(await race("a,y\n1,1.5\n2,2.5\n3,3.5\n4,4.5\n"))).not.toHaveProperty("Last label");
});

test("the last class is bet on as often as that bet has won", async () => {
  const { loss } = byName(await race(csv("a,y", 2000, (i) => [i % 3, Math.floor(i / 10) % 2])))["Last label"];
  expect(loss).toBeCloseTo(-0.9 * Math.log(0.9) - 0.1 * Math.log(0.1), 2);
});

test("a column of categories has no sign, as no one weight speaks for it", async () => {
  const text = csv("town,a,y", 600, (i) => ["pqr"[i % 3], Math.sin(i), [5, -9, 2][i % 3] + 2 * Math.sin(i)]);
  expect(byName(await race(text)).Adaptive.strongest).toMatchObject([
    { feature: "town", weight: 0 },
    { feature: "a", weight: expect.closeTo(2, 1) },
  ]);
});

test("a bad setting is refused before the race starts", async () => {
  const table = await open(PHISHING);
  expect(() => new Race(table, { eps: 0 })).toThrow(/eps/);
});

test("the results say which rows were skipped or had no target", async () => {
  const { notes, rows } = await race(
    `${PHISHING}0,0,oops,0,0,0,0,0,0,1\n0,0,0,0,0,0,0,0,0,\n`,
    {},
    { onError: "skip" },
  );
  expect(rows).toBe(1250);
  expect(notes.join("\n")).toMatch(/1 row without a target.*Skipped 1 bad row.*line 1252[^"]*(?:"\w+")?: [a-z ]+\.$/s);
});

test("a recorder on a loaded model charts only the new rows, and says so", async () => {
  const { model } = await alone(LINE);
  const { results } = await alone(LINE, {}, load(save(model)) as TableModel);
  expect([results.rows, results.checkpoints.at(-1)]).toEqual([600, 600]);
  expect(results.notes[0]).toContain("already learned 600 rows");
});

test("a report does not grow with the rows, nor with the classes", async () => {
  const size = async (rows: number, label: (i: number) => unknown) =>
    renderReport(await race(csv("a,y", rows, (i) => [Math.sin(i), label(i)]))).length;
  const amount = (i: number) => Math.sin(i) + Math.cos(i * i);
  expect(await size(6400, amount)).toBeLessThan(1.02 * (await size(800, amount)));
  expect(await size(800, (i) => `c${i % 60}`)).toBeLessThan(1.02 * (await size(800, (i) => `c${i % 12}`)));
});

test("users' text cannot end the report's script or start an element, and comes back whole", async () => {
  const name = "</script><!--<img src=x onerror=alert(1)>";
  const results = await race(LINE.replace("a,", `${name},`));
  const html = renderReport(results, name);
  expect(html).not.toContain("<img");
  expect(html.match(/<\/script>/g)).toHaveLength(2);
  expect(JSON.parse(/id="data">(.*?)<\/script>/.exec(html)?.[1] ?? "")).toEqual(results);
});

test("a report carries uPlot's licence", async () => {
  expect(renderReport(await race(LINE))).toMatch(/Copyright \(c\) \d+ Leon Sorokin\s+Permission is hereby granted/);
});
