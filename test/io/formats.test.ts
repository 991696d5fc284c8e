import { openTable } from "online-newton/stream";
import { describe, expect, test } from "vitest";
import { read, times } from "./support.js";

const jsonl = (records: readonly unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

describe("JSON Lines", () => {
  test("is known by its first line, and nested fields are named by their path", async () => {
    const { rows, labels } = await read(jsonl([{ a: 1.5, user: { town: "Oslo", new: true }, v: [7, null], y: false }]));
    expect(rows).toEqual([{ a: 1.5, "user.town": "Oslo", "user.new": 1, "v.0": 7 }]);
    expect(labels).toEqual([false]);
  });

  test("takes fields in any order, letter case or none, and numbers written as text", async () => {
    const { rows } = await read('{"a":1,"b":2,"y":1}\r\n\r\n{"y":0,"B":"3.5"}\n{"a":null,"b":NaN,"y":1}');
    expect(rows).toEqual([{ a: 1, b: 2 }, { b: 3.5 }, {}]);
  });

  test("takes a field that first appears after the sample, and holds it to its type", async () => {
    const early = times(1100, (i) => ({ a: i, y: i % 2 }));
    const { rows, schema } = await read(jsonl([...early, { late: 5, y: 1 }]));
    expect(rows.at(-1)).toEqual({ late: 5 });
    expect(schema.columns).toContainEqual({ name: "late", type: "number" });
    await expect(read(jsonl([{ a: 1, late: "x" }]), { schema })).rejects.toThrow(/line 1, column "late"/);
  });

  test("lets flags name a field that has yet to appear", async () => {
    const { schema } = await read(jsonl([{ a: 1, y: 1 }]), { drop: ["id"], categorical: ["zip"] });
    expect((await read(jsonl([{ a: 1, id: 7, zip: 12 }]), { schema })).rows).toEqual([{ a: 1, zip: "12" }]);
  });

  test("a flag that names an object or an array reaches its fields, and --drop its later ones too", async () => {
    const text = jsonl([{ user: { id: 7, age: 30 }, zips: [12, 34], y: 1 }]);
    const { rows, schema, notes } = await read(text, { drop: ["User"], numeric: ["user.age"], categorical: ["zips"] });
    expect(rows).toEqual([{ "user.age": 30, "zips.0": "12", "zips.1": "34" }]);
    expect(notes).not.toContain("spelling");
    expect((await read(jsonl([{ user: { age: 1, late: { leak: 1 } } }]), { schema })).rows).toEqual([
      { "user.age": 1 },
    ]);
  });

  test("remarks on a flag that names no field", async () => {
    const { notes } = await read(jsonl([{ price: 1, y: 1 }]), { drop: ["prise"] });
    expect(notes).toContain('No field is named "prise" in the first rows');
  });

  test("a JSON number is never read by the decimal comma of a string", async () => {
    const records = [
      { text: "1,5", a: 1.234, w: 1.125, y: 2.375 },
      { text: "2,5", a: 2, w: 1, y: 4 },
    ];
    for (const decimal of [undefined, ","] as const) {
      const table = await openTable([jsonl(records)], { target: "y", weight: "w", decimal });
      expect((await table[Symbol.asyncIterator]().next()).value).toEqual([{ text: 1.5, a: 1.234 }, 2.375, 1.125]);
    }
  });

  test("keeps every digit of a long ID", async () => {
    const { rows } = await read('{"id":9007199254740993,"x":0.12345678901234567,"y":1}', { by: "id" });
    expect(rows).toEqual([{ id: "9007199254740993", x: Number("0.12345678901234567") }]);
  });

  test.each([
    ["a broken line", '{"a":1,"y":1}\n{"a":', /line 2: .* is not a JSON object/],
    ["deep nesting", `${'{"a":'.repeat(40)}1${"}".repeat(40)}`, /nested more than 32 deep/],
    ["an infinite value", '{"a":1,"y":1}\n{"a":Infinity,"y":1}', /line 2, column "a": "Infinity" is not a number/],
    ["a word among numbers", '{"a":1,"y":1}\n{"a":"x","y":1}', /line 2, column "a": "x" is not a number/],
  ])("refuses %s", async (_, text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });

  test("refuses a fresh name on every row at a stated limit", async () => {
    const records = times(101, (i) => Object.fromEntries(times(1000, (j) => [`${i}.${j}`, null])));
    const { schema } = await read(jsonl([{ y: 1 }]));
    await expect(read(jsonl([{ y: 1 }, ...records]), { schema })).rejects.toThrow(/limit of 100,000 fields/);
  });
});

describe("LIBSVM", () => {
  const options = { target: undefined };

  test("needs no target, and an absent index is 0", async () => {
    const { rows, labels } = await read("# made by hand\n-1\n+1 qid:3 1:0.5 3:2 # first\r\n-1\t2:1e-1 \n", options);
    expect(rows).toEqual([
      { 1: 0, 2: 0, 3: 0 },
      { 1: 0.5, 2: 0, 3: 2 },
      { 1: 0, 2: 0.1, 3: 0 },
    ]);
    expect(labels).toEqual([false, true, false]);
  });

  test("an index that appears later is 0 from then on, and a line may lack its label", async () => {
    const { schema } = await read("1 1:1\n0 1:2\n", options);
    const { rows, labels } = await read("1 7:1\n1:3\n", { ...options, schema });
    expect(rows).toEqual([
      { 1: 0, 7: 1 },
      { 1: 3, 7: 0 },
    ]);
    expect(labels).toEqual([true, undefined]);
  });

  test("zeros are written out for only the 1,024 commonest indexes, unless a scaler needs all", async () => {
    const text = times(3, (row) => `${row % 2} ${times(500, (i) => `${500 * row + i}:1`).join(" ")} 9999:1\n`).join("");
    const { rows, schema } = await read(text, options);
    expect(schema.columns[0].name).toBe("9999");
    expect(Object.keys(rows[0])).toHaveLength(1024);
    expect(Object.values(rows[2]).filter((value) => value === 1)).toHaveLength(501);
    expect(Object.keys((await read(text, { ...options, numbersOnly: true })).rows[0])).toHaveLength(1501);
  });

  test("a bad line adds no index to the schema", async () => {
    const { schema } = await read("1 1:1\n0 1:2\n", options);
    expect((await read("1 7:1e200\n0 1:3\n", { ...options, schema, onError: "skip" })).rows).toEqual([{ 1: 3 }]);
  });

  test("an index cannot be the target", async () => {
    await expect(read("1 1:1\n", { target: "1" })).rejects.toThrow(/Leave out --target/);
  });

  test("--drop leaves out an index", async () => {
    expect((await read("1 1:1 2:2\n", { ...options, drop: ["02"] })).rows).toEqual([{ 1: 1 }]);
    await expect(read("1 1:1\n", { ...options, drop: ["age"] })).rejects.toThrow(/--drop "age" is not an index/);
  });

  test.each([
    ["1 2:abc", /line 2, column "2": "abc" is not a number/],
    ["1 2:", /line 2, column "2": "" is not a number/],
    ["1 2", /line 2: "2" is not index:value/],
    ["1 2:1 02:1", /line 2, column "2": this index stands twice/],
    ["1,2 2:1", /line 2: "1,2" is not one label/],
  ])("refuses %s", async (line, message) => {
    await expect(read(`0 1:1\n${line}\n`, options)).rejects.toThrow(message);
  });

  test("a model learned from it refuses CSV", async () => {
    const { schema } = await read("1 1:1\n", options);
    await expect(read("1,label\n1,1\n", { ...options, schema })).rejects.toThrow(/learned from LIBSVM/);
  });
});

test("the name's extension gives the format, and --format overrides it", async () => {
  await expect(read("x,y\n1,1\n", { name: "A.JSONL.GZ" })).rejects.toThrow(/not a JSON object/);
  expect((await read("x,y\n1,1\n", { name: "a.jsonl", format: "csv" })).rows).toEqual([{ x: 1 }]);
});

test.each([
  ["CSV", "1,y\n5,0\n-999,1\n-999.0,0\n"],
  ["JSON Lines", '{"1":5,"y":0}\n{"1":-999,"y":1}\n{"1":-999.0,"y":0}\n'],
  ["LIBSVM", "0 1:5\n1 1:-999\n0 1:-999.0\n"],
])("--missing takes a number in %s, and the schema remembers it", async (_, text) => {
  const { rows, schema } = await read(text, { missing: ["-999"] });
  expect(rows).toEqual([{ 1: 5 }, {}, {}]);
  expect((await read(text, { schema })).rows).toEqual(rows);
});
