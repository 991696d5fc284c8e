import { gzipSync } from "node:zlib";
import { AdaptiveClassifier } from "online-newton";
import { describe, expect, test } from "vitest";
import { bytes, column, columnFile, read, targetFile, times } from "./support.js";

const ROWS = [
  { a: 1.5, b: 10 },
  { a: 12.5, b: 7 },
];

test.each([
  ["comments above the header", "# from site A, mast 2, hourly\n# units: ppm\na,b,y\n1.5,10,3.5\n12.5,7,20.5\n"],
  ["comments among the rows", "% a, b\na,b,y\n1.5,10,3.5\n% moved, at noon, again\n12.5,7,20.5\n%end\n"],
  ["300 comments", `${"# line, of text\n".repeat(300)}a,b,y\n1.5,10,3.5\n12.5,7,20.5\n`],
  ["NumPy's header in a comment", "# a b y\n1.5e+00 1.0e+01 3.5e+00\n1.25e+01 7.0e+00 2.05e+01\n"],
  ["aligned columns", "a    b     y\n 1.5  10   3.5\n12.5   7  20.5\n"],
  ["columns aligned by tabs and spaces", "a\t\tb\ty\n1.5 \t10  3.5\n12.5\t7\t\t20.5  \n"],
  ["units, with a dash for none", "a,b,y\n-,$,-\n1.5,10,3.5\n12.5,7,20.5\n"],
  ["a ruled line", "a    b   y\n---- --- ----\n 1.5  10  3.5\n12.5   7 20.5\n"],
  ["Markdown's bars", "| a | b | y |\n|---|--:|---|\n| 1.5 | 10 | 3.5 |\n| 12.5 | 7 | 20.5 |\n"],
  ["R's short header", "a\tb\ty\nr1\t1.5\t10\t3.5\nr2\t12.5\t7\t20.5\n"],
  ["R's short header above numbers that repeat", "a\tb\ty\n5\t1.5\t10\t3.5\n5\t12.5\t7\t20.5\n"],
  ["R's write.table", '"a" "b" "y"\n"Mazda RX4" 1.5 10 3.5\n"Fiat 128" 12.5 7 20.5\n'],
  ["R's write.csv2", '"";"a";"b";"y"\n"Mazda RX4";1,5;10;3,5\n"Fiat 128";12,5;7;20,5\n'],
  ["a printed data frame", "     a   b     y\n0  1.5  10   3.5\n1 12.5   7  20.5\n"],
  ["several gzip members", [Buffer.concat(["a,b,y\n1.5,1", "", "0,3.5\n12.5,7,20.5\n"].map((part) => gzipSync(part)))]],
])("a table with %s gives its rows", async (_, input) => {
  const { rows, labels } = await read(input);
  expect([rows, labels]).toEqual([ROWS, [3.5, 20.5]]);
});

test("a blank cell in R's short header is still a column", async () => {
  expect((await read("a\t\ty\nr1\t1\t7\t2.5\nr2\t2\t8\t4.5\n")).rows[1]).toEqual({ a: 2, "": 8 });
});

test("a row that starts like a comment and fits the table is a row", async () => {
  expect(await column(["#fff", "#000", "%a"])).toEqual(["#fff", "#000", "%a"]);
  expect((await read("#,y\n1,2.5\n2,4.5\n")).rows).toEqual([{ "#": 1 }, { "#": 2 }]);
});

describe("a file with no header", () => {
  test.each([
    ["39,clerk,77516,low\n50,manager,83311,high\n38,cleaner,215646,low\n", "low"],
    ["5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n", "setosa"],
    ["x,s,n,e\nb,s,w,p\nx,y,n,e\n", "e"],
  ])("is refused, though its first row holds the target's name: %j", async (text, target) => {
    await expect(read(text, { target })).rejects.toThrow(/no header.*--columns/);
  });

  test("is not one whose columns are named by years", async () => {
    expect((await read("2019,2020,y\n1,2,3.5\n2,3,4.5\n")).rows[0]).toEqual({ 2019: 1, 2020: 2 });
  });
});

test("a class named NA is missing with a note that counts it, and a class under --no-default-missing", async () => {
  const file = targetFile(["EU", "NA", "APAC", "EU", '"NA"', "APAC"]);
  expect((await read(file)).notes).toMatch(/"NA" in 2 rows.*--no-default-missing/);
  const { schema } = await read(file, { defaultMissing: false });
  expect(schema.classes).toEqual(["APAC", "EU", "NA"]);
  expect((await read("x,y\nNA,NA\n", { schema })).labels).toEqual(["NA"]);
});

describe("numbers beside words", () => {
  test.each([
    ["tickets", ["A/5 211", "113803", "373450", "PC 175", "330877", "17463", "SC/AH 30", "WC 66"]],
    ["invoices with a rare letter", times(1000, (i) => `${i % 150 === 149 ? "C" : ""}${536_365 + i}`)],
  ])("are categories if the words are many: %s", async (_, cells) => {
    expect(await column(cells)).toEqual(cells);
  });

  test("are numbers with bad rows if the words are slips", async () => {
    const cells = times(1000, (i) => (i % 200 === 199 ? `oops${"!".repeat(i / 200)}` : `${i}.5`));
    await expect(column(cells)).rejects.toThrow(/line 201.*not a number/);
  });

  test("are missing where there is bare punctuation, with a note", async () => {
    const { rows, notes } = await read(columnFile(["***", "4", "-", ".", "5", "—", "--"]));
    expect(rows.map((row) => row.x)).toEqual([undefined, 4, undefined, undefined, 5, undefined, undefined]);
    expect(notes).toMatch(/"x" has bare punctuation/);
  });
});

