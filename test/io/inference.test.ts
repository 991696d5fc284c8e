import { parseSchema, textFields } from "online-newton/stream";
import { describe, expect, test } from "vitest";
import { column, columnFile, read, targetFile, times } from "./support.js";

const repeat = (frequencies: number[], first = 0) => {
  const values = frequencies.flatMap((count, index) => times(count, () => first + index));
  // Multiplying by a prime scatters the rows, so that the file is not sorted.
  return values.map((_, index) => values[(index * 7919) % values.length]);
};

describe("the target", () => {
  test.each([
    ["0", "1"],
    ["-1", "+1"],
    ["0.0", "1.0"],
    ["false", "true"],
    ["No", "Yes"],
    ["ham", "spam"],
    ["<=50K", ">50K"],
    ["2", "10"],
    ["not fraud", "fraud"],
    ["normal", "attack"],
    ["unpaid", "paid"],
    ["0", "fraud"],
  ])("of %s and %s is binary with the second positive, whichever comes first", async (no, yes) => {
    expect((await read(targetFile([no, yes, yes, no]))).labels).toEqual([false, true, true, false]);
    expect((await read(targetFile([yes, no, no, no]))).labels).toEqual([true, false, false, false]);
  });

  test("the notes name the positive class, and --positive chooses it", async () => {
    const file = targetFile(["cat", "dog"]);
    expect((await read(file)).notes).toContain('"dog" as positive and "cat" as negative');
    expect((await read(file, { positive: "CAT" })).labels).toEqual([true, false]);
    await expect(read(file, { positive: "cow" })).rejects.toThrow(/"cow" is not among the classes, "cat", "dog"/);
  });

  test("a third value in a binary target names its line and --task multiclass", async () => {
    const late = targetFile([...times(1200, (i) => i % 2), 2]);
    await expect(read(late)).rejects.toThrow(/line 1202, column "y": "2" is a third value.*--task multiclass/);
    const slip = targetFile(["maybe", ...times(200, (i) => ["no", "yes"][i % 2])]);
    await expect(read(slip)).rejects.toThrow(/line 2, column "y": "maybe" is a third value/);
    expect((await read(late, { task: "multiclass" })).labels.at(-1)).toBe("2");
  });

  test("a file sorted by class is read past its first class", async () => {
    const sorted = (...classes: string[]) => targetFile(classes.flatMap((label) => times(1100, () => label)));
    expect((await read(sorted("spam", "ham"))).schema).toMatchObject({ positive: "spam", negative: "ham" });
    expect((await read(sorted("a", "b", "c"))).schema).toMatchObject({ task: "multiclass", classes: ["a", "b", "c"] });
    const pipe = sorted("a", "b", "c").split(/^/m);
    expect((await read(pipe, { live: true })).schema).toMatchObject({ task: "multiclass", classes: ["a", "b", "c"] });
  });

  test("a lone class takes its usual partner, or else counts as negative", async () => {
    expect((await read(targetFile([0, 0]))).schema).toMatchObject({ positive: "1", negative: "0" });
    expect((await read(targetFile(["yes"]))).schema).toMatchObject({ positive: "yes", negative: "no" });
    const { schema } = await read(targetFile(["ok", "ok"]));
    const later = await read("x,y\nbad,oops\n1,fraud\n2,ok\n", { schema, onError: "skip" });
    expect(later.labels).toEqual([true, false]);
    expect(later.schema.positive).toBe("fraud");
    expect(schema.positive).toBeUndefined();
  });

  test.each([
    ["balanced codes", repeat([50, 55, 45, 60]), "multiclass"],
    ["codes from 1", repeat([90, 30, 12], 1), "multiclass"],
    ["lopsided codes", repeat([300, 400, 60, 5, 15, 30, 35], 1), "multiclass"],
    ["words", ["a", "b", "c"], "multiclass"],
    ["counts with a thin tail", repeat([135, 270, 270, 180, 90, 36, 12, 3]), "regression"],
    ["counts of rare events", repeat([900, 90, 9]), "regression"],
    ["rare counts with one far out", [...repeat([900, 60, 2]), 11], "regression"],
    ["three lopsided classes", repeat([600, 250, 150]), "multiclass"],
    ["years", repeat([20, 20, 20], 2020), "regression"],
    ["many whole numbers", times(200, (i) => (i * 37) % 101), "regression"],
    ["a few rows of whole numbers", [3, 1, 2], "regression"],
    ["two fractions", [0.5, 1.5, 0.5, 1.5], "regression"],
    ["prices", ["$5", "$7", "$5", "$7"], "regression"],
  ])("of %s makes the task %3$s", async (_, labels, task) => {
    expect((await read(targetFile(labels))).schema.task).toBe(task);
  });

  test("a column named class holds classes, however they are numbered", async () => {
    const { labels } = await read(targetFile([10, "20.0", 30, 10, 20, 30], "class"), { target: "class" });
    expect(labels).toEqual(["10", "20", "30", "10", "20", "30"]);
  });

  test.each([3, 1500])("classes that differ only in letter case are remarked on, after %i rows", async (count) => {
    const pets = times(count, (i) => ["cat", "dog", "fish"][i % 3]);
    expect((await read(targetFile([...pets, "Cat"]))).notes).toMatch(/holds "cat" and "Cat", which count as diff/i);
    expect((await read(targetFile(pets))).notes).not.toMatch(/different classes/);
  });

  test("a stray word in a target of numbers is a bad row, not a class", async () => {
    await expect(read(targetFile([1.5, 2.5, "oops", 4]))).rejects.toThrow(/line 4, column "y": "oops" is not a number/);
    await expect(read(targetFile([0, 1, 2, "oops", 0, 1, 2]))).rejects.toThrow(/line 5, .*not a whole number/);
  });

  test("a target with a new word in every row is refused", async () => {
    await expect(read(targetFile(times(150, (i) => `id-${i}`)))).rejects.toThrow(/150 different values.*--target/);
  });

  test("a target that starts after the first thousand rows is found", async () => {
    const { table, schema } = await read(targetFile([...times(1500, () => "NA"), 2.5, 3.5]));
    expect([schema.task, table.unlabelled]).toEqual(["regression", 1500]);
  });
});

