import { expect, test } from "vitest";
import { cells, csv, sales, workspace } from "./run.js";

function trained() {
  const space = workspace({ "a.csv": csv(sales(600).filter(({ shop }) => shop === "Oslo")) });
  space.ok("learn a.csv --target sold --drop id --save m.json");
  return space;
}

test("predict writes a row for each row, with an interval, whatever the columns' order and case", () => {
  const { ok, read } = trained();
  const before = read("m.json");
  const [header, ...rows] = cells(ok("predict m.json --keep id", "PRICE;id;Shop\n2;x1;Oslo\n8;x2;Oslo\n").stdout);
  expect(header).toEqual(["id", "prediction", "lower", "upper"]);
  expect(rows.map(([id]) => id)).toEqual(["x1", "x2"]);
  for (const [i, truth] of [56.5, 74.5].entries()) {
    const [prediction, lower, upper] = rows[i].slice(1).map(Number);
    expect(prediction).toBeCloseTo(truth, 0);
    expect(lower < truth && truth < upper && upper - lower < 3).toBe(true);
  }
  expect(read("m.json")).toBe(before);
});

test("classes keep the file's spelling, also one that first came late", () => {
  const rows = Array.from({ length: 1500 }, (_, i) => {
    const size = i < 1200 ? i % 3 : i % 4;
    return { size, kind: ["ant", "cat", "cow", "whale"][size] };
  });
  const { ok } = workspace({ "a.csv": csv(rows) });
  ok("learn a.csv --target kind --save m.json");
  const [header, small] = cells(ok("predict m.json", "size\n0\n").stdout);
  expect(header).toEqual(["prediction", ...["ant", "cat", "cow", "whale"].map((kind) => `probability_${kind}`)]);
  expect(small[0]).toBe("ant");
  const line = JSON.parse(ok("predict m.json --output-format jsonl", "size\n3\n").stdout);
  expect(line.prediction).toBe("whale");
  expect(Object.values(line.probabilities).reduce((a, b) => a + b)).toBeCloseTo(1, 12);
});

test("users' text cannot become a spreadsheet formula, and numbers stay numbers", () => {
  const ids = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "a;=2", "-12.5", "plain"];
  const input = `id,shop,price\n${ids.map((id) => `"${id}",Oslo,1\n`).join("")}`;
  const rows = cells(trained().ok("predict m.json --keep id", input).stdout).slice(1);
  expect(rows.map(([id]) => id)).toEqual(["'=1+1", "'+cmd", "'-2+3", "'@SUM(A1)", `"a;'=2"`, "-12.5", "plain"]);
});

test("a skipped row keeps its place in the output, and a missing column is refused", () => {
  const { ok, run } = trained();
  const input = "id,shop,price\na,Oslo,1\nb,Oslo,cheap\nc,Oslo,3\n";
  const rows = cells(ok("predict m.json --keep id --on-error skip", input).stdout);
  expect(rows.map(([id, prediction]) => [id, prediction === ""]).slice(1)).toEqual([
    ["a", false],
    ["b", true],
    ["c", false],
  ]);
  expect(run("predict m.json", input).stderr).toMatch(/line 3, column "price"/);
  expect(run("predict m.json", "shop,cost\nOslo,1\n").stderr).toMatch(/"price"/);
});

test.each(["predict m.json", "learn --target sold --predictions -"])(
  "%s answers each row of a live pipe before the next comes",
  async (command) => {
    const { child, lines, seen, ended } = trained().start(command);
    child.stdin.write("shop,price,sold\n");
    for (let row = 1; row <= 3; row++) {
      child.stdin.write(`Oslo,${row},${50.5 + 3 * row}\n`);
      await lines(row + 1);
      expect(cells(seen.stdout)).toHaveLength(row + 1);
    }
    child.stdin.end();
    expect(await ended).toEqual([0, null]);
  },
);

test("a closed pipe ends quietly", async () => {
  const { start, write } = trained();
  write("many.csv", `shop,price\n${"Oslo,1\n".repeat(100_000)}`);
  const { child, lines, seen, ended } = start("predict m.json many.csv");
  await lines(1);
  child.stdout.destroy();
  expect([await ended, seen.stderr]).toEqual([[0, null], ""]);
});

test("inspect shows rows, metrics and the strongest feature in the file's units, with no terminal escapes", () => {
  const name = "pri\u001b[31mce";
  const rows = sales(300).map(({ price }, i) => ({ [name]: price, noise: i % 7, sold: 3 * price + (i % 2) }));
  const { ok } = workspace({ "a.csv": csv(rows) });
  const learned = ok("learn a.csv --target sold --save m.json");
  const { stdout } = ok("inspect m.json");
  for (const line of learned.stdout.split("\n")) expect(stdout).toContain(line);
  expect(Number(/Strongest features.*\npri\\u001b\[31mce +(\S+)/.exec(stdout)[1])).toBeCloseTo(3, 1);
  expect(stdout + learned.stderr).not.toContain("\u001b");
});

test.each([
  ["shop,price\nOslo,200%\n", "--numeric", "price"],
  ["shop,price\nOslo,2\nTotal,2\n", "--categorical", "shop"],
])("predict takes the flag that its error for %j advises", (input, flag, column) => {
  const { run, ok } = trained();
  expect(run("predict m.json", input).stderr).toContain(flag);
  expect(Number(cells(ok(`predict m.json ${flag} ${column}`, input).stdout)[1][0])).toBeCloseTo(56.5, 0);
});

test("predict says what a live pipe lacks before the pipe ends", async () => {
  const { child, seen } = trained().start("predict m.json");
  child.stdin.write('{"shop":"Oslo","prise":2}\n');
  await expect.poll(() => seen.stderr, { timeout: 60_000 }).toContain('The first rows lack "price"');
});

test("inspect names --top when it refuses its value", () => {
  expect(trained().run("inspect m.json --top 1.5").stderr).toContain("--top must be a whole number");
});

test("a row whose key has no model gets no prediction, and predict says so", () => {
  const { ok } = workspace({ "a.csv": csv(sales(60)) });
  ok("learn a.csv --target sold --drop id --by shop --save m.json");
  expect(ok("predict m.json", "shop,price\nOslo,1\n").stderr).toBe("");
  const { stdout, stderr } = ok("predict m.json --keep shop", "shop,price\nOslo,1\noslo,1\nBonn,2\n");
  expect(stdout.split("\n").slice(1)).toEqual([expect.stringMatching(/^Oslo,\d/), "oslo,,,", "Bonn,,,", ""]);
  expect(stderr).toMatch(/^The key "oslo", on line 3, has no model.*\n2 rows had a key with no model.\n$/);
});
