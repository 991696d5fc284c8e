import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decimalAt } from "../../src/io/text/decimal.js";
import { LineSource } from "../../src/io/text/line-source.js";
import { Tokenizer } from "../../src/io/text/tokenizer.js";
import { bytes, chunked, read, times } from "./support.js";

const SEED = 4180;
const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1, maxLength: 4 });
const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), maxLength, size: "max" });

/** Each record's cells, and the number that the tokenizer found in each. */
async function tokenize(text, delimiter, cuts) {
  const source = new LineSource(
    (async function* () {
      yield* chunked(bytes(text), cuts);
    })(),
  );
  const tokenizer = new Tokenizer(delimiter);
  const [records, numbers] = [[], []];
  while (!source.lines.complete) {
    await source.fill();
    while (tokenizer.advance(source.lines)) {
      records.push(tokenizer.cells(source.lines));
      numbers.push(...tokenizer.numbers.subarray(0, tokenizer.count));
    }
  }
  return { records, numbers };
}

/** What csv-parse finds, with our own habits: cells are trimmed, line ends are line feeds, and blank rows are none. */
function established(text, delimiter) {
  const options = { delimiter, bom: true, relaxColumnCount: true, recordDelimiter: ["\r\n", "\n", "\r"] };
  return parse(text, options)
    .map((cells) => cells.map((cell) => cell.replace(/\r\n?/g, "\n").trim()))
    .filter((cells) => cells.some((cell) => cell !== ""));
}

function expectNumbers(records, numbers) {
  for (const [index, cell] of records.flat().entries()) {
    if (!Number.isNaN(numbers[index])) expect(numbers[index]).toBe(cell === "" ? Number.NaN : Number(cell));
  }
}

test("quoted and bare cells, cut into any chunks, are those that csv-parse finds", async () => {
  const cell = fc.tuple(fc.oneof(textOf([..."0123456789.-e"], 6), textOf([...'a1 é😀§¦,;|"\r\n'], 6)), fc.boolean());
  const rows = fc.array(fc.tuple(fc.array(cell, { minLength: 1, maxLength: 5 }), fc.constantFrom("\n", "\r\n", "\r")));
  const form = fc.record({
    delimiter: fc.constantFrom(",", ";", "|", "§"),
    start: fc.constantFrom("", "\uFEFF"),
    ended: fc.boolean(),
  });
  const property = fc.asyncProperty(rows, form, sizes, async (table, { delimiter, start, ended }, cuts) => {
    const written = ([text, quoted]) =>
      quoted || /["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
    const lines = table.map(([cells, end]) => cells.map(written).join(delimiter) + end).join("");
    const text = start + (ended ? lines : lines.replace(/[\r\n]+$/, ""));
    const { records, numbers } = await tokenize(text, delimiter, cuts);
    expect(records).toEqual(established(text, delimiter));
    expectNumbers(records, numbers);
  });
  await fc.assert(property, { seed: SEED, numRuns: 500 });
});

test("any text that csv-parse takes gives its cells, and a quote that it finds unclosed is refused", async () => {
  const outcomes = { taken: 0, unclosed: 0 };
  const text = textOf(['"', '"', ',"', '",', ",", "\n", "\r\n", "a", "1", "-", ".", "é"], 10);
  const property = fc.asyncProperty(text, sizes, async (input, cuts) => {
    let expected: string[][];
    try {
      expected = established(input, ",");
    } catch ({ code }) {
      if (code !== "CSV_QUOTE_NOT_CLOSED") return;
      outcomes.unclosed++;
      await expect(tokenize(input, ",", cuts)).rejects.toMatchObject({ code: "open-quote" });
      return;
    }
    outcomes.taken++;
    const { records, numbers } = await tokenize(input, ",", cuts);
    expect(records).toEqual(expected);
    expectNumbers(records, numbers);
  });
  await fc.assert(property, { seed: SEED, numRuns: 2000 });
  expect(Math.min(outcomes.taken, outcomes.unclosed)).toBeGreaterThan(200);
});

test("a double's printed digits, and digits beside a tie between two doubles, round as Number rounds them", () => {
  const printed = fc
    .tuple(fc.double({ min: 1e-8, max: 1e18, noNaN: true }), fc.integer({ min: 14, max: 21 }))
    .map(([value, digits]) => value.toPrecision(digits));
  // From 2^53 on, an odd number is halfway between two doubles, and so is its half or its quarter.
  const nearTie = fc
    .tuple(fc.bigInt(2n ** 52n, 2n ** 53n - 1n), fc.nat(2), fc.bigInt(-1n, 1n))
    .map(([half, places, step]) => `${(2n * half + 1n) * 5n ** BigInt(places) + step}e-${places}`);
  const property = fc.property(fc.oneof(printed, nearTie), (text) => {
    return decimalAt(bytes(text), 0, text.length) === Number(text);
  });
  fc.assert(property, { seed: SEED, numRuns: 20_000 });
});

test("categories past what a column's cache and the lasting codes hold are still themselves", async () => {
  const towns = times(40_000, (i) => `t${(i * 7) % 20_011}`);
  const { rows } = await read(`town,y\n${towns.map((town, i) => `${town},${i % 2}\n`).join("")}`);
  expect(rows.map((row) => row.town).join()).toBe(towns.join());
});

test("rows wider than a block are read whole", async () => {
  const names = times(40_000, (i) => `c${i}`);
  const line = (row) => `${names.map((_, i) => i + row)},${row % 2}\n`;
  const { rows } = await read(`${names},y\n${times(3, line).join("")}`, { task: "binary" });
  expect(rows.map((row) => [row.c0, row.c39999])).toEqual([
    [0, 39_999],
    [1, 40_000],
    [2, 40_001],
  ]);
});