describe("a column", () => {
  test.each([
    ["true and false", ["TRUE", "false"], "boolean", [1, 0]],
    ["words", ["red", "blue"], "category", ["red", "blue"]],
    ["codes with leading zeros", ["02134", "10001"], "category", ["02134", "10001"]],
    [
      "IDs past 15 digits",
      ["9007199254740993", "9007199254740995"],
      "category",
      ["9007199254740993", "9007199254740995"],
    ],
    ["ordinals", ["1st", "2nd", "1st", "2nd"], "category", ["1st", "2nd", "1st", "2nd"]],
    ["versions", ["1.2.10", "1.3.11"], "category", ["1.2.10", "1.3.11"]],
    ["ranges", ["10-19", "20-29"], "category", ["10-19", "20-29"]],
    ["seats", ["12A", "14C"], "category", ["12A", "14C"]],
    ["sentences", ["see you at noon", "win a prize now"], "text", ["see you at noon", "win a prize now"]],
  ])("of %s is read as such", async (_, cells, type, values) => {
    expect((await read(columnFile(cells))).schema.columns).toEqual([{ name: "x", type }]);
    expect(await column(cells)).toEqual(values);
  });

  test("of a few long names that repeat holds categories", async () => {
    const { schema } = await read(columnFile(times(20, (i) => ["United States of America", "Isle of Man"][i % 2])));
    expect(textFields(schema)).toEqual([]);
  });

  test.each([
    ["in the sample", ["1", "2", "abc", "4"], 4],
    ["in the first row", ["abc", "2"], 2],
    ["after the sample", [...times(1100, String), "abc"], 1102],
    ["in most rows", times(100, (i) => (i % 4 === 0 ? `${i}` : "abc")), 3],
    ["after a thousand blanks", [...times(1100, () => ""), "abc", "1", "2"], 1102],
  ])("of numbers with a word %s never turns into categories", async (_, cells, line) => {
    const message = new RegExp(`line ${line}, column "x": "abc" is not a number.*--missing.*--categorical`);
    await expect(column(cells)).rejects.toThrow(message);
  });

  test.each(["0x10", "1e", "1_000", "Infinity", "1e999", "#DIV/0!", "1.2.3", "--1", "12 EUR"])(
    "of numbers refuses %s",
    async (cell) => {
      await expect(column(["1", "2.5", cell])).rejects.toThrow(/line 4, column "x": .* is not a number/);
    },
  );

  test("that is read as categories despite numbers is named in the notes", async () => {
    expect((await read(columnFile(["a", "b", "c", "d", "7"]))).notes).toMatch(/"x" .* numbers such as "7". --numeric/);
    expect((await read(columnFile(["1.2k", "3M"]))).notes).toMatch(/numbers such as "1.2k"/);
    expect((await read(columnFile(["007", "012"]))).notes).toMatch(/leading zeros. --numeric/);
  });

  test("of IDs is pointed out", async () => {
    expect((await read(columnFile(times(100, (i) => `u${i}`)))).notes).toMatch(/like an ID. --drop/);
  });

  test("takes the type that a flag gives it", async () => {
    expect(await column(["12", "12.0"], { categorical: ["X"] })).toEqual(["12", "12"]);
    expect(await column(["007", "012"], { numeric: ["x"] })).toEqual([7, 12]);
    expect(await column(["1", "2"], { drop: ["x"] })).toEqual([undefined, undefined]);
    expect(textFields((await read(columnFile(["a", "b"]), { text: ["x"] })).schema)).toEqual(["x"]);
    await expect(column(["1"], { drop: ["x"], text: ["x"] })).rejects.toThrow(/--drop and --text both name "x"/);
  });

  test("that was empty takes its type from its first value in a good row", async () => {
    const { schema } = await read("x,z,y\n,1,1\n,2,0\n");
    const later = await read("x,z,y\nword,bad,1\n5,1,1\nword,2,0\n", { schema, onError: "skip" });
    expect(later.rows).toEqual([{ x: 5, z: 1 }]);
    expect(later.notes).toContain('"x" has the type number');
  });

  test("of words is refused for a model of numbers, which takes yes, no and codes as numbers", async () => {
    await expect(column(["Oslo"], { numbersOnly: true })).rejects.toThrow(/"x" holds words.*--optimizer.*--drop/);
    expect(await column(["yes", "No"], { numbersOnly: true })).toEqual([1, 0]);
    expect(await column(["01", "02"], { numbersOnly: true })).toEqual([1, 2]);
  });
});

