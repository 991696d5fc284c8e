import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { bytes, column, columnFile, read, times } from "./support.js";

const CELLS = [
  ["town", "price", "size", "y"],
  ["Oslo", "1234.5", "3", "yes"],
  ["São Paulo", "22.75", "14", "no"],
  ["Oslo", "", "15", "no"],
  ["Bergen", "-0.5", "9", "yes"],
];
const ROWS = [
  { town: "Oslo", price: 1234.5, size: 3 },
  { town: "São Paulo", price: 22.75, size: 14 },
  { town: "Oslo", size: 15 },
  { town: "Bergen", price: -0.5, size: 9 },
];
const LABELS = [true, false, false, true];

const write = (line = (cells: string[], _row: number) => cells.join(","), end = "\n") =>
  CELLS.map((cells, row) => line(cells, row) + end).join("");
const CLEAN = write();
const belowHeader = (line: string) => CLEAN.replace("\n", `\n${line}\n`);
const quoted = (cells: string[]) => cells.map((cell) => `"${cell}"`);

describe("a file gives the clean file's rows", () => {
  test.each([
    ["nothing unusual", CLEAN],
    ["a byte-order mark", `\uFEFF${CLEAN}`],
    ["a byte-order mark before a quote", `\uFEFF${write((cells) => quoted(cells).join(","))}`],
    ["Windows line ends", write(undefined, "\r\n")],
    ["old Mac line ends", write(undefined, "\r")],
    ["mixed line ends", write((cells, row) => cells.join(",") + ["\n", "\r\n", "\r"][row % 3], "")],
    ["no final line end", CLEAN.trimEnd()],
    ["semicolons", write((cells) => cells.join(";"))],
    ["tabs", write((cells) => cells.join("\t"))],
    ["bars", write((cells) => cells.join("|"))],
    ["quoted cells", write((cells) => quoted(cells).join(","))],
    ["spaces around cells", write((cells) => ` ${cells.join(" , ")} `)],
    ["spaces around quoted cells", write((cells) => ` ${quoted(cells).join(" , ")} `)],
    ["empty rows", `\n\n${write(undefined, "\n\n")}`],
    ["rows of spaces and bare separators", `${belowHeader("  ")},,,\n"","","",""\n`],
    ["a trailing separator on every line", write(undefined, ",\n")],
    ["several trailing separators", write(undefined, ",,,\n")],
    ["a trailing separator on the header alone", CLEAN.replace("\n", ",\n")],
    ["a trailing separator on the rows alone", write((cells, row) => cells.join(",") + (row > 0 ? "," : ""))],
    ["a trailing separator on one row", CLEAN.replace("14,no", "14,no,")],
    ["a trailing tab after a quoted cell", write((cells) => `${quoted(cells).join("\t")}\t`)],
    ["reordered columns", write((cells) => cells.toReversed().join(","))],
    ["an empty column in the middle", write((cells) => cells.toSpliced(2, 0, "").join(","))],
    ["pandas' unnamed index", write((cells, row) => `${row > 0 ? row - 1 : ""},${cells.join(",")}`)],
    ["accents as separate characters", CLEAN.normalize("NFD")],
    ["a title", `Sales by town\n\n${CLEAN}`],
    ["a title padded with separators", `Sales by town,,,\n,,,\n${CLEAN}`],
    ["export details", `Exported,2024-03-01\nBy,"Sales, North"\nRows,4\n${CLEAN}`],
    ["a title that holds another separator", `Sales, by town, 2024\n${write((cells) => cells.join(";"))}`],
    ["group names above the header", `Place,,Result,\n${CLEAN}`],
    ["Excel's separator line", `sep=;\n${write((cells) => cells.join(";"))}`],
    ["a row of units", belowHeader(",EUR,m²,sold?")],
    ["one unit in brackets", belowHeader(",(EUR),,")],
    ["decimal commas", write((cells) => cells.join(";").replace(".", ","))],
    ["quoted decimal commas", write((cells) => quoted(cells).join(",").replace(".", ","))],
    ["thousands commas", CLEAN.replace("1234.5", '"1,234.5"')],
    ["thousands points", write((cells) => cells.join(";").replace(".", ",")).replace("1234", "1.234")],
    ["no-break spaces between thousands", CLEAN.replace("1234.5", "1\u202F234.5")],
    ["a trailing minus", CLEAN.replace("-0.5", "0.50-")],
    ["currency signs", CLEAN.replace("1234.5", '"$1,234.50"').replace("22.75", "$22.75").replace("-0.5", "($0.50)")],
    ["a unit beside each number", CLEAN.replace(/\.\d+/g, "$& kg")],
    ["exponents", CLEAN.replace("1234.5", "1.2345E+03").replace("-0.5", "-5e-1")],
    ["a typographic minus and wide digits", CLEAN.replace("-0.5", "−０.５")],
    ["labels in another letter case", CLEAN.replace("yes", "YES").replace("14,no", "14,No")],
  ])("with %s", async (_, text) => {
    expect(await read(text)).toMatchObject({ labels: LABELS });
    expect((await read(text)).rows).toEqual(ROWS);
  });

  test("with another letter case in the header", async () => {
    const shouted = CLEAN.replace(/^.*/, (header) => header.toUpperCase());
    expect((await read(shouted)).labels).toEqual(LABELS);
    expect((await read(shouted, { schema: (await read(CLEAN)).schema })).rows).toEqual(ROWS);
  });

  test.each([
    ["gzip", [gzipSync(CLEAN)], {}],
    ["two gzip members", [gzipSync(CLEAN.slice(0, 30)), gzipSync(CLEAN.slice(30))], {}],
    ["--encoding windows-1252", [Buffer.from(CLEAN, "latin1")], { encoding: "windows-1252" }],
    ["--encoding utf-16le", [Buffer.from(`\uFEFF${CLEAN}`, "utf16le")], { encoding: "utf-16le" }],
    ["--delimiter", [write((cells) => cells.join("^"))], { delimiter: "^" }],
    ["--delimiter tab", [write((cells) => cells.join("\t"))], { delimiter: "tab" }],
    ["--skip-rows", [`a,b,c,d\n${CLEAN}`], { skipRows: 1 }],
    ["--columns", [CLEAN.replace(/^.*\n/, "")], { columns: CELLS[0] }],
    ["--missing", [CLEAN.replace(",,", ",-,")], { missing: ["-"] }],
  ])("with %s", async (_, source, options) => {
    const { rows, labels } = await read(source, options);
    expect([rows, labels]).toEqual([ROWS, LABELS]);
  });
});

