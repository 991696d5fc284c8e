import { expect, test } from "vitest";
import { random } from "../cli/run.js";
import { read, targetFile, times } from "./support.js";

/** The codes that the notes name, for a target of 3,000 rows. */
async function named(value, options = {}) {
  const next = random(1);
  const { notes } = await read(targetFile(times(3000, (i) => value(i, next()))), options);
  return [...notes.matchAll(/holds (\S+) again and again/g)].map(([, code]) => code).sort();
}

const usual = (draw) => (20 + 10 * draw).toFixed(2);
const among = (codes, from) => (i, draw) => (i >= from && codes[i % 200]) || usual(draw);

test.each([0, 1500])("far values that repeat from row %i on are each named once", async (from) => {
  for (const codes of [["-999"], ["9999"], ["-999", "-9999"], ["-999", "999"], ["-99.9"]]) {
    expect(await named(among(codes, from))).toEqual(codes);
  }
});

test("a code is found behind a value that is further out, and is not named once it is missing", async () => {
  const value = (i, draw) => (i === 1700 ? -5000 : among(["-999"], 1500)(i, draw));
  expect(await named(value)).toEqual(["-999"]);
  expect(await named(value, { missing: ["-999"] })).toEqual([]);
});

test("a long tail, a heap at 0 and a far value that comes once are no codes", async () => {
  expect(await named((_, draw) => Math.floor(1 / (1 - draw)))).toEqual([]);
  expect(await named((i, draw) => (i % 3 ? 0 : usual(draw)))).toEqual([]);
  expect(await named((i, draw) => (i === 1700 ? -999 : usual(draw)))).toEqual([]);
});