describe("dates", () => {
  // date -ud 2024-01-31 +"%s %a" prints 1706659200 Wed.
  const DAY = 1706659200 / 86400;
  const FEATURES = { "x:days": DAY, "x:month": "Jan", "x:weekday": "Wed" };

  test.each([
    "2024-01-31",
    "2024/1/31",
    "20240131",
    "31/01/2024",
    "1/31/2024",
    "1/31/24",
    "31.01.2024",
    "31 Jan 2024",
    "31-Jan-24",
    "January 31, 2024",
    "2024年1月31日",
    "2024년 1월 31일",
  ])("%s gives calendar features", async (cell) => {
    expect((await read(columnFile([cell]))).rows).toEqual([FEATURES]);
  });

  test.each([
    "2024-01-31T18:00:00Z",
    "2024-01-31 18:00:00.000+09:00",
    "1/31/2024 6:00 PM EST",
    "Wed, 31 Jan 2024 18:00:00 GMT",
    "Wed Jan 31 18:00:00 2024",
    "Wed Jan 31 18:00:00 CET 2024",
    "Wed Jan 31 2024 18:00:00 GMT+0100 (Central European Standard Time)",
  ])("%s gives the hour on the writer's clock", async (cell) => {
    expect((await read(columnFile([cell]))).rows).toEqual([{ ...FEATURES, "x:days": DAY + 0.75, "x:hour": "18" }]);
  });

  test("a time gives its hour, and a date before 1970 its weekday", async () => {
    expect((await read(columnFile(["12:05 am"]))).rows).toEqual([{ "x:hour": "00" }]);
    expect((await read(columnFile(["1969-07-20"]))).rows[0]["x:weekday"]).toBe("Sun");
  });

  test("ambiguous dates are left out with a note, until --date-order decides", async () => {
    const file = columnFile(["01/02/2024", "03/04/2024"]);
    expect(await read(file)).toMatchObject({
      notes: expect.stringMatching(/left out.*--date-order dmy or --date-order mdy/),
    });
    expect((await read(file)).rows).toEqual([{}, {}]);
    expect((await read(file, { dateOrder: "dmy" })).rows[0]["x:month"]).toBe("Feb");
    expect((await read(file, { dateOrder: "mdy" })).rows[0]["x:month"]).toBe("Jan");
  });

  test.each([
    ["31 janv. 2024", "2024-01-31"],
    ["3. März 2024", "2024-03-03"],
    ["15 de agosto de 2024", "2024-08-15"],
    ["7-mrt-24", "2024-03-07"],
    ["2 października 2024", "2024-10-02"],
    ["décembre 2024", "2024-12-01"],
  ])("%s is the date %s", async (cell, iso) => {
    expect((await read(columnFile([cell, cell]))).rows[0]["x:days"]).toBe(Date.parse(iso) / 864e5);
  });

  test.each(["Gen 2020", "3 jui 2024"])("%s is not taken for a date", async (cell) => {
    expect((await read(columnFile([cell, cell]))).rows[0]).not.toHaveProperty("x:days");
  });

  test.each(["31 января 2024", "Jan 31 10:00:00"])(
    "%s, in a form that is not read, is left out with a note",
    async (cell) => {
      const { rows, notes } = await read(columnFile([cell]));
      expect([rows, notes]).toEqual([[{}], expect.stringMatching(/left out.*unknown form/)]);
    },
  );

  test.each([
    ["01/M/Y", "Feb"],
    ["M/01/Y", "Feb"],
  ])("dates like %s, all on the first of a month, are monthly", async (form, second) => {
    const cells = times(18, (i) => form.replace("M", `${1 + (i % 12)}`).replace("Y", `${2023 + Math.floor(i / 12)}`));
    expect((await read(columnFile(cells))).rows[1]["x:month"]).toBe(second);
  });

  test("ambiguous dates take the order that the table's other dates show, unless those disagree", async () => {
    const { rows, notes } = await read("x,sent,y\n01/02/2024,13/02/2024,0\n");
    expect([rows[0]["x:month"], notes]).toEqual(["Feb", expect.stringMatching(/"x" is read in the order dmy/)]);
    const mixed = await read("x,sent,paid,y\n01/02/2024,13/02/2024,02/14/2024,0\n");
    expect(mixed.rows[0]).not.toHaveProperty("x:month");
  });

  test.each(["01/02/2024", "31 января 2024"])("a late field that starts with %s is left out too", async (x) => {
    const lines = [...times(1100, (i) => ({ a: 1, y: i % 2 })), { a: 2, x, y: 0 }, { a: 3, x, y: 1 }];
    const { rows, notes } = await read(lines.map((line) => JSON.stringify(line)).join("\n"));
    expect([rows.slice(-2), notes]).toEqual([[{ a: 2 }, { a: 3 }], expect.stringMatching(/"x" is left out/)]);
  });

  test("a later day past 12 decides the order", async () => {
    const { rows } = await read(columnFile([...times(1200, () => "01/02/2024"), ...times(9, () => "13/02/2024")]));
    expect(rows[0]["x:month"]).toBe("Feb");
  });

  test("a date that does not exist is a bad row", async () => {
    await expect(column(["2023-02-27", "2023-02-28", "2023-02-29"])).rejects.toThrow(/line 4.*is not a date/);
  });

  test("a model of numbers gets indicators", async () => {
    const [row] = (await read(columnFile(["2024-01-31"]), { numbersOnly: true })).rows;
    expect(Object.keys(row).filter((name) => row[name] === 1)).toEqual(["x:month=Jan", "x:weekday=Wed"]);
    expect(Object.keys(row)).toHaveLength(1 + 12 + 7);
  });
});