describe("an ambiguous file gets a message that names the cause and the flag", () => {
  test.each([
    ["a title as wide as the table", `a,b,c,d\n${CLEAN}`, /header is on line 2, use --skip-rows 1/],
    ["no header", CLEAN.replace(/^.*\n/, ""), /no header.*--columns/],
    ["an unusual separator", write((cells) => cells.join("^")), /--delimiter/],
    ["a lone unit", belowHeader(",EUR,,"), /line 2, column "price".*row of units.*--on-error skip/],
    ["a row of totals", `${CLEAN}Total,1256.75,41,\n`, /line 6: .*totals.*--on-error skip/],
    ["totals after a blank ID", "id,name,y\n1,a,2.5\n2,b,3.5\n,Total,6\n", /line 4: .*totals.*--categorical name/],
    ["a repeated header", CLEAN + CLEAN, /line 6: the header stands here again/],
    ["duplicate headers", CLEAN.replace("size", "price"), /columns 2 and 3 are both named "price".*--columns.*--drop/],
    ["unquoted decimal commas", "a,b,y\n1,5,2,5,1\n3,5,4,5,0\n", /line 2: .*5 cells.*Quote each cell.*decimal comma/],
    ["1,234 and nothing to decide it", columnFile(["1,234", "12"]), /column "x": "1,234".*--decimal/],
    ["1.234 among semicolons and whole numbers", columnFile(["1.234", "12"], ";"), /"1.234".*--decimal/],
    [
      "both decimal marks",
      columnFile(["1.5", "2.5", "3,5"], ";"),
      /line 4, column "x": "3,5" has a decimal comma, where a point/,
    ],
    ["a first comma after the sample", columnFile([...times(1100, String), "1,234"]), /line 1102.*--decimal/],
    ["a first point after the sample", columnFile([...times(1100, String), "1.234"], ";"), /line 1102.*--decimal/],
    ["two currencies", columnFile(["$1", "$2", "€3"]), /line 4.*"€3" is not in "\$".*--categorical/],
    ["percentages beside a bare number", columnFile(["10%", "20%", "0.3"]), /line 4.*"0.3" is not in "%"/],
    ["two units", columnFile(["5 kg", "7 kg", "300 g"]), /line 4.*"300 g" is not in "kg"/],
    ["a cell too many before a blank last one", "y,a,b\n1,2,\n0,3,4\n1,1,234,\n", /line 4: the row has 4 cells/],
    ["a cell too few before a trailing separator", "y,a,b,\n1,2,3,\n0,3,4,\n1,5,\n", /line 4: the row has 3 cells/],
    ["a cell too many under a trailing separator", "y,a,\n1,2,\n0,3,\n1,1,234\n", /line 4: the row has 3 cells/],
    ["bytes that are not UTF-8", [Buffer.from(CLEAN, "latin1")], /not utf-8 text. Use --encoding/],
    ["UTF-16", [Buffer.from(`\uFEFF${CLEAN}`, "utf16le")], /--encoding.*utf-16le/],
    ["UTF-16 with no mark", [Buffer.from("x,y\n1,0\n", "utf16le")], /--encoding.*utf-16le/],
  ])("for %s", async (_, input, message) => {
    await expect(read(input)).rejects.toThrow(message);
  });

  test("--decimal settles 1,234 either way", async () => {
    expect(await column(["1,234", "12"], { decimal: "." })).toEqual([1234, 12]);
    expect(await column(["1,234", "12"], { decimal: "," })).toEqual([1.234, 12]);
    expect(await column(["1.234", "12"], { decimal: "," }, ";")).toEqual([1234, 12]);
  });

  test("another column's decimal mark settles it too", async () => {
    expect((await read("a;b;y\n1.234;0,5;1\n12;1,5;0\n")).rows[0]).toEqual({ a: 1234, b: 0.5 });
  });

  test("--drop and --columns settle duplicate headers", async () => {
    const text = "a,b,a,y\n1,2,3,1\n";
    expect((await read(text, { drop: ["a"] })).rows).toEqual([{ b: 2 }]);
    expect((await read(text, { skipRows: 1, columns: ["a", "b", "c", "y"] })).rows).toEqual([{ a: 1, b: 2, c: 3 }]);
  });
});

