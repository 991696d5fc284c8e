import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { chunked, read } from "./support.js";

const file = (name) => readFileSync(new URL(`files/${name}`, import.meta.url));
const DAY = Date.UTC(2024, 0, 31) / 864e5;
const calendar = (name, days) => ({ [`${name}:days`]: days, [`${name}:month`]: "Jan", [`${name}:weekday`]: "Wed" });

describe("Parquet", () => {
  // files/write-parquet.py holds the values that pyarrow wrote.
  test.each(["snappy", "gzip", "brotli", "zstd", "lz4"])("under %s gives each type's values", async (codec) => {
    const { rows, labels, lines } = await read(new Blob([file(`types-${codec}.parquet`)]), { drop: ["id"] });
    const { tags } = (await read('{"tags":["a","b"],"y":1}')).rows[0];
    const user = { "user.age": 30, "user.scores.0": 1.5, "user.scores.1": 2.5 };
    expect(rows).toEqual([
      { count: 7, ratio: 0.5, price: 12.34, member: 1, zip: "10", ...calendar("day", DAY), tags, ...user },
      { price: -0.07, member: 0, zip: "NA", ...calendar("at", DAY + 0.75), "at:hour": "18", tags },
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
