import { Forecaster } from "online-newton";
import { describe, expect, test } from "vitest";
import { cells, csv, random, workspace } from "./run.js";

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const iso = (hours) => new Date(Date.UTC(2024, 0, 1, hours)).toISOString();
const day = (i) => iso(24 * i).slice(0, 10);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const SALES = "forecast in.csv --time day --target sold --horizon 3";

/** Two shops, which sell 30 more on Saturdays and 10 fewer for each unit of price. */
function shops(days) {
  const next = random(1);
  return range(2 * days, (row) => {
    const [i, price] = [row >> 1, Math.round(40 * next()) / 10];
    const sold = Math.round(100 * (1 + (row % 2)) + (i % 7 === 5 ? 30 : 0) - 10 * price + 2 * next());
    return { day: day(i), shop: ["Oslo", "Rome"][row % 2], price, sold };
  });
}

const series = (times) => csv(times.map((time, i) => ({ day: time, sold: 10 + (i % 3) })));

test("each shop's next days are written, using the prices in the last rows, which have no sales", () => {
  const future = shops(75).slice(-6);
  const rows = [...shops(72), ...future.map((row) => ({ ...row, sold: "" }))];
  const { stdout, stderr } = workspace({ "in.csv": csv(rows) }).ok(`${SALES} --by shop`);
  const [head, ...lines] = cells(stdout);
  expect(head).toEqual(["shop", "day", "prediction", "lower", "upper", "mean"]);
  expect(lines).toHaveLength(6);
  for (const { shop, day, sold } of future) {
    const line = lines.find((cells) => cells[0] === shop && cells[1] === day);
    expect(Math.abs(line[2] - sold)).toBeLessThan(4);
  }
  expect(stderr).toContain('Known ahead: "price".');
  expect(stderr).toMatch(/Horizon +MAE +Seasonal naive/);
});

test("the errors by horizon are those of the library's forecasts, and of the value a week before", () => {
  const values = range(60, (i) => 50 + ((i * i) % 11) + 20 * (i % 7));
  const file = csv(values.map((sold, i) => ({ day: day(i), sold })));
  const { errors } = workspace({ "in.csv": file }).json(SALES);
  const forecaster = new Forecaster({ horizon: 3 });
  const made = values.map((value, i) => {
    forecaster.learnOne(new Date(day(i)), value);
    return forecaster.forecast()[2].prediction;
  });
  // The first forecast is scored once a whole week is known.
  const origins = range(51, (i) => i + 6);
  expect(errors[2].forecasts).toBe(51);
  expect(errors[2].mae).toBeCloseTo(mean(origins.map((i) => Math.abs(values[i + 3] - made[i]))), 9);
  expect(errors[2].naiveMae).toBeCloseTo(mean(origins.map((i) => Math.abs(values[i + 3] - values[i - 4]))), 9);
});

test("a file learned in two runs gives what it gives in one, and its rows cannot be learned twice", () => {
  const rows = shops(40);
  const files = { "in.csv": csv(rows.slice(0, 37)), "later.csv": csv(rows.slice(37)), "all.csv": csv(rows) };
  const { ok, run, json, read } = workspace(files);
  ok(`${SALES} --by shop --save model.json`);
  const later = "forecast later.csv --load model.json --save model.json";
  expect(json(later)).toEqual(json(`${SALES.replace("in.csv", "all.csv")} --by shop --save whole.json`));
  const saved = read("model.json");
  expect(saved).toBe(read("whole.json"));
  expect(run(later).stderr).toMatch(/later.csv, line 3.*is earlier than 2024-02-09/);
  expect(run(`${later} --horizon 9`).stderr).toContain("was begun with --horizon 3");
  expect(read("model.json")).toBe(saved);
});

describe("times are written as the file writes them", () => {
  test.each([
    [["2023-10", "2023-11", "2023-12"], "2024-01"],
    [["202310", "202311", "202312"], "202401"],
    [["Oct 2023", "Nov 2023", "Dec 2023"], "Jan 2024"],
    [["Oct-23", "Nov-23", "Dec-23"], "Jan-24"],
    [["10/2023", "11/2023", "12/2023"], "01/2024"],
    [["2023M10", "2023M11", "2023M12"], "2024M01"],
    [["2020-W50", "2020-W51", "2020-W52"], "2020-W53"],
    [["2024-W50", "2024-W51", "2024-W52"], "2025-W01"],
    [["2023-Q2", "2023-Q3", "2023-Q4"], "2024-Q1"],
    [["2021", "2022", "2023"], "2024"],
    [["29.01.2024", "30.01.2024", "31.01.2024"], "01.02.2024"],
    [["1/30/2024 9:00 AM", "1/30/2024 10:00 AM", "1/30/2024 11:00 AM"], "1/30/2024 12:00 PM"],
    [
      ["2024-01-01T21:00:00+01:00", "2024-01-01T22:00:00+01:00", "2024-01-01T23:00:00+01:00"],
      "2024-01-02T00:00:00+01:00",
    ],
    [["1700000000", "1700000060", "1700000120"], "1700000180"],
    [["2024-01-03", "2024-01-02", "2024-01-01"], "2024-01-04"],
  ])("%j", (times, next) => {
    expect(cells(workspace({ "in.csv": series(times) }).ok(SALES).stdout)[1][0]).toBe(next);
  });
});

