import { expect, test } from "vitest";
import { cells, csv, sales, workspace } from "./run.js";

test("merged files predict the keys of all, and rounds count no row twice", () => {
  const rows = sales(900);
  const [east, west] = [true, false].map((isEast) => rows.filter(({ shop }) => (shop === "Oslo") === isEast));
  const later = sales(100, 2);
  const { ok, json, read, write } = workspace({
    "east.csv": csv(east),
    "west.csv": csv(west),
    "later.csv": csv(later),
  });
  for (const name of ["east", "west"]) ok(`learn ${name}.csv --target sold --by shop --drop id --save ${name}.json`);
  expect(ok("merge east.json west.json --save all.json").stdout).toContain("900 rows");
  const { stdout, stderr } = ok("predict all.json later.csv");
  expect(stderr).toBe("");
  for (const [i, [prediction]] of cells(stdout).slice(1).entries()) {
    expect(Math.abs(prediction - later[i].sold)).toBeLessThan(0.8);
  }
  expect(ok("inspect all.json").stdout).not.toContain("RMSE");

  for (const name of ["east", "west"]) ok(`learn ${name}.csv --load all.json --save ${name}.json`);
  ok("merge east.json west.json --base all.json --save all.json");
  expect(json("inspect all.json").rows).toBe(1800);

  write("copy.json", read("all.json"));
  expect(ok("merge all.json copy.json --save twice.json").stdout).toContain("1,800 rows");
});

test("files of another target or kind, or one given twice, are refused, and nothing is saved", () => {
  const { ok, run, read } = workspace({ "sales.csv": csv(sales(60)) });
  const flags = { sold: "sold", price: "price", trees: "sold --model boosted" };
  for (const [name, rest] of Object.entries(flags)) ok(`learn sales.csv --save ${name}.json --target ${rest}`);
  expect(run("merge sold.json price.json --save out.json").stderr).toMatch(
    /target "sold" and another "price".*--target/,
  );
  expect(run("merge sold.json trees.json --save out.json").stderr).toContain("two kinds");
  expect(run("merge sold.json ./sold.json --save out.json").stderr).toContain("given twice");
  expect(run("merge sold.json --save -").stderr).toContain("--save needs the name of a file");
  expect(() => read("out.json")).toThrow("ENOENT");
});
