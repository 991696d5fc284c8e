import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { openTable } from "online-newton/stream";
import { describe, expect, test } from "vitest";
import { shortestFloat } from "../../src/io/formats/parquet-cells.js";
import { MAIN, workspace } from "../cli/run.js";
import { chunked, read } from "./support.js";

const file = (name) => readFileSync(new URL(`files/${name}`, import.meta.url));
const DAY = Date.UTC(2024, 0, 31) / 864e5;
const calendar = (name, days) => ({ [`${name}:days`]: days, [`${name}:month`]: "Jan", [`${name}:weekday`]: "Wed" });

const FOLDER_AS_CSV = "x,y,month,town,late\n1,1.5,2,Oslo,\n2,2.5,2,Oslo,\n4,4.5,10,,\n0.1,3.5,10,São Paulo,a\n";

describe("Parquet", () => {
  // files/write-parquet.py holds the values that pyarrow wrote.
  test.each(["snappy", "gzip", "brotli", "zstd", "lz4"])("under %s gives each type's values", async (codec) => {
    const { rows, labels, lines } = await read(new Blob([file(`types-${codec}.parquet`)]), { drop: ["id"] });
    const { tags } = (await read('{"tags":["a","b"],"y":1}')).rows[0];
    const user = { "user.age": 30, "user.scores.0": 1.5, "user.scores.1": 2.5 };
    expect(rows).toEqual([
      { count: 7, ratio: 0.5, price: 12.34, member: 1, zip: 10, ...calendar("day", DAY), tags, ...user },
      { price: -0.07, member: 0, ...calendar("at", DAY + 0.75), "at:hour": "18", tags },
      { count: -2, ratio: 2, "clock:hour": "06" },
    ]);
    expect([labels, lines].join(" ")).toBe("1.5,2.5,3.5 1,2,3");
  });

  test("a long ID keeps every digit, and a dropped struct goes whole", async () => {
    const options = { by: "id", drop: ["user"] };
    const { rows } = await read([file("types-snappy.parquet")], options);
    expect(rows[0].id).toBe("1152921504606846977");
    expect(Object.keys(rows[0]).join()).not.toMatch(/user/);
  });

  test("each value is the one that was written, and has the type that it would have in CSV", async () => {
    const { rows } = await read([file("exact.parquet")], { missing: ["-999.9"], drop: ["local"] });
    const inner = { "inner.id": "1152921504606846976", "inner.floats.0": 0.1, "inner.prices.tea": 1.25 };
    const ids = (last, sign) => ({ decimal: `115292150460684697${last}`, hash: `${sign}115292150460684697${last}` });
    expect(rows).toEqual([
      { ...ids(6, "-"), amount: 12.34, binary: "\\x80", unmarked: "Oslo", numerals: 1.5, ...inner },
      { ...ids(7, ""), amount: -1e-18, binary: "\\x81", unmarked: "Tromsø", float: 0.1 },
      { ...ids(8, "-"), binary: "\\x20", numerals: 12, float: 1.2345678e-30 },
    ]);
  });

  test.each(["decimal", "binary"])("keys of the type %s stay apart", async (by) => {
    const { rows } = await read([file("exact.parquet")], { by, drop: ["inner"] });
    expect(new Set(rows.map((row) => row[by])).size).toBe(3);
  });

  test("a 32-bit float is read as the shortest decimal that it stands for", () => {
    const decimal = fc.tuple(fc.integer({ min: -999_999, max: 999_999 }), fc.integer({ min: -30, max: -1 }));
    const survives = ([digits, power]) =>
      shortestFloat(Math.fround(`${digits}e${power}`)) === Number(`${digits}e${power}`);
    fc.assert(fc.property(decimal, survives), { seed: 1, numRuns: 2000 });
    fc.assert(
      fc.property(fc.float({ noNaN: true }), (value) => Math.fround(shortestFloat(value)) === value),
      { seed: 1 },
    );
  });

  test("a time without a zone gains none, and pandas' periods are the times at which they start", async () => {
    const kept = async (name, keep) => {
      const cells = [];
      for await (const batch of (await openTable([file(name)], { keep })).batches()) {
        while (batch.next()) cells.push(batch.kept.join(" ").trim());
      }
      return cells;
    };
    expect(await kept("exact.parquet", ["local"])).toEqual(["2024-01-31T18:00:00.000", "", ""]);
    expect(await kept("pandas-notes.parquet", ["Y", "Q", "M", "W", "W-WED", "D", "h"])).toEqual([
      "2024-01 2024Q1 2024-01 2024-01-29 2024-01-25 2024-01-31 2024-01-31T18:00:00",
      "1969-01 1969Q4 1969-11 1969-11-03 1969-10-30 1969-11-04 1969-11-04T03:00:00",
      "",
    ]);
  });

  test("pandas' categories are categories, and its named index is left out unless it is asked for", async () => {
    const { rows, notes } = await read([file("pandas-notes.parquet")]);
    expect(rows[2]).toEqual({ grade: "10" });
    expect(notes).toMatch(/"row" is left out: it is the index that pandas wrote/);
    expect((await read([file("pandas-notes.parquet")], { numeric: ["row"] })).rows[2]).toEqual({ grade: "10", row: 8 });
  });

  test("a page whose checksum is wrong is refused, with its column", async () => {
    const data = file("checksums.parquet");
    expect((await read([data])).rows).toEqual([{ x: 1.25 }, { x: 2.25 }, { x: 3.25 }]);
    data.writeDoubleLE(9.25, data.indexOf(Buffer.from(Float64Array.of(2.25).buffer)));
    await expect(read([data])).rejects.toThrow(/wrong checksum in x/);
  });

  test("without WebAssembly, Snappy is read and other codecs are refused for that reason", () => {
    const learn = (codec) => {
      const words = ["--jitless", MAIN, "learn", `test/io/files/types-${codec}.parquet`, "--target", "y"];
      return spawnSync(process.execPath, words, { encoding: "utf8" });
    };
    expect(learn("snappy").status).toBe(0);
    expect(learn("zstd").stderr).toMatch(/^error: .*compressed with ZSTD, which needs WebAssembly/m);
  });

  test("a partitioned folder is one table, with the columns of every file and of the folders' names", () => {
    const { cwd, ok, run, write, read: text } = workspace({ "a.csv": FOLDER_AS_CSV });
    cpSync("test/io/files/parts", join(cwd, "parts"), { recursive: true });
    write("parts/_SUCCESS", "");
    for (const input of ["parts", "a.csv"])
      ok(`learn ${input} --target y --predictions ${input}.out --save ${input}.json`);
    expect(text("parts.out")).toBe(text("a.csv.out"));
    const keep = "--keep x,month,town,late";
    expect(ok(`predict a.csv.json parts ${keep}`).stdout).toBe(ok(`predict a.csv.json a.csv ${keep}`).stdout);
    expect(run("learn parts --target y --save parts/m.json").stderr).toMatch(/reads all of that folder/);
    write("parts/month=2/cut.parquet", file("checksums.parquet").subarray(0, -9));
    expect(run("learn parts --target y").stderr).toMatch(/parts: in month=2\/cut\.parquet, this cannot be read/);
    write("parts/notes.txt", "text");
    expect(run("learn parts --target y").stderr).toMatch(/notes\.txt in it is not Parquet/);
    mkdirSync(join(cwd, "parts/_delta_log"));
    expect(run("learn parts --target y").stderr).toMatch(/Delta Lake/);
  });

  test("the index that pandas wrote is left out", async () => {
    const { rows, notes } = await read([file("types-pandas.parquet")]);
    expect(rows).toEqual([{ x: 1 }, { x: 2 }, { x: 3 }]);
    expect(notes).toMatch(/index that pandas wrote/);
  });

  test("gives the rows of the same table as CSV, from a stream and through gzip too", async () => {
    const { rows, labels } = await read([file("shop.csv")], { target: "sales" });
    for (const source of [chunked(file("shop.parquet"), [3, 500]), [gzipSync(file("shop.parquet"))]]) {
      expect(await read(source, { target: "sales" })).toMatchObject({ rows, labels });
    }
  });

  test("resumes without the first run's --drop and under another codec, and refuses a position that is not its own", async () => {
    const { table, schema } = await read([file("types-gzip.parquet")], { track: true, drop: ["id", "user"] });
    const options = { schema, resume: table.position };
    expect((await read([file("types-zstd.parquet")], options)).rows).toEqual([]);
    const other = { ...options, resume: { ...table.position, records: 2 } };
    await expect(read([file("types-zstd.parquet")], other)).rejects.toMatchObject({ code: "other-input" });
  });

  test.each([
    ["cut short", (data) => data.subarray(0, -50)],
    ["damaged inside", (data) => data.fill(255, 8, 200)],
  ])("a file that is %s is refused", async (_, harm) => {
    await expect(read([harm(file("types-snappy.parquet"))])).rejects.toMatchObject({ code: "damaged-parquet" });
  });

  test("learn, predict and compare give what they give for CSV", () => {
    const { json, ok } = workspace({ "a.csv": file("shop.csv"), "a.parquet": file("shop.parquet") });
    const results = (name) => [
      json(`learn ${name} --target sales --save m.json`).metrics,
      ok(`predict m.json ${name} --keep town`).stdout,
      json(`compare ${name} --target sales`).learners,
    ];
    const expected = results("a.csv");
    expect(expected).not.toContain(undefined);
    expect(results("a.parquet")).toEqual(expected);
  });
});