test("a minus after a whole number is its sign among many amounts, and part of a grade among few", async () => {
  expect(await column(times(40, (i) => (i < 9 ? `${9 - i}-` : `${i}`)))).toEqual(times(40, (i) => (i < 9 ? i - 9 : i)));
  const grades = times(40, (i) => ["1", "2", "2-", "3", "4"][i % 5]);
  expect(await column(grades)).toEqual(grades);
  expect((await read(targetFile(grades), { target: "y" })).labels).toEqual(grades);
});

test("ISO 8601's basic format is a date", async () => {
  const { rows } = await read(columnFile(["20240131T060000", "20240131T0600Z", "20240131T060000.0+0100"]));
  const days = Date.UTC(2024, 0, 31, 6) / 864e5;
  expect(rows).toEqual(times(3, () => ({ "x:days": days, "x:month": "Jan", "x:weekday": "Wed", "x:hour": "06" })));
});

test("a quote that never closes names --no-quotes, which reads every row", async () => {
  const text = 'text\ty\n"great film\tpos\nplain\tneg\nsaid "ok" then\tneg\n';
  await expect(read(text)).rejects.toThrow(/line 2: .*--no-quotes/);
  const { rows } = await read(text, { quotes: false });
  expect(rows.map((row) => row.text)).toEqual(['"great film', "plain", 'said "ok" then']);
});

test("a number far down the file shows what an early 1,234 means", async () => {
  const cells = (late) => times(1500, (i) => (i === 3 ? "1,234" : i === 1400 ? late : String(i % 900)));
  expect((await column(cells("2,728,665")))[3]).toBe(1234);
  expect((await column(cells("2,5")))[3]).toBe(1.234);
});

test.each([
  ["1 |f a:0.5 b:1\n-1 |f a:0.1 c:2\n", /Vowpal Wabbit's format/],
  ["1 2.0 'tag| a:0.5\n", /Vowpal Wabbit's format/],
  ["PK\x03\x04\x14\0\x06\0\x08\0", /a workbook, such as xlsx/],
  ["\x89PNG\r\n\x1a\n\0\0\0\rIHDR", /an image. That is no table/],
  ["\xff\xd8\xff\xe0\0\x10JFIF\0", /an image/],
  ["BM6\0\x01\0\0\0\0\0\xc8\xc8", /an image/],
  ["\x28\xb5\x2f\xfd\x04X", /Zstandard. Unpack it/],
  ["<!DOCTYPE html>\n<html>", /HTML/],
  ["\xca\xfe\xba\xbe\0\0\0\x41\xc8", /not text/],
])("a file that starts %j is refused as what it is", async (start, message) => {
  await expect(read([Buffer.from(start, "latin1")])).rejects.toThrow(message);
});

test("a JSON array past the limit on fields is refused at the limit", async () => {
  const line = `{"v":[${"1,".repeat(1_900_000)}1],"y":1}\n`;
  await expect(read(line)).rejects.toThrow(/line 1, column "v.100000": .*limit of 100,000 fields/);
});

describe("a code for a missing value", () => {
  const amounts = (other) => times(400, (i) => (i % 20 === 7 ? other(i) : String(((i * 37) % 101) / 10)));

  test.each(["-200", "-999.0", "9999"])("such as %s gets a note that names it and the flag", async (code) => {
    const { notes } = await read(columnFile(amounts(() => code)));
    expect(notes).toMatch(new RegExp(`Column "x" holds ${Number(code)} .*--missing ${Number(code)}\\.`));
  });

  test.each([
    ["many zeros", () => "0"],
    ["a long tail", (i) => String(i ** 2)],
  ])("is not seen in %s", async (_, other) => {
    expect((await read(columnFile(amounts(other)))).notes).not.toMatch(/--missing/);
  });
});

test("a JSON list of strings is a set, whose members are learned wherever they stand", async () => {
  const others = ["new", "red", "big", "old"];
  const line = (tags) => `${JSON.stringify({ tags, y: tags.includes("sale") })}\n`;
  const lines = times(300, (i) => line([others[i % 4], ...(i % 3 ? [] : ["sale"])]));
  const { rows, labels } = await read([bytes(lines.join(""))]);
  const model = new AdaptiveClassifier();
  for (const [i, row] of rows.entries()) model.learnOne(row, labels[i]);
  const later = await read(line(["sale"]) + line(["old", "red", "sale"]) + line(["red", "new"]));
  expect(later.rows.map((row) => model.predictOne(row))).toEqual([true, true, false]);
});

test.each([",a,y", "a,,y", "a,y,", "a,y,,"])(
  "a lone value under the blank in %s counts, early or late",
  async (header) => {
    const names = header.split(",");
    for (const at of [3, 1400]) {
      const cell = (name, column, i) => (name === "" ? (i === at && column === names.indexOf("") ? "#" : "") : i % 2);
      const text = [header, ...times(1500, (i) => names.map((name, column) => cell(name, column, i)))].join("\n");
      const { rows, schema } = await read(text);
      expect(rows).toEqual(times(1500, (i) => ({ a: i % 2, ...(i === at && { "": "#" }) })));
      expect((await read(text, { schema })).rows).toEqual(rows);
    }
  },
);

test("a late value under a second blank heading is refused, and not dropped", async () => {
  const text = ["a,,,y", ...times(1500, (i) => `1,x,${i === 1400 ? "z" : ""},${i % 2}`)].join("\n");
  await expect(read(text)).rejects.toThrow(/line 1402: columns 2 and 3 both hold values/);
});
