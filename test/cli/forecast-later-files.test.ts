/** A list of orders that comes in several files, each learned into a saved model. */
import { describe, expect, test } from "vitest";
import { day, forecast, range, series, sum } from "./forecasting.js";
import { csv, random, workspace } from "./run.js";

const GO_ON = { load: "m.json", save: "m.json" };

/** Orders in the order of their times, some with two lines and some returned. One item ends early and one starts late. */
function orders(next, days, isTimed) {
  const items = (i) => ["tea", "tea", "jam", i < days / 3 ? "old" : i > days / 2 ? "new" : "tea"];
  const pick = (choices) => choices[Math.floor(choices.length * next())];
  return range(days, (i) => {
    const clocks = range(Math.floor(6 * next()), () => new Date(3_600_000 * (8 + 12 * next())).toISOString());
    return clocks.sort().flatMap((clock) => {
      const t = isTimed ? `${day(i)} ${clock.slice(11, 19)}` : day(i);
      return range(pick([1, 1, 2]), () => ({ t, k: pick(items(i)), y: pick([1, 1, 2, 3, -1]) }));
    });
  }).flat();
}

/** Learns the first of the files, and goes on with each of the others. */
async function inTurn([first, ...rest], options, later = {}) {
  const { cwd } = workspace();
  let last = await forecast(first, { aggregate: "sum", ...options, save: "m.json" }, cwd);
  for (const file of rest) last = await forecast(file, { ...GO_ON, ...later }, cwd);
  return { ...last, tryNext: (file, flags) => forecast(file, { load: "m.json", ...flags }, cwd) };
}

const forecastsOf = ({ series, sum }) => [series.map(({ key, forecast }) => [key, forecast]), sum];

const CASES = ["sum", "mean"].flatMap((aggregate, i) =>
  [undefined, "k"].flatMap((by, j) =>
    [true, false].map((isTimed, k) => ({ aggregate, by, isTimed, seed: 1 + 4 * i + 2 * j + k })),
  ),
);

test.each(CASES)("an export cut at any rows gives what it gives whole, and no row counts twice: %j", async (one) => {
  const { aggregate, by, isTimed, seed } = one;
  const next = random(seed);
  const rows = orders(next, 50, isTimed).map(({ k, ...rest }) => (by ? { k, ...rest } : rest));
  const whole = await forecast(csv(rows), { aggregate, by });
  const anyRow = (share) => 1 + Math.floor(share * (rows.length - 1));
  const cuts = [
    0,
    ...new Set([next() / 50, next(), ...range(4, () => 1 - next() / 4)].sort((a, b) => a - b).map(anyRow)),
  ];
  const files = cuts.map((cut, i) => csv(rows.slice(cut, cuts[i + 1])));
  const split = await inTurn(files, { aggregate, by }, { overlap: "add" });
  expect(forecastsOf(split)).toEqual(forecastsOf(whole));
  const ofDay = (i) => rows.filter(({ t, k = "tea" }) => t.startsWith(day(i)) && k === "tea").map(({ y }) => y);
  const values = range(50, ofDay).map((ys) => (aggregate === "sum" ? sum(ys) : sum(ys) / ys.length));
  expect(split.learned(by && "tea").join()).toContain(values.slice(10, 45).join());
  for (const again of [files.at(-1), ...[1, 3, 30].map((count) => csv(rows.slice(-count)))]) {
    const outcome = await split.tryNext(again).catch((error) => error);
    if (outcome instanceof Error) expect(outcome.message).toMatch(/line \d+, column "t": .*saved model has/);
    else expect(forecastsOf(outcome)).toEqual(forecastsOf(whole));
  }
  expect(forecastsOf(await split.tryNext(csv(rows), { onError: "skip" }))).toEqual(forecastsOf(whole));
});

const at = (i, hours) => hours.map((hour) => `${day(i)} ${hour}:${10 + (i % 11)}:00`);
const days = (from, to, hours = [10, 13, 18]) => range(to - from, (i) => at(from + i, hours)).flat();

test("a day that looked whole is completed, also in a series too long to be saved as its rows", async () => {
  const [first, later] = [days(0, 800), [...at(799, [19]), ...days(800, 802)]];
  const [split, whole] = [await inTurn([series(first), series(later)]), await inTurn([series([...first, ...later])])];
  expect(split.learned().slice(-4)).toEqual([30, 40, 30, 30]);
  expect(split.series).toEqual(whole.series);
});

