import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/core/errors.js";
import { bytes, chunked, column, read } from "./support.js";

const SEED = 20_071;
const number = fc.oneof(
  fc.integer({ min: -99_999, max: 99_999 }),
  fc.integer({ min: -9_999_999, max: 9_999_999 }).map((cents) => cents / 100),
  fc.double({ min: -1e9, max: 1e9, noNaN: true }).map((value) => value + 0),
);
const word = fc.string({ unit: fc.constantFrom(..."ab é😀,;\t|\"\n'\\"), maxLength: 6 }).map((inner) => `w${inner}z`);
const record = fc.record(
  { a: fc.option(number, { nil: undefined }), w: fc.option(word, { nil: undefined }), b: number, y: fc.boolean() },
  { noNullPrototype: true },
);
const records = fc.array(record, { minLength: 1, maxLength: 12 });
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 4 });

test("any table, written in any dialect and cut into any chunks, reads back as it was", async () => {
  const dialect = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    end: fc.constantFrom("\n", "\r\n", "\r", "\n\n"),
    start: fc.constantFrom("", "\uFEFF", "A title\n"),
    pad: fc.constantFrom("", " "),
    missing: fc.constantFrom("", "NA", "?"),
    order: fc.shuffledSubarray(["a", "w", "b", "y"] as const, { minLength: 4 }),
    quoteAll: fc.boolean(),
    trailing: fc.boolean(),
    zipped: fc.boolean(),
  });
  const property = fc.asyncProperty(records, dialect, sizes, async (table, form, cuts) => {
    const cell = (value: unknown) => {
      const text = String(value ?? form.missing);
      const quoted = form.quoteAll || /["\n]/.test(text) || text.includes(form.delimiter);
      return form.pad + (quoted ? `"${text.replaceAll('"', '""')}"` : text) + form.pad;
    };
    const line = (cells: unknown[]) => [...cells.map(cell), ...(form.trailing ? [""] : [])].join(form.delimiter);
    const lines = [form.order, ...table.map((row) => form.order.map((name) => row[name]))].map(line);
    const data = bytes(form.start + lines.join(form.end));
    const { rows, labels } = await read(chunked(form.zipped ? gzipSync(data) : data, cuts), { decimal: "." });
    expect(rows.map((row, index) => ({ ...row, y: labels[index] }))).toEqual(table);
  });
  await fc.assert(property, { seed: SEED, numRuns: 250 });
});

test("any table reads back from JSON Lines and its numbers from LIBSVM", async () => {
  const property = fc.asyncProperty(records, sizes, async (table, cuts) => {
    const json = await read(chunked(bytes(table.map((row) => JSON.stringify(row)).join("\n")), cuts));
    expect(json.rows.map((row, index) => ({ ...row, y: json.labels[index] }))).toEqual(table);
    const text = table.map(({ a, b, y }) => `${y ? "+1" : "-1"}${a ? ` 1:${a}` : ""} 2:${b}\n`).join("");
    const sparse = await read(chunked(bytes(text), cuts));
    const found = sparse.rows.map((row, index) => [row[1] ?? 0, row[2], sparse.labels[index]]);
    expect(found).toEqual(table.map(({ a, b, y }) => [a ?? 0, b, y]));
  });
  await fc.assert(property, { seed: SEED, numRuns: 150 });
});

test("a plain number has the bits that Number gives it", async () => {
  const numeral = fc.stringMatching(/^[-+]?(\d{1,18}(\.\d{0,18})?|\.\d{1,18})([eE][-+]?[0-7]?\d)?$/);
  const property = fc.asyncProperty(fc.array(numeral, { minLength: 50, maxLength: 50 }), async (cells) => {
    expect(await column(cells, { numeric: ["x"] })).toEqual(cells.map(Number));
  });
  await fc.assert(property, { seed: SEED, numRuns: 100 });
});