test("the hour that the clock repeats is no fault, and a zone puts the next one into the forecast", () => {
  const night = (hours) => series(hours.map((hour) => `2024-10-27 0${hour}:00`));
  const { ok } = workspace({ "in.csv": night([0, 1, 2, 2, 3]), "early.csv": night([0, 1]) });
  expect(ok(SALES).stderr).toMatch(/^Learned 5 rows/);
  const { stdout } = ok(`${SALES.replace("in.csv", "early.csv")} --time-zone Europe/Paris`);
  expect(cells(stdout).map(([time]) => time.slice(11))).toEqual(["", "02:00", "02:00", "03:00"]);
});

test.each([
  ["several series with no key", csv(shops(5)), /line 3, column "day".*2024-01-01 is repeated.*--by/],
  ["a cell that is no time", series([day(0), "soon", day(2)]), /line 3, column "day".*"soon"/],
  ["a time of day alone", series(["10:00", "10:15"]), /"10:00" has no date/],
  ["a file without the column", "date,sold\n1,2\n", /--time "day" is not a column/],
  ["dates whose order is open", series(["01/02/2024", "01/03/2024"]), /--date-order dmy or --date-order mdy/],
])("%s is refused with its cause", (_, file, message) => {
  const { status, stdout, stderr } = workspace({ "in.csv": file }).run(SALES);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(message);
});

test("keys that differ only in case are pointed out", () => {
  const { ok } = workspace({ "in.csv": csv(shops(9)).replace("Oslo", "oslo") });
  expect(ok(`${SALES} --by shop`).stderr).toContain('"oslo", "Oslo" look alike');
});

test("times that may be a spreadsheet's day numbers are pointed out", () => {
  expect(workspace({ "in.csv": series([45292, 45293, 45294]) }).ok(SALES).stderr).toContain("spreadsheet's dates");
});

test("the reading flags apply, to standard input too", () => {
  const input = "01/02/2024;1,5\n02/02/2024;1,5\n02/02/2024;9\n03/02/2024;?!\n04/02/2024;1,5\n";
  const flags = "--columns day,sold --date-order dmy --missing ?! --on-error skip";
  const { stdout, stderr } = workspace().ok(`${SALES.replace("in.csv", "-")} ${flags}`, input);
  expect(cells(stdout)[1].slice(0, 2)).toEqual(["05/02/2024", "1.5"]);
  expect(stderr).toContain("Skipped 1 bad row");
});

test("an open order of day and month is no bad row to skip", () => {
  const { run } = workspace({ "in.csv": series(["1/1/2024", "2/1/2024", "3/1/2024"]) });
  expect(run(`${SALES} --on-error skip`).stderr).toMatch(/^error: in.csv, column "day": the dates .*mdy\.\n$/);
});

test("flags that cannot be meant are refused", () => {
  const { run, ok } = workspace({ "in.csv": series(range(9, (i) => day(7 * i))) });
  expect(run(`${SALES} --by Day`).stderr).toContain("--time and --by name the same column");
  expect(run(`${SALES} --step 7`).stderr).toContain('needs its unit, as in --step "7 days"');
  expect(cells(ok(`${SALES} --step 7days`).stdout)[1][0]).toBe(day(63));
});

test("rows out of order are sorted, but a saved model takes none that it has had", () => {
  const { run, ok } = workspace({ "in.csv": series(range(9, day)), "mixed.csv": series([1, 3, 2, 4].map(day)) });
  expect(run(SALES.replace("in.csv", "mixed.csv")).stderr).toContain("were sorted by time");
  ok(`${SALES} --save m.json`);
  const { stderr } = run("forecast in.csv --load m.json");
  expect(stderr).toContain("The saved model has come that far");
  expect(stderr).not.toContain("--by");
});

test("rows that are never one step apart leave the intervals wide", () => {
  const next = random(1);
  const rows = range(90, (i) => ({ day: day(i), sold: 40 + 20 * next() }));
  const [, [, , lower, upper]] = cells(workspace({ "in.csv": csv(rows) }).ok(`${SALES} --step hour`).stdout);
  expect(upper - lower).toBeGreaterThan(10);
});