test("a first file that has only part of a step is saved for the next", async () => {
  const tens = (from, to) => series(range(to - from, (i) => day(from + i)));
  await expect(forecast(tens(0, 3), { aggregate: "sum", step: "week" })).rejects.toThrow(/no whole step/);
  expect((await inTurn([tens(0, 3), tens(3, 14)], { step: "week" })).learned()).toEqual([70, 70]);
});

test("an export in the order of its items may be cut within one", async () => {
  const rows = ["a", "b"].flatMap((k) => range(60, (i) => ({ t: day(i), k, y: 1 + i })));
  const { learned } = await inTurn([csv(rows.slice(0, 100)), csv(rows.slice(100))], { by: "k" });
  expect(learned("b")).toEqual(range(60, (i) => 1 + i));
});

test("an order on a weekday that had none before is learned", async () => {
  const open = range(48, day).filter((_, i) => i % 7 < 6);
  const { learned } = await inTurn([series(open), series([day(48), day(49)])]);
  expect(learned().slice(-9)).toEqual([0, 10, 10, 10, 10, 10, 10, 10, 10]);
});

test("the days without a sale at a file's end take their price from the sales on both sides", async () => {
  const sold = (i) => ({ t: day(i), k: "slow", y: 1, price: i < 40 ? 4 : 2 });
  const rows = (from, to) =>
    range(to - from, (i) => from + i).flatMap((i) => [
      { t: day(i), k: "fast", y: 9, price: 1 },
      ...(i < 36 || i > 43 ? [sold(i)] : []),
    ]);
  const options = { by: "k", knownAhead: ["price"] };
  const split = await inTurn([csv(rows(0, 43)), csv(rows(43, 50))], options);
  expect(forecastsOf(split)).toEqual(forecastsOf(await inTurn([csv(rows(0, 50))], options)));
});