test("amounts that Intl formats for a locale read back exactly, or ask for --decimal", async () => {
  const locale = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE", "pt-BR");
  const style = fc.constantFrom<Intl.NumberFormatOptions>({}, { style: "currency", currency: "EUR" });
  const amount = fc.tuple(fc.integer({ min: -9_999_999, max: 9_999_999 }), fc.constantFrom(1, 100));
  let understood = 0;
  const property = fc.asyncProperty(locale, style, fc.array(amount, { minLength: 1 }), async (name, how, amounts) => {
    const values = amounts.map(([units, divisor]) => units / divisor);
    const cells = values.map((value) => value.toLocaleString(name, how));
    const result = await read(`x;y\n${cells.map((cell) => `${cell};1\n`).join("")}`).catch((error: Error) => error);
    if (result instanceof Error) return void expect(result.message).toContain("--decimal");
    if (result.notes.includes("--decimal")) return;
    expect(result.rows.map((row) => row.x)).toEqual(values);
    understood++;
  });
  await fc.assert(property, { seed: SEED, numRuns: 300 });
  expect(understood).toBeGreaterThan(250);
});

test("one damaged row is reported by its line, and the others are untouched", async () => {
  const damage = fc.constantFrom("1,2", "1,2,1,4", "1,two,1", '1,"2"x,1', "1,1e999,1", "1,2,maybe", "1,2 3,1");
  const table = fc.array(fc.tuple(number, number), { minLength: 4, maxLength: 20 });
  const property = fc.asyncProperty(table, damage, fc.nat(), sizes, async (pairs, bad, place, cuts) => {
    const at = place % (pairs.length + 1);
    const lines = pairs.map(([a, b], index) => `${a},${b},${index % 2}`).toSpliced(at, 0, bad);
    const result = await read(chunked(bytes(`a,b,y\n${lines.join("\n")}`), cuts), { onError: "skip" });
    expect(result.rows).toEqual(pairs.map(([a, b]) => ({ a, b })));
    expect(result.table.skipped).toEqual({ count: 1, messages: [expect.stringMatching(`line ${at + 2}\\b`)] });
  });
  await fc.assert(property, { seed: SEED, numRuns: 200 });
});

test("any text gives finite rows or an InputError, and the same whatever the chunks", async () => {
  const pieces = [
    ...',,;\t"""\n\n\r y01.-e:{}[]#%$é\0\u001b',
    "NA",
    "1:2",
    '"y":',
    "2024-01-31",
    "1/2/2024",
    "sep=",
    "1e200",
  ];
  const start = fc.constantFrom("", "x,y\n", "x;y\n1;0\n", '{"y":1,"x":2}\n', "1 1:1\n");
  const text = fc.tuple(start, fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40, size: "max" }));
  const options = fc.record({ onError: fc.constantFrom("stop", "skip"), target: fc.constantFrom("y", undefined) });
  const property = fc.asyncProperty(text, options, sizes, async (parts, chosen, cuts) => {
    const outcome = (chunks: Iterable<Uint8Array>) =>
      read(chunks, chosen).then(
        ({ rows, labels, lines, notes }) => {
          expect(rows.flatMap(Object.values).filter((value) => Math.abs(value) > 1e100 && value === +value)).toEqual(
            [],
          );
          return { rows, labels, lines, notes };
        },
        (error) => {
          expect(error).toBeInstanceOf(InputError);
          expect(error.message).toMatch(/^input\P{Cc}*$/u);
          return error.message;
        },
      );
    const data = bytes(parts.join(""));
    expect(await outcome(chunked(data, cuts))).toEqual(await outcome([data]));
  });
  await fc.assert(property, { seed: SEED, numRuns: 1000 });
});

test("gzip with any byte changed is refused, or reads as before", async () => {
  const data = gzipSync("x,y\n1,0\n2,1\n3,0\n");
  const property = fc.asyncProperty(fc.nat(data.length - 1), fc.integer({ min: 1, max: 255 }), async (at, flip) => {
    const result = await read([data.map((byte, index) => (index === at ? byte ^ flip : byte))]).catch((error) => error);
    if (!(result instanceof InputError)) expect(result.rows).toEqual([{ x: 1 }, { x: 2 }, { x: 3 }]);
  });
  await fc.assert(property, { seed: SEED, numRuns: 150 });
});
