import fc from "fast-check";
import { expect, test } from "vitest";
import { bytes, chunked, read, times } from "./support.js";

test("an array of objects gives the rows of its JSON Lines, however it is laid out and cut", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a ,[]{}"\\\né') });
  const records = fc.array(fc.record({ a: text, b: fc.record({ c: fc.array(fc.nat(9)) }), y: fc.nat(1) }), {
    minLength: 1,
  });
  const layout = fc.tuple(
    fc.constantFrom("", "  ", "\t"),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\ufeff", " \n"),
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const same = fc.asyncProperty(records, layout, sizes, async (list, [indent, lineEnd, start], cuts) => {
    const { rows, labels } = await read(list.map((record) => JSON.stringify(record)).join("\n"));
    const array = start + JSON.stringify(list, null, indent).replaceAll("\n", lineEnd);
    expect(await read(chunked(bytes(array), cuts))).toMatchObject({ rows, labels });
  });
  await fc.assert(same, { seed: 1, numRuns: 60 });
});

test("an array on one line may be longer than any line may be", async () => {
  const { rows } = await read(JSON.stringify(times(450, (i) => ({ i, note: "a".repeat(10_000), y: i % 2 }))), {
    drop: ["note"],
  });
  expect(rows).toEqual(times(450, (i) => ({ i })));
});

test.each([
  ['[{"y":1},\n\n{"y":0},5,{"y":1}]', /row 3: "5" is not a JSON object/],
  ['[{"y":1,},{"y":0,}]', /row 1: .* is not a JSON object/],
  ['[{"y":1},{"y":0},{"y":', /never closes/],
  ['[{"y":1},{"y":0}', /never closes/],
  ['[{"y":1},{"y":0}] {"y":1}', /other text follows/],
  ["[ ]", /is empty/],
])("%s is refused", (text, message) => expect(read(text)).rejects.toThrow(message));

test("a header in brackets is no array", async () => {
  expect((await read("[kg],y\n1,0\n2,1\n")).rows).toEqual([{ "[kg]": 1 }, { "[kg]": 2 }]);
});