describe("cells", () => {
  test.each(["", "NA", "n/a", "N/A", "#N/A", "NaN", "null", "NULL", "?", " na "])("%j is missing", async (cell) => {
    expect(await column(["1", cell, "3"])).toEqual([1, undefined, 3]);
    expect(await column(["a", cell, "b"])).toEqual(["a", undefined, "b"]);
    expect((await read(`x,y\n1,${cell}\n2,1\n`)).labels).toEqual([undefined, true]);
  });

  test("a blank is missing, not 0", async () => {
    expect((await read("a,y\n,1\n2,0\n")).rows).toEqual([{}, { a: 2 }]);
  });

  test("percentages are fractions, and the notes say so", async () => {
    const { rows, notes } = await read(columnFile(["12.3%", "0", "100 %"]));
    expect(rows).toEqual([{ x: 0.123 }, { x: 0 }, { x: 1 }]);
    expect(notes).toContain("12% is 0.12");
  });

  test("Indian and Swiss grouping are read", async () => {
    expect(await column(["12,34,567.5", "1'234.5"])).toEqual([1234567.5, 1234.5]);
  });

  test("quoted cells keep separators, quotes and line ends, and later rows keep their line numbers", async () => {
    const { rows, lines } = await read('x,y\n"a, ""b""",1\n"c\r\n\r\nd",0\n5" disk,1\n', { categorical: ["x"] });
    expect(rows.map((row) => row.x)).toEqual(['a, "b"', "c\n\nd", '5" disk']);
    expect(lines).toEqual([2, 3, 6]);
  });

  test("two bare quotes in a tab-separated file do not swallow the rows between them", async () => {
    await expect(read('x\ty\nok\t1\n"so it goes\t0\nfine\t1\nsize 12"\t0\n')).rejects.toThrow(
      /line 3.*closes on line 5/,
    );
    expect((await read('x\ty\nok\t1\n"two\nlines"\t0\n')).rows).toEqual([{ x: "ok" }, { x: "two\nlines" }]);
  });

  test("a tab-separated cell may start with a quotation", async () => {
    expect(await column(['"Hi" she said', "b"], {}, "\t")).toEqual(['"Hi" she said', "b"]);
  });

  test("windows-1252 has its euro sign", async () => {
    const source = [bytes("x,y\n"), Uint8Array.of(0x80), bytes("5,1\n")];
    expect((await read(source, { encoding: "windows-1252" })).rows).toEqual([{ x: 5 }]);
  });

  test("names that JavaScript objects treat specially are ordinary columns", async () => {
    const text = "__proto__,constructor,10,,y\n1,2,3,7,1\n4,5,6,2,0\n";
    const schema = JSON.parse(JSON.stringify((await read(text)).schema));
    const [row] = (await read(text, { schema })).rows;
    expect(new Map(Object.entries(row))).toEqual(
      new Map([
        ["__proto__", 1],
        ["constructor", 2],
        ["10", 3],
        ["", 7],
      ]),
    );
  });

  test("columns that differ only in letter case stay apart", async () => {
    const text = "Skew,skew,y\n1,2,1\n";
    const { schema, rows } = await read(text);
    expect(rows).toEqual([{ Skew: 1, skew: 2 }]);
    expect((await read("skew,Skew\n2,1\n", { schema })).rows).toEqual(rows);
    await expect(read("skew,y\n2,1\n", { schema })).rejects.toThrow(/the model needs "Skew"/);
  });
});
