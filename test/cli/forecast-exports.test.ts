/** Files as they are exported. */
import { describe, expect, test } from "vitest";
import { day, forecast, HOUR, range, series, sum, timesOf } from "./forecasting.js";
import { cells, csv, random, workspace } from "./run.js";

describe("the order of rows", () => {
  test("shuffled rows give what sorted ones give", async () => {
    const shuffled = range(40, (i) => (17 * i) % 40);
    const [mixed, sorted] = [shuffled, range(40, (i) => i)].map((days) =>
      series(days.map(day), (i) => 10 + (days[i] % 7)),
    );
    expect((await forecast(mixed)).series).toEqual((await forecast(sorted)).series);
  });

  test.each([
    ["far after the rest", 100, 29, "2032"],
    ["before the rest", 100, 29, "2023"],
    ["in the last row", 100, 99, "2025"],
    ["that another row has", 600, 29, "2025"],
  ])("a mistyped year %s is named by its line, and skipping it loses one row", async (_, count, at, year) => {
    const file = series(range(count, (i) => (i === at ? year + day(i).slice(4) : day(i))));
    await expect(forecast(file)).rejects.toThrow(`line ${at + 2}, column "t": The time ${year}`);
    const skipped = await forecast(file, { onError: "skip" });
    expect([skipped.series[0].rows, timesOf(skipped)[1]]).toEqual([
      count - 1,
      day(at === count - 1 ? count : count + 1),
    ]);
  });

  test("a series of one row takes the step of the others", async () => {
    const rows = [
      ...range(12, (i) => ({ k: "old", t: `2020-${`${i + 1}`.padStart(2, "0")}-01`, y: 9 })),
      { k: "new", t: "2020-12-01", y: 7 },
    ];
    expect(timesOf(await forecast(csv(rows), { by: "k" }), 1)).toEqual(["2021-01-01", "2021-02-01"]);
  });
});