describe("ARFF", () => {
  const HEAD = `% Weka's own comment
@RELATION 'a b'
@ATTRIBUTE 'the size' REAL
@attribute zip{10, 20,'N A', NA}
@attribute at date "dd/MM/yyyy HH:mm"
@attribute note string
@attribute y {0,1,2}
@DATA
`;

  test("takes its types and classes from its declarations, in dense and sparse rows", async () => {
    const text = `${HEAD}1.5, 'N A',"31/01/2024 18:00",'it\\'s',0\n% more\n{0 2, 4 1}, {3}\n?,NA,?,?,1,\n`;
    const { rows, labels, schema, table } = await read(text);
    expect(rows).toEqual([
      { "the size": 1.5, zip: "N A", ...calendar("at", DAY + 0.75), "at:hour": "18", note: "it's" },
      { "the size": 2, zip: "10" },
      { zip: "NA" },
    ]);
    expect([labels, schema.classes].join(" ")).toBe("0,1,1 0,1,2");
    expect(table.skipped.count).toBe(0);
  });

  const dated = (pattern, cell) =>
    `@relation t\n@attribute at date "${pattern}"\n@attribute y real\n@data\n"${cell}",1\n`;

  test.each([
    ["yyyy-MM-dd kk:mm", "2024-01-31 18:00", 18],
    ["yyyy-MM-dd kk:mm", "2024-01-31 24:00", 0],
    ["yyyy-MM-dd K a", "2024-01-31 0 PM", 12],
    ["yyyyDDD HH", "2024031 06", 6],
    ["EEE, d LLLL yyyy G, 'week' w, H", "Wed, 31 January 2024 AD, week 5, 6", 6],
  ])("reads every part of a date written as %s", async (pattern, cell, hour) => {
    const { rows } = await read(dated(pattern, cell));
    expect(rows).toEqual([{ ...calendar("at", DAY + hour / 24), "at:hour": String(hour).padStart(2, "0") }]);
  });

  test.each([
    ["yyyy-ww", "2024-05", /column "at": the "w" in the date pattern "yyyy-ww" cannot be read/],
    ["MM-dd HH:mm", "01-31 18:00", /the "M" in/],
    ["yyyy-MM-dd mm", "2024-01-31 30", /the "m" in/],
    ["yyyy-DDD", "2023-366", /line 5.*"day 366 of 2023" is not a date/],
  ])("refuses a date written as %s, unless it is left out", async (pattern, cell, message) => {
    await expect(read(dated(pattern, cell))).rejects.toThrow(message);
    expect((await read(dated(pattern, cell), { drop: ["at"] })).rows).toEqual([{}]);
  });

  test("a numeric target is an amount, however few its values", async () => {
    const text = "@relation t\n@attribute a numeric\n@attribute y integer\n@data\n1,0\n2,1\n3,0\n4,1\n";
    expect((await read(text)).schema.task).toBe("regression");
  });

  test.each([
    [`${HEAD}1,30,?,?,0\n`, /line 9, column "zip": "30" is not among "10", "20"/],
    [`${HEAD}1,10,?,?,0\n1,10\n`, /line 10: the row has 2 cells and the header declares 5/],
    [`${HEAD}{4 1, 0 2}\n`, /line 9: "0" is no index/],
    ["@relation t\n@attribute bag relational\n", /line 2, column "bag": the type "relational" is not read/],
    ["@relation t\n@attribute a numeric\n", /no line @data/],
  ])("refuses what breaks its rules, by line (%#)", async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });

  test("learn, predict and compare take it", () => {
    const text = "@relation t\n@attribute a numeric\n@attribute y {p,q}\n@data\n";
    const { json, ok } = workspace({ "a.arff": text + "1.5,p\n2.5,q\n".repeat(30), "b.arff": `${text}2.5,?\n1.5,?\n` });
    expect(json("learn a.arff --target y --save m.json").rows).toBe(60);
    expect(ok("predict m.json b.arff").stdout).toMatch(/\nq,.*\np,/);
    expect(json("compare a.arff --target y").rows).toBe(60);
  });
});