describe("a saved schema", () => {
  const LEARNED = "zip,price,day,y\n02134,1.5,31/01/2024,a\n10001,2.5,01/02/2024,b\n";

  test("keeps the types, while the dialect is the new file's", async () => {
    const { schema } = await read(LEARNED);
    const { rows, labels, notes } = await read("DAY;extra;Price;zip\n03/04/2024;x;3,5;10001\n", { schema });
    expect(rows).toMatchObject([{ zip: "10001", price: 3.5, "day:month": "Apr" }]);
    expect(labels).toEqual([undefined]);
    expect(notes).toContain('Left out "extra"');
  });

  test("refuses a file that lacks a feature, and flags that disagree", async () => {
    const { schema } = await read(LEARNED);
    await expect(read("zip,day\n1,2\n", { schema })).rejects.toThrow(/needs "price". The columns are "zip", "day"/);
    await expect(read(LEARNED, { schema, target: "zip" })).rejects.toThrow(/--target is "zip", but .* "y"/);
  });

  test("leaves a dropped target unread", async () => {
    const { schema } = await read(columnFile(["1", "2"]));
    expect((await read("x,y\n1,pending\n", { schema, drop: ["y"] })).labels).toEqual([undefined]);
  });

  test("refuses bare numbers where it learned percentages", async () => {
    const { schema } = await read(columnFile(["10%", "20%"]));
    await expect(column(["30"], { schema })).rejects.toThrow(/learned from numbers in "%".*--numeric/);
    expect(await column(["0.3"], { schema, numeric: ["x"] })).toEqual([0.3]);
  });

  test("survives JSON, and is refused when damaged", async () => {
    const { schema } = await read(LEARNED);
    expect(parseSchema(JSON.parse(JSON.stringify(schema)))).toEqual(schema);
    expect(() => parseSchema(null)).toThrow(/not an object/);
    expect(() => parseSchema({ ...schema, task: "ranking" })).toThrow(/"task"/);
    expect(() => parseSchema({ ...schema, columns: [{ name: 1, type: "number" }] })).toThrow(/column 1 .*"name"/);
    expect(() => parseSchema({ ...schema, by: "zip" })).toThrow(/names a column twice/);
  });
});