describe("times", () => {
  test.each([
    ["Date,Time", "Date;Time;y\n16/12/2021;17:00:00;1\n16/12/2021;17:01:00;2\n", "16/12/2021 17:02:00"],
    ["year,month", "year,month,y\n2021,11,1\n2021,12,2\n", "2022-01"],
    ["Month,Year", "Year,Month,y\n2021,Nov,1\n2021,Dec,2\n", "Jan 2022"],
    ["year,week", "year,week,y\n2020,51,1\n2020,52,2\n", "2020-W53"],
    ["year,quarter", "year,quarter,y\n2020,3,1\n2020,4,2\n", "2021-Q1"],
    ["year,month,day,hour", "year,month,day,hour,y\n2020,2,28,22,1\n2020,2,28,23,2\n", "2020-02-29 00:00"],
    ["date,hour", "date,hour,y\n2020-02-28,23,1\n2020-02-28,24,2\n", "2020-02-29 01:00"],
  ])("are read from the columns %s", async (time, file, next) => {
    expect(timesOf(await forecast(file, { time }))[0]).toBe(next);
  });

  test.each([
    ["months with the month first", range(24, (i) => `${1 + (i % 12)}/1/${2020 + Math.floor(i / 12)}`), "1/1/2022"],
    ["months with the day first", range(14, (i) => `1/${1 + (i % 12)}/${2020 + Math.floor(i / 12)}`), "1/3/2021"],
    ["weeks with no mark", range(52, (i) => 202_301 + i), "202401"],
  ])("%s are read in the one way that is regular", async (_, times, next) => {
    expect(timesOf(await forecast(series(times)))[0]).toBe(next);
  });

  test("a column for each year is named as the cause", async () => {
    await expect(forecast("place,2018,2019,2020\np,1,2,3\nq,1,2,3\n")).rejects.toThrow(
      /a column for each time.*Unpivot/,
    );
  });

  // Paris is two hours ahead of UTC from 01:00 on 31 March to 01:00 on 27 October.
  const ahead = (time) => (time >= Date.UTC(2024, 2, 31, 1) && time < Date.UTC(2024, 9, 27, 1) ? 2 : 1);
  test.each([
    ["spring", Date.UTC(2024, 2, 10), "2024-04-01T07:00:00Z"],
    ["autumn", Date.UTC(2024, 9, 6), "2024-10-28T08:00:00Z"],
  ])("times in UTC follow the zone's clock in %s", async (_, start, peak) => {
    const times = range(533, (i) => new Date(start + i * HOUR).toISOString().replace(".000", ""));
    const file = series(times, (i) => ((i + ahead(start + i * HOUR)) % 24 === 9 ? 100 : 10));
    const [{ forecast: steps }] = (await forecast(file, { horizon: 6, timeZone: "Europe/Paris" })).series;
    expect(steps.filter(({ prediction }) => prediction > 50).map(({ time }) => time)).toEqual([peak]);
  });

  test.each([
    ["offsets", ["00:00+02:00", "01:00+02:00", "02:00+02:00", "02:00+01:00"], "2024-10-27", undefined],
    ["no zone", ["00:00", "01:00", "02:00", "02:00"], "2024-10-27", undefined],
    ["hours named for their start", ["00:00", "01:00", "01:00"], "2023-11-05", "America/New_York"],
    ["hours named for their end", ["00:00", "01:00", "02:00", "02:00"], "2023-11-05", "America/New_York"],
  ])("both rows of the hour that the clock repeats are learned, with %s", async (_, hours, date, timeZone) => {
    const next = async (changed) => {
      const file = series(
        hours.map((hour) => `${date} ${hour}`),
        (i) => 10 + (i % 2) + (i === changed ? 2 : 0),
      );
      return (await forecast(file, { timeZone })).series[0].forecast[0].prediction;
    };
    for (const row of [hours.length - 2, hours.length - 1]) expect(await next(row)).not.toBe(await next(-1));
  });

  test("an abbreviation is no time zone", async () => {
    await expect(forecast(series(range(3, day)), { timeZone: "BST" })).rejects.toThrow(
      /such as "Europe\/Paris", not "BST"/,
    );
  });
});