describe("rows at a time that the model has had", () => {
  const dated = (i, amounts) => amounts.map((y) => ({ t: day(i), y }));
  const history = () => inTurn([csv(range(40, (i) => dated(i, [1, 2])).flat())]);

  test("are refused if they may be new or given again, and each way on works", async () => {
    const { tryNext } = await history();
    const file = csv(dated(39, [5, 2]));
    await expect(tryNext(file)).rejects.toThrow(/line 2, column "t".*may be this one.*overlap/);
    const lastWith = async (flags) => (await tryNext(file, flags)).learned().at(-1);
    expect(await lastWith({ overlap: "add" })).toBe(10);
    expect(await lastWith({ overlap: "replace" })).toBe(7);
    await expect(lastWith({ onError: "skip" })).rejects.toThrow(/may be this one/);
  });

  test("are refused though none is like an earlier one, as one may have been edited", async () => {
    await expect((await history()).tryNext(csv(dated(39, [5])))).rejects.toThrow(/line 2.*overlap/);
  });

  test("are added if the user says so, however like the earlier ones they are", async () => {
    const rows = (from) =>
      csv(range(10 - from, (i) => range(8, (k) => ({ t: day(from + i), k: `i${k}`, y: 1 }))).flat());
    const { tryNext } = await inTurn([rows(0)], { by: "k" });
    for (const from of [8, 9]) {
      const { learned, notes } = await tryNext(rows(from), { overlap: "add" });
      expect([learned("i0").at(-1), notes]).toEqual([2, ["rows-added"]]);
    }
  });

  test("are told apart by an ID, which also shows a whole day given again", async () => {
    const rows = range(800, (i) => ({ t: day(Math.floor(i / 20)), y: `A${i}` }));
    const { tryNext } = await inTurn([csv(rows.slice(0, 790))], { aggregate: "count" });
    for (const from of [780, 790]) expect((await tryNext(csv(rows.slice(from)))).learned().at(-1)).toBe(20);
  });

  test("are not taken for corrections unasked, though each time has had only one row", async () => {
    const { tryNext } = await inTurn([series(range(60, day))]);
    await expect(tryNext(csv(dated(59, [12])))).rejects.toThrow(/line 2.*overlap/);
    const { learned, notes } = await tryNext(csv(dated(59, [12])), { overlap: "replace" });
    expect([learned().slice(-2), notes]).toEqual([[10, 12], ["rows-replaced"]]);
  });

  test("are not told apart by a number that begins again in each file", async () => {
    const rows = (from) => csv(range(80 - from, (i) => ({ n: 1 + i, t: day((from + i) >> 1), y: 5 })));
    await expect((await inTurn([rows(0)])).tryNext(rows(78))).rejects.toThrow(/line 2.*overlap/);
  });

  describe.each([
    ["a code", (i) => `A${i}`],
    ["a number", (i) => 1000 + i],
  ])("with an order's ID that is %s", (_, idOf) => {
    const order = (i, more) => ({ t: day(i >> 1), y: 5, order: idOf(i), status: "paid", ...more });
    const begun = (more = () => ({})) => inTurn([csv(range(20, (i) => order(i, more(i))))]);

    test("take the place of that order, whatever else has changed, and other orders are added", async () => {
      const { tryNext } = await begun();
      const lastOf = async (rows, flags) => (await tryNext(csv(rows), flags)).learned().at(-1);
      expect(await lastOf([order(18, { status: "shipped" }), order(19, { status: "shipped" })])).toBe(10);
      expect(await lastOf([order(19, { y: 7 }), order(20, { t: day(9) })])).toBe(17);
      expect(await lastOf([order(19)], { overlap: "add" })).toBe(15);
    });

    test("are refused if the ID comes at another time, or twice", async () => {
      const { tryNext } = await begun();
      const moved = csv([order(19, { t: day(10) })]);
      await expect(tryNext(moved)).rejects.toThrow(/line 2.*overlap/);
      expect((await tryNext(moved, { overlap: "replace" })).learned().slice(-2)).toEqual([5, 5]);
      await expect(tryNext(csv([order(19), order(19)]))).rejects.toThrow(/line 2.*overlap/);
    });

    test("are not doubled when another ID of the order is corrected", async () => {
      const { tryNext } = await begun((i) => ({ email: `p${i}@example.com` }));
      const file = csv([order(18, { email: "p18@example.com" }), order(19, { email: "q@example.com" })]);
      await expect(tryNext(file)).rejects.toThrow(/line 3.*overlap/);
      await expect(tryNext(csv([order(19, { email: "q@example.com" })]))).rejects.toThrow(/line 2.*overlap/);
    });

    test("are not replaced by new ones, where an ID has several columns", async () => {
      const { tryNext } = await begun((i) => ({ email: `p${i}@example.com` }));
      const old = (i, y) => order(i, { email: `p${i}@example.com`, y });
      const further = [20, 21].map((i) => order(i, { t: day(9), email: `q${i}@example.com`, y: 1 }));
      await expect(tryNext(csv(further), { overlap: "replace" })).rejects.toThrow(/line 2.*all the orders/);
      const all = csv([old(18, 5), old(19, 0), ...further]);
      expect((await tryNext(all, { overlap: "replace" })).learned().at(-1)).toBe(7);
    });

    test("replace no other order of their time, even if the user says to replace", async () => {
      const { tryNext } = await begun();
      const lastOf = async (rows) => (await tryNext(csv(rows), { overlap: "replace" })).learned().slice(-2);
      expect(await lastOf([order(19, { y: 7 })])).toEqual([10, 12]);
      expect(await lastOf([order(19, { t: day(10) }), order(20, { t: day(9), y: 1 })])).toEqual([6, 5]);
    });

    test("are known though the moment of their last change, in seconds, is new", async () => {
      const changed = (i) => ({ changed: Date.parse(day(i >> 1)) / 1000 + i });
      const { tryNext } = await begun(changed);
      expect((await tryNext(csv([order(19, { y: 7, ...changed(25) })]))).learned().at(-1)).toBe(12);
    });
  });
});

describe("a later file", () => {
  test("names each row that is too late for its step", async () => {
    const { tryNext } = await inTurn([series(days(0, 40))]);
    const file = series([...at(40, [10]), ...at(37, [11, 12])]);
    await expect(tryNext(file)).rejects.toThrow(/line 3, column "t": The time 2024-02-07.* a step that is closed/);
  });

  test("names a row between the steps that the first file stood on", async () => {
    const { tryNext } = await inTurn([series(range(40, (i) => day(7 * i)))]);
    await expect(tryNext(series([day(280), day(284)]))).rejects.toThrow(/line 3.*between the saved model's steps/);
  });

  test("has its mistyped year found, and a long gap before it pointed out", async () => {
    const { tryNext } = await inTurn([series(range(40, day))]);
    await expect(tryNext(series([day(40), day(41 + 366)]))).rejects.toThrow(/line 3.*far from all the others/);
    expect((await tryNext(series([day(60)]))).notes).toEqual(["long-silence"]);
  });
});
