import { expect, test } from "vitest";
import { cells, csv, random, sales, workspace } from "./run.js";

/** A delay is the distance plus an exponential wait of mean 10, whose quantile p is −10·ln(1 − p). */
function delays(count) {
  const next = random(5);
  return csv(
    Array.from({ length: count }, () => {
      const distance = Math.round(100 * next());
      return { distance, delay: (distance - 10 * Math.log(1 - next())).toFixed(2) };
    }),
  );
}

test("predict --quantiles writes a column for each, in CSV and in JSON Lines", () => {
  const { ok } = workspace({ "a.csv": delays(6000) });
  ok("learn a.csv --target delay --save m.json");
  const asked = "predict m.json --quantiles 0.5,0.1 --quantiles .90 --on-error skip";
  const [header, row, skipped] = cells(ok(asked, "distance\n50\nfar\n").stdout);
  expect(header).toEqual(["prediction", "lower", "upper", "quantile_0.5", "quantile_0.1", "quantile_0.9"]);
  for (const [i, p] of [0.5, 0.1, 0.9].entries()) {
    expect(Math.abs(row[3 + i] - (50 - 10 * Math.log(1 - p)))).toBeLessThan(2.5);
  }
  expect(skipped).toEqual(header.map(() => ""));
  const line = JSON.parse(ok(`${asked} --output-format jsonl`, "distance\n50\n").stdout);
  expect(line).toEqual(Object.fromEntries(header.map((name, i) => [name, Number(row[i])])));
});

test("what a young model cannot bound is an empty cell or null, and predict says why", () => {
  const { ok } = workspace({ "a.csv": "a,y\n1,-0.5\n2,1.5\n3,2.7\n4,-3.1\n5,4.2\n" });
  const learned = ok("learn a.csv --target y --save m.json --predictions -");
  expect(cells(learned.stdout)[1].slice(2)).toEqual(["", ""]);
  expect(learned.stderr).not.toContain("Coverage");
  const { stdout, stderr } = ok("predict m.json --quantiles 0.01,0.99", "a\n3\n4\n");
  expect(cells(stdout)[1].slice(1)).toEqual(["", "", "", ""]);
  expect(stderr.match(/too few rows to tell the quantile 0.01 on line \d/g)).toHaveLength(1);
  const line = JSON.parse(ok("predict m.json --quantiles 0.99 --output-format jsonl", "a\n3\n").stdout);
  expect(line).toMatchObject({ lower: null, upper: null, "quantile_0.99": null });
});

test("quantiles that cannot be given are refused before anything is written", () => {
  const { ok, run } = workspace({ "a.csv": csv(sales(60)) });
  ok("learn a.csv --target sold --drop id --save m.json");
  ok("learn a.csv --target sold --drop id,shop --optimizer newton --save linear.json");
  ok("learn a.csv --target shop --drop id --save classes.json");
  for (const [line, message] of [
    ["m.json --quantiles 10,90", "--quantiles must be above 0 and below 1, as 0.9 is for the 90th percentile, not 10."],
    ["m.json --quantiles 0.1;0.9", "It is not a list of numbers, such as 0.1,0.5,0.9."],
    ["m.json --quantiles 0.5,.50", "--quantiles names 0.5 twice."],
    ["m.json --quantiles 0.5 --keep quantile_0.5", "would repeat a name of the output"],
    ["linear.json --quantiles 0.5", "A linear model gives no quantiles."],
    ["classes.json --quantiles 0.5", "Quantiles are for a regression, and this task is multiclass."],
  ]) {
    const { status, stdout, stderr } = run(`predict ${line} a.csv`);
    expect([status === 0, stdout]).toEqual([false, ""]);
    expect(stderr).toContain(message);
  }
});

function coveredIn(predictions) {
  const bounded = cells(predictions).filter(([, , lower, upper], i) => i > 0 && lower && upper);
  return bounded.filter(([y, , lower, upper]) => +lower <= +y && +y <= +upper).length / bounded.length;
}

test.each([
  ["", 90],
  [" --level 0.57 --delay 20", 57],
])("learn%s prints the share of targets within their intervals", (flags, level) => {
  const { ok, json, read } = workspace({ "a.csv": delays(1000) });
  const { stdout } = ok(`learn a.csv --target delay --predictions p.csv --save-frozen m.json${flags}`);
  const covered = coveredIn(read("p.csv"));
  expect(stdout).toContain(`Coverage: ${(100 * covered).toFixed(2)}% (of ${level}% intervals)`);
  const expected = { coverage: expect.closeTo(covered, 12), level: level / 100 };
  expect(json(`learn a.csv --target delay${flags}`)).toMatchObject(expected);
  expect(json("inspect m.json")).toMatchObject(expected);
});