describe("a list of orders", () => {
  const orders = csv(
    [
      ["01 09:12", "a", 2],
      ["04 10:40", "b", 1],
      ["01 17:30", "a", 3],
      ["03 08:05", "a", 4],
      ["02 12:00", "b", 6],
      ["05 19:00", "b", 2],
    ].map(([time, k, y]) => ({ t: `2024-01-${time}`, k, y })),
  );

  test("is refused with the flag that gathers it", async () => {
    await expect(forecast(series([0, 1, 1, 2].map(day)))).rejects.toThrow(/line 4.*is repeated.*aggregate/);
  });

  test.each([
    ["sum", [5, 0, 4, 0, 0], [6, 0, 1, 2]],
    ["count", [2, 0, 1, 0, 0], [1, 0, 1, 1]],
    ["mean", [2.5, Number.NaN, 4], [6, Number.NaN, 1, 2]],
  ])("gives the %s of each day", async (aggregate, a, b) => {
    const results = await forecast(orders, { by: "k", aggregate, ...(aggregate === "count" && { target: undefined }) });
    expect([results.learned("a"), results.learned("b")]).toEqual([a, b]);
    expect(timesOf(results, 1)).toEqual(["2024-01-06", "2024-01-07"]);
  });

  test("goes on from a saved model, with zeros for the days between and for a series with no new order", async () => {
    const { cwd } = workspace();
    await forecast(orders, { by: "k", aggregate: "sum", save: "model.json" }, cwd);
    const { learned } = await forecast("t,k,y\n2024-01-07 10:00,b,9\n", { load: "model.json" }, cwd);
    expect([learned("a"), learned("b")]).toEqual([
      [5, 0, 4, 0, 0, 0, 0],
      [6, 0, 1, 2, 0, 9],
    ]);
  });

  test("days are summed into weeks from Monday, and a part of a week is left out", async () => {
    const results = await forecast(
      series(
        range(36, (i) => day(i + 2)),
        () => 1,
      ),
      { aggregate: "sum", step: "week" },
    );
    expect(results.learned()).toEqual([Number.NaN, 7, 7, 7, 7]);
    expect([results.notes, timesOf(results)[0]]).toEqual([["partial-step"], "2024-02-05"]);
  });

  test("is refused too if its times are all different, but at no even step", async () => {
    const next = random(1);
    const file = series(range(300, () => new Date(Date.UTC(2024, 0, 1) + 1000 * HOUR * next()).toISOString()));
    await expect(forecast(file)).rejects.toThrow(/no even step.*aggregate/);
  });

  const tens = (from, to) => series(range(to - from, (i) => day(from + i)));
  const weekly = { aggregate: "sum", step: "week" };

  test.each([
    ["two months and two days", tens(0, 62), "month", [310, 290]],
    ["two weeks and a day", tens(0, 15), "week", [70, 70]],
  ])("the last step of %s is left out", async (_, file, step, whole) => {
    const { learned, notes } = await forecast(file, { aggregate: "sum", step });
    expect([learned(), notes]).toEqual([whole, ["partial-step"]]);
  });

  test("a day that ends at noon is left out, though the shop once closed as early", async () => {
    const hours = (i) => range(i === 9 || i === 39 ? 3 : 9, (h) => `${day(i)} ${`${9 + h}`.padStart(2, "0")}:30`);
    const { learned } = await forecast(series(range(40, hours).flat()), { aggregate: "sum", step: "day" });
    expect(learned()).toEqual(range(39, (i) => (i === 9 ? 30 : 90)));
  });

  test.each([[[0, 59, 77]], [[0, 70, 73, 77]], [[0, 70, 71, 72, 76, 77]]])(
    "files that are cut within a week, at the days %j, give what one file gives",
    async (cuts) => {
      const { cwd } = workspace();
      let last = await forecast(tens(0, cuts[1]), { ...weekly, save: "m.json" }, cwd);
      for (let i = 2; i < cuts.length; i++) {
        last = await forecast(tens(cuts[i - 1], cuts[i]), { load: "m.json", save: "m.json" }, cwd);
      }
      expect(last.learned()).toEqual(range(11, () => 70));
    },
  );

  test("an open week may be given again, from its start or from its middle", async () => {
    const { cwd } = workspace();
    await forecast(tens(0, 59), { ...weekly, save: "m.json" }, cwd);
    for (const from of [56, 57]) {
      expect((await forecast(tens(from, 63), { load: "m.json" }, cwd)).learned()).toEqual(range(9, () => 70));
    }
  });

  test("a backdated order is not taken for the open step given again", async () => {
    const { cwd } = workspace();
    const orders = (i, hours) => hours.map((hour) => `${day(i)} ${hour}:30:00`);
    const first = [...range(40, (i) => orders(i, [10, 12, 14, 16, 18])).flat(), ...orders(40, [11, 12])];
    await forecast(series(first), { aggregate: "sum", step: "day", save: "m.json" }, cwd);
    const { learned } = await forecast(series(orders(40, [10, 16, 18])), { load: "m.json" }, cwd);
    expect(learned()).toEqual(range(41, () => 50));
  });

  test.each([[undefined], ["day"]])("Unix times are gathered into days, with the step %s", async (step) => {
    const times = range(30, (i) => Date.UTC(2024, 0, 1 + Math.floor(i / 3), 9 + 4 * (i % 3), i % 7) / 1000);
    const results = await forecast(series(times), { aggregate: "sum", step });
    expect([results.learned(), timesOf(results)[0]]).toEqual([range(10, () => 30), Date.UTC(2024, 0, 11) / 1000]);
  });

  test("weeks that are gathered into months are written as dates, and counted as sums", () => {
    const { ok } = workspace({ "in.csv": series(range(20, (i) => 202_301 + i)) });
    const { stdout, stderr } = ok("forecast in.csv --time t --target y --aggregate sum --step month --horizon 2");
    expect(cells(stdout).map(([time]) => time)).toEqual(["t", "2023-05-01", "2023-06-01"]);
    expect(stderr).toContain("Learned 4 sums");
  });

  test("plain numbers take no step with a unit", async () => {
    await expect(forecast(series([2019, 2020, 2021]), { step: "year" })).rejects.toThrow(/a step is a number too/);
  });

  test("hours with no order are 0 after the offset from UTC has changed", async () => {
    const times = ["30T22:10+01", "30T23:10+01", "31T05:10+02", "31T07:10+02"].map((time) => `2024-03-${time}:00`);
    const results = await forecast(series(times), { aggregate: "sum", step: "hour" });
    expect(results.learned()).toEqual([10, 10, 0, 0, 0, 0, 0, 10, 0, 10]);
    expect(timesOf(results)[0]).toBe("2024-03-31T08:00+02:00");
  });

  test("a day with only a blank is 0 to a count, and is pointed out as missing from a sum", async () => {
    const file = series(range(4, day), (i) => (i === 1 ? "" : 5));
    expect((await forecast(file, { aggregate: "count" })).learned()).toEqual([1, 0, 1, 1]);
    const { learned, notes } = await forecast(file, { aggregate: "sum" });
    expect([learned(), notes]).toEqual([[5, Number.NaN, 5, 5], ["blank-steps"]]);
  });

  test("a blank in the last order of a discontinued item is no row of the future", async () => {
    const rows = range(20, (i) => ({ t: day(i), k: i < 5 ? "old" : "new", y: i === 4 ? "" : 2, paid: 4 + i }));
    expect((await forecast(csv(rows), { by: "k", aggregate: "sum" })).knownAhead).toEqual([]);
  });

  test("the mean of an item that seldom sells keeps the file's step, and every value", async () => {
    const rare = [...range(12, (i) => 3 * i), 34];
    const rows = [
      ...range(40, (i) => ({ t: day(i), k: "a", y: 1 })),
      ...rare.map((i) => ({ t: day(i), k: "b", y: i })),
    ];
    const { series, learned } = await forecast(csv(rows), { by: "k", aggregate: "mean" });
    expect([series[1].step, learned("b").filter(Number.isFinite)]).toEqual(["1 day", rare]);
  });

  test("a rare price that changes nothing does not raise slow sellers' sum, which is never negative", async () => {
    const next = random(3);
    const rows = range(362, (i) =>
      range(12, (item) => ({
        k: `i${item}`,
        t: day(i),
        y: i < 360 ? Number(next() < 0.2) : "",
        price: i % 10 < 7 && i < 361 ? 2 : 1.5,
      })),
    );
    const orders = rows.flat().filter(({ y }) => y !== 0);
    const { sum: all } = await forecast(csv(orders), { by: "k", aggregate: "sum", sum: true, quantiles: [0.001] });
    for (const { mean, quantiles } of all.forecast) {
      expect(Math.abs(Math.log(mean / (12 * 0.2)))).toBeLessThan(Math.log(1.4));
      expect(quantiles[0]).toBeGreaterThanOrEqual(0);
    }
  });

  test("a week of working days is whole on Friday, also in a file of its own", async () => {
    const { cwd } = workspace();
    const working = (from, to) => series(range(to - from, (i) => range(5, (d) => day(7 * (from + i) + d))).flat());
    await forecast(working(0, 3), { ...weekly, save: "m.json" }, cwd);
    expect((await forecast(working(3, 4), { load: "m.json" }, cwd)).learned()).toEqual([50, 50, 50, 50]);
  });

  test.each([
    ["single days", (next) => () => next() < 0.25],
    ["whole weeks", () => (i) => i % 28 < 7],
  ])("a slow seller with promotions on %s is forecast at its regular rate", async (_, promotions) => {
    const means = [];
    for (let seed = 1; seed <= 8; seed++) {
      const next = random(seed);
      const isPromoted = promotions(next);
      const rows = range(300, (i) => {
        const price = isPromoted(i) ? 2 : 4;
        const sales = range(30, () => next() < (price === 2 ? 0.06 : 0.015)).filter(Boolean);
        // A second item sells every day, so that the file does not always end on a sale.
        return [...sales.map(() => ({ k: "slow", t: day(i), y: 1, price })), { k: "fast", t: day(i), y: 9, price: 1 }];
      });
      const future = range(7, (i) => ({ k: "slow", t: day(300 + i), y: "", price: 4 }));
      const { series } = await forecast(csv([...rows.flat(), ...future]), {
        by: "k",
        aggregate: "sum",
        horizon: 7,
        total: 7,
      });
      means.push(series.find(({ key }) => key === "slow").total.mean);
    }
    expect(Math.abs(Math.log(sum(means) / means.length / (7 * 30 * 0.015)))).toBeLessThan(Math.log(1.3));
  });

  test.each([
    ["a wrong month", ["2024-07-13"]],
    ["a wrong year, twice", ["2025-01-13", "2025-01-13"]],
    ["two wrong years", ["2025-01-13", day(12), day(13), "2023-01-14"]],
  ])("%s is refused, where zeros would fill the gap", async (_, typed) => {
    const times = range(240, (i) => day(i >> 2)).toSpliced(50, typed.length, ...typed);
    await expect(forecast(series(times), { aggregate: "sum" })).rejects.toThrow(/line 52.*far from all the others/);
  });

  test("a long stretch of zeros is pointed out", async () => {
    const { notes } = await forecast(series([...range(60, day), day(100)]), { aggregate: "sum" });
    expect(notes).toEqual(["long-silence"]);
  });

  test("a count passes over the rows of the future, which leave the target blank", async () => {
    const { cwd } = workspace();
    const rows = (from, to) =>
      range(3 * (to - from), (i) => ({ t: day(from + Math.floor(i / 3)), y: `A${3 * from + i}`, price: 4 }));
    const future = (i) => ({ t: day(i), y: "", price: 2 });
    await forecast(csv([...rows(0, 10), future(10)]), { aggregate: "count", save: "m.json" }, cwd);
    const results = await forecast(csv([...rows(10, 12), future(12)]), { load: "m.json" }, cwd);
    expect([results.learned(), results.knownAhead]).toEqual([range(12, () => 3), ["price"]]);
  });

  describe("a count with no target", () => {
    const count = { aggregate: "count", target: undefined };
    const sold = range(60, (i) => ({ t: day(Math.floor(i / 3)), id: `A${i}`, units: i % 3, price: 4 + (i % 2) }));
    const future = range(2, (i) => ({ t: day(20 + i), id: "", units: "", price: 2 }));

    test("refuses last rows that may be of the future, and each way on works", async () => {
      const file = csv([...sold, ...future].map(({ units, ...rest }) => rest));
      await expect(forecast(file, count)).rejects.toThrow(/"id" is blank in the last 2 rows.*target: "id".*drop/);
      expect((await forecast(file, { ...count, target: "id" })).learned()).toHaveLength(20);
      const all = await forecast(file, { ...count, drop: ["id"] });
      expect([all.learned().length, all.notes.includes("all-counted")]).toEqual([22, true]);
    });

    test("refuses columns known ahead, whose future rows it could not tell", async () => {
      await expect(forecast(csv(sold), { ...count, knownAhead: ["price"] })).rejects.toThrow(/counted as orders/);
    });

    test("takes last rows whose blanks are usual, or whose numbers are 0", async () => {
      const rows = sold.map((row, i) => ({
        ...row,
        id: i % 2 === 0 && i < 57 ? row.id : "",
        units: i < 50 ? 2 + i : 0,
      }));
      expect((await forecast(csv(rows), count)).learned()).toEqual(range(20, () => 3));
    });
  });

  test.each([
    ["t,x", /^target "id" is not/],
    ["when,id", /^time "t" is not/],
    ['when,keep "id"', /^time "t" is not/],
  ])("a count names the setting whose column is not among %s", async (header, message) => {
    const error = await forecast(`${header}\n${day(0)},1\n`, { aggregate: "count", target: "id" }).catch((e) => e);
    expect(error.message.replace(/^.*in\.csv: /, "")).toMatch(message);
  });

  test("too many steps are refused at once", async () => {
    const file = series(range(3, (i) => `202${i}-01-01 10:00:00`));
    await expect(forecast(file, { aggregate: "sum", step: "second" })).rejects.toThrow(/The limit is 1,000,000/);
  });
});

