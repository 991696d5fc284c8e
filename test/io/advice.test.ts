import { Command } from "commander";
import { expect, test } from "vitest";
import { addColumnFlags, addReadingFlags } from "../../src/cli/flags.js";
import { asFlag } from "../../src/cli/wording.js";
import { workspace } from "../cli/run.js";
import { columnFile, read, targetFile, times } from "./support.js";

/** The options that result when advice is pasted into a shell. */
function pasted(settings) {
  const words = settings.flatMap((setting) => asFlag(setting).match(/"[^"]*"|'[^']*'|\S+/g));
  const command = addReadingFlags(addColumnFlags(new Command().exitOverride()));
  command.parse(
    words.map((word) => word.replace(/^(["'])(.*)\1$/s, "$2")),
    { from: "user" },
  );
  return Object.fromEntries(Object.entries(command.opts()).filter(([, value]) => value !== undefined));
}

/** The error that ends the reading, or else its notes. */
async function outcome(input, options) {
  try {
    const { table, rows } = await read(input, options);
    return { rows, said: table.codedNotes };
  } catch (error) {
    return { error, said: [error] };
  }
}

const late = (usual, odd) => [...times(1100, (i) => usual[i % usual.length]), odd];
const UTF16 = Buffer.from("\uFEFFx,y\n1,2.5\n", "utf16le");
const PERCENT = { target: "y", task: "binary", columns: [{ name: "x", type: "number", unit: "%" }] };
const DATED = { target: "y", task: "binary", columns: [{ name: "x", type: "date" }] };

/**
 * A message's code, an input that brings it, and how to follow it. Each setting that it names is tried alone, unless
 * `together`. `values` are the user's to find, and `unless` names settings that it mentions for other inputs than this.
 */
const CASES = [
  ["wrong-encoding", [Buffer.from("x,y\né,2.5\n", "latin1")], { unless: ["utf-16le"] }],
  ["wrong-encoding", [UTF16]],
  ["wrong-encoding", [Buffer.from(UTF16).swap16()]],
  [
    "wrong-encoding",
    [Buffer.from("x,y\né,2.5\n", "latin1")],
    { given: { encoding: "shift_jis" }, values: { encoding: "latin1" } },
  ],
  ["unknown-encoding", "x,y\n1,2.5\n", { given: { encoding: "ansi" }, unless: ["utf-16le"] }],
  ["open-quote", 'x,y\na,1\n"b,0\nc,1\n'],
  ["stray-quote", 'x,y\na,1\n"b"c,0\n'],
  ["stray-quote", 'x\ty\na\t1\n"b\t0\nc"\t1\n'],
  ["absent-column", "a,b\nx,y\n1,2.5\n"],
  ["absent-column", "x^y\n1^2.5\n", { values: { delimiter: "^" }, unless: ["skipRows"] }],
  [
    "absent-column",
    `${times(150, (i) => `title${i}\n`).join("")}x,y\n1,2.5\n`,
    { values: { skipRows: 150 }, unless: ["delimiter"] },
  ],
  ["absent-column", "1,2\n2,4\n", { values: { columns: ["x", "y"] } }],
  ["no-header", "0.5,y\n1.5,y\n2.5,z\n", { values: { columns: ["x", "y"] } }],
  ["repeated-column", "x,x,y\n1,2,2.5\n", { unless: ["skipRows", "columns"] }],
  ["repeated-column", "x,x,y\n1,2,2.5\n", { together: true, values: { columns: ["a", "b", "y"] }, unless: ["drop"] }],
  ["totals-row", "x,y\na,1.5\nb,2.5\nTotal,4\n"],
  ["totals-row", "x,z,y\na,1,1.5\nb,1,2.5\nTotal,2,4\n", { given: { drop: ["x"] } }],
  ["wrong-width", "x,y\n1,0\n2\n3,1\n"],
  ["not-a-number", columnFile(["1", "2", "no, none", "3"])],
  ["not-a-number", columnFile(["1", "2", "\\N", "3"]), { given: { numeric: ["x"] } }],
  ["not-a-number", targetFile([1.5, 2.5, "inf", 3.5])],
  ["not-a-number", `${'{"a":1,"y":1}\n'.repeat(1100)}{"x":"b","y":0}\n`, { given: { numbersOnly: true } }],
  ["not-a-boolean", columnFile(late(["true", "false"], "maybe"))],
  ["not-a-date", columnFile(["2024-01-31", "2024-02-01", "soon"])],
  ["not-a-date", columnFile(["31/01/2024"]), { given: { dateOrder: "mdy", schema: DATED } }],
  ["not-a-date", columnFile(late(["31/01/2024"], "01/31/2024"))],
  ["ambiguous-date", columnFile(["01/02/2024", "03/04/2024"])],
  ["ambiguous-date", columnFile(["01/02/2024"]), { given: { schema: DATED } }],
  ["ambiguous-number", columnFile(["1,234", "5"])],
  ["ambiguous-number", columnFile(late(["1", "2"], "1,234"))],
  ["wrong-decimal", columnFile(["1.5", "2.5", "3,5"])],
  ["wrong-decimal", columnFile(late(["1", "2"], "3,5"))],
  ["wrong-unit", columnFile(["1 kg", "2 kg", "3 kg", "4 lb"])],
  ["wrong-unit", columnFile(["30"]), { given: { schema: PERCENT } }],
  ["third-class", targetFile(late([0, 1], 2))],
  ["third-class", targetFile(late(["no", "yes"], "maybe"))],
  ["third-class", targetFile(["a", "b", "a", "b", "c"]), { given: { positive: "a" }, replaces: "positive" }],
  ["not-a-class", targetFile(late([0, 1, 2], 1.5))],
  ["not-a-class", targetFile(late([0, 1, 2], "other"))],
  ["too-many-classes", targetFile(times(200, (i) => `c${i}`)), { values: { target: "x" } }],
  ["empty-target", "x,y\n1,\n2,\n", { values: { target: "x", task: "regression" } }],
  ["task", targetFile(times(30, (i) => i % 3))],
  ["task", targetFile(["a", "a"]), { values: { positive: "a" } }],
  ["few-amounts", targetFile([10, 20, 40, 10, 20, 40])],
  ["missing-labels", targetFile(["EU", "NA", "US"])],
  ["missing-category", columnFile(["EU", "NA", "US"])],
  ["sentinel", columnFile(times(100, (i) => (i % 10 ? `${i / 4}` : "-200")))],
  ["decimal-point", columnFile(["1.234", "2.345"], ";")],
  ["id-column", columnFile(times(100, (i) => `id${i}`))],
  ["unknown-dates", columnFile(["31 января 2024", "12 февраля 2024"])],
  ["numbers-as-categories", columnFile(["18.00.00", "19.00.00", "20.00.00"])],
  ["numbers-as-categories", columnFile(["007", "012", "120"])],
  ["numbers-as-categories", columnFile(["none", "none", "few", "3"]), { together: true }],
];

test.each(CASES)("the advice of %s works when followed (%#)", async (code, input, how = {}) => {
  const { given = {}, values = {}, unless = [], together, replaces } = how;
  const message = (await outcome(input, given)).said.find((one) => one.code === code);
  // A message that starts with "--target" speaks of what the user gave.
  const settings = message.phrase
    .filter((part) => typeof part !== "string" && part.option !== replaces)
    .filter(({ option, value }) => !unless.includes(option) && !unless.includes(value))
    .filter(({ option }) => code !== "absent-column" || option !== "target")
    .map(({ option, value }) => ({ option, value: value ?? values[option] }));
  expect(settings).not.toEqual([]);
  for (const advice of together ? [settings] : settings.map((setting) => [setting])) {
    const after = await outcome(input, { ...given, ...(replaces && { [replaces]: undefined }), ...pasted(advice) });
    const flags = advice.map(asFlag).join(" ");
    expect(after.error, flags).toBeUndefined();
    expect(after.said, flags).not.toContainEqual(message);
    if (advice[0].option !== "onError") expect(after.rows, flags).not.toEqual([]);
  }
});

test("each way out of words under --optimizer works", () => {
  const { run, json } = workspace({ "a.csv": "town,x,y\nOslo,1,0\nRome,2,1\nOslo,3,0\nRome,4,1\n" });
  const { stderr } = run("learn a.csv --target y --optimizer sgd");
  const [, ...flags] = /Leave out --optimizer .* use (--\w+ town) or (--\w+ town)\./.exec(stderr);
  for (const more of ["", ...flags.map((flag) => ` --optimizer sgd ${flag}`)]) {
    expect(json(`learn a.csv --target y${more}`).rows).toBe(4);
  }
});

test("another input than that of the run to resume is learned with --load alone", () => {
  const { run, json } = workspace({ "a.csv": targetFile([1.5, 2.5]), "b.csv": targetFile([3.5, 4.5]) });
  json("learn a.csv --target y --save m.json");
  expect(run("learn b.csv --save m.json --resume").stderr).toMatch(/use --load without --resume/);
  expect(json("learn b.csv --load m.json --save m.json").rows).toBe(4);
});
