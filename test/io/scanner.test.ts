import fc from "fast-check";
import { openTable } from "online-newton/stream";
import { expect, test, vi } from "vitest";
import { bytes, chunked, times } from "./support.js";

const ROWS = 420;
const NUMBERS = ["1", "-0", "0.25", "-12.5", "7.", ".5", "+3", "1e3", "0.30000000000000004", "123456789012345678"];
const WORDS = ["a", "south", "New York", "exactly8", "exactly8b", "é", "12", "t", "#x", "x".repeat(40)];
/** Cells that some rule of the reader is about. */
const ODD = [
  ...["", "NA", "-", "1e999", "1 2", "1x", "--1", "Total", "sum", "a", "b", "c", "y", "%", "//", "# note", "\u00a0"],
  ...['"', '""', '"a""b"', '"a\nb"', '"a"b', '"a" ', '" a"', '"a\\"', 'a"b', "\t1", "1\t", "1,2", "1;2", "new"],
];

/** Each row as it is read, with the input's digest after it, and then the errors and notes. */
async function readAll(text, cuts, options) {
  const seen = [];
  try {
    const table = await openTable(chunked(bytes(text), cuts), { target: "y", track: true, ...options });
    for await (const batch of table.batches()) {
      while (batch.next()) seen.push([[...batch.row.entries()], batch.label, batch.weight, batch.line, table.position]);
    }
    seen.push(table.skipped.count, table.skipped.messages, table.notes);
  } catch (error) {
    seen.push(error.message);
  }
  return seen;
}

/** Runs `reading`, and counts the rows that WebAssembly reads for it. Without `isAllowed` it may read none. */
async function counting(isAllowed, reading) {
  const { Instance } = WebAssembly;
  let scanned = 0;
  const spy = vi.spyOn(WebAssembly, "Instance").mockImplementation(function (this: object, module, imports) {
    if (!isAllowed) throw new Error("forbidden");
    const { scan } = new Instance(module, imports).exports;
    const counted = (...integers) => {
      const rows = scan(...integers);
      scanned += rows;
      return rows;
    };
    return Object.assign(this, { exports: { scan: counted } });
  });
  const result = await reading().finally(() => spy.mockRestore());
  return { result, scanned };
}

const FILES = fc.record({
  delimiter: fc.constantFrom(",", ";", "\t", "|"),
  kinds: fc.array(fc.constantFrom(NUMBERS, WORDS), { minLength: 3, maxLength: 3 }),
  labels: fc.constantFrom(["0", "1"], ["no", "yes", "maybe"], NUMBERS),
  dress: fc.constantFrom("$", " $ ", '"$"'),
  ending: fc.constantFrom("\n", "\r\n", "$\n"),
  odd: fc.array(fc.tuple(fc.integer({ min: 270, max: ROWS - 1 }), fc.nat(3), fc.constantFrom(...ODD)), {
    size: "max",
    maxLength: 12,
  }),
  repeatsHeader: fc.boolean(),
  cuts: fc.constantFrom([1 << 16], [700, 33]),
  options: fc.constantFrom(
    {},
    { onError: "skip" },
    { onError: "skip", drop: ["a"] },
    { onError: "skip", quotes: false },
  ),
});

function fileOf({ delimiter, kinds, labels, dress, ending, odd, repeatsHeader }) {
  const rows = times(ROWS, (row) =>
    [...kinds, labels].map((cells, i) => dress.replace("$", cells[((row * (i + 3)) >> 1) % cells.length])),
  );
  for (const [row, column, cell] of odd) rows[row][column] = cell;
  if (repeatsHeader) rows[400] = [..."abcy"];
  return [[..."abcy"], ...rows].map((cells) => cells.join(delimiter) + ending.replace("$", delimiter)).join("");
}

test("runs of plain rows are read as they are one by one, whatever stands between them", async () => {
  let scanned = 0;
  await fc.assert(
    fc.asyncProperty(FILES, async (file) => {
      const reading = () => readAll(fileOf(file), file.cuts, file.options);
      const together = await counting(true, reading);
      scanned += together.scanned;
      expect(JSON.stringify(together.result)).toBe(JSON.stringify((await counting(false, reading)).result));
    }),
    { seed: 4180, numRuns: 40 },
  );
  expect(scanned).toBeGreaterThan(1500);
});

test("a scanned number is the one that its text spells, and a word keeps its value after the scanner's table is full", async () => {
  const words = times(17_000, (i) => `${i}`.padStart(30, "w"));
  const cells = times(2 * words.length + 20_000, (i) => [NUMBERS[i % 10], words[i < 34_000 ? i >> 1 : i % 17_000]]);
  const text = `x,word,y\n${cells.map(([x, word], i) => `${x},${word},${i % 2}\n`).join("")}`;
  const { result, scanned } = await counting(true, () => readAll(text, [1 << 18], { categorical: ["word"] }));
  const wrong = cells.filter(
    ([x, word], i) => !Object.is(result[i][0][0][1], Number(x)) || result[i][0][1][1] !== word,
  );
  expect(wrong).toEqual([]);
  expect(scanned).toBeGreaterThan(10_000);
});