describe("with a saved schema", () => {
  const TEXT = "day,new,n,id,y\n2024-01-31,true,1,7,0\n2024-02-01,false,2,8,1\n";

  test("a type flag that it overrules gets a note, and one that agrees gets none", async () => {
    const { schema } = await read(TEXT, { drop: ["id"] });
    const { notes } = await read(TEXT, { schema, drop: ["id", "N"] });
    expect(notes).toBe('--drop does not change the type of "N": a saved model keeps its columns.');
  });

  test.each([
    ["soon,true,1,7,0", /is not a date. Fix the cell, declare it with --missing soon, or use --on-error/],
    [
      "2024-01-31,maybe,1,7,0",
      /is not true or false. Fix the cell, declare it with --missing maybe, or use --on-error/,
    ],
    ["2024-01-31,true,1,7,2", /Fix the cell, learn a new model with --task/],
  ])("the error for %s advises no flag that it would overrule", async (line, message) => {
    const { schema } = await read(TEXT);
    await expect(read(`${TEXT}${line}\n`, { schema })).rejects.toThrow(message);
  });
});

test("the note on ambiguous dates quotes one that is ambiguous", async () => {
  expect((await read(columnFile(["2024-01-02", "03/04/2024"]))).notes).toContain('such as "03/04/2024"');
});