describe("many series", () => {
  /** Four shops whose noise is all the same, or all their own. */
  function shops(isShared) {
    const next = random(1);
    const days = range(300, (i) => {
      const common = next();
      return range(4, (k) => ({ k: `shop ${k}`, t: day(i), y: 50 + 20 * (isShared ? common : next()) }));
    });
    return csv(days.flat());
  }

  test.each([
    ["together", true, 4],
    ["apart", false, 2],
  ])("the sum's mean is the sum of theirs, and its spread shows that they move %s", async (_, isShared, times) => {
    const { series, sum: all } = await forecast(shops(isShared), { by: "k", total: 2 });
    expect(all.forecast[1].mean).toBeCloseTo(sum(series.map(({ forecast }) => forecast[1].mean)), 9);
    expect(all.total.mean).toBeCloseTo(sum(series.map(({ total }) => total.mean)), 9);
    const width = ({ forecast: [{ lower, upper }] }) => upper - lower;
    expect(Math.abs(width(all) / (sum(series.map(width)) / 4) / times - 1)).toBeLessThan(0.25);
  });

  test("a series that ended long ago does not widen the sum", async () => {
    const next = random(1);
    const rows = range(90, (i) => (i < 45 ? ["a", "b"] : ["a"]).map((k) => ({ k, t: day(i), y: 50 + 6 * next() })));
    const { series, sum: all } = await forecast(csv(rows.flat()), { by: "k", total: 2 });
    expect(all.total.lower).toBeCloseTo(series[0].total.lower, 6);
  });

  test("a mean is at least half of the median, where no value is negative", async () => {
    const {
      series: [{ forecast: steps }],
    } = await forecast(series([1, 2, 3], (i) => [310, 290, 20][i]));
    for (const { mean, prediction } of steps) expect(mean).toBeGreaterThanOrEqual(prediction / 2);
  });

  test("--total writes a line for each series and for their sum, and --sum writes the sum's steps", () => {
    const { ok } = workspace({
      "in.csv": csv(range(40, (i) => ({ k: "ab"[i % 2], t: day(i >> 1), y: 10 + 10 * (i % 2) }))),
    });
    const line = "forecast in.csv --time t --target y --by k --horizon 3";
    const [head, ...totals] = cells(ok(`${line} --total 2 --quantiles 0.9`).stdout);
    expect(head).toEqual(["k", "from", "to", "prediction", "lower", "upper", "mean", "q0.9"]);
    expect(totals.map((row) => [...row.slice(0, 3), Math.round(row[6])])).toEqual(
      [
        ["a", 20],
        ["b", 40],
        ["(all)", 60],
      ].map(([key, mean]) => [key, day(20), day(21), mean]),
    );
    expect(
      cells(ok(`${line} --sum`).stdout)
        .at(-1)
        .slice(0, 3),
    ).toEqual(["(all)", day(22), "30"]);
  });

  test("more than a million forecasts are refused at once", async () => {
    const file = csv(range(501, (k) => ({ k: `item ${k}`, t: day(0), y: 1 })));
    await expect(forecast(file, { by: "k", horizon: 2000 })).rejects.toThrow(
      /501 series of 2,000 steps are more than 1,000,000/,
    );
  });
});
