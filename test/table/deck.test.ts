import { expect, test } from "vitest";
import { SpillFile } from "../../src/node/spill.js";
import { Deck } from "../../src/table/deck.js";

function spillInMemory() {
  let all = Buffer.alloc(0);
  return {
    append(bytes) {
      all = Buffer.concat([all, bytes]);
    },
    read: (bytes, offset) => void all.copy(bytes, 0, offset),
    close() {},
  };
}

/** The numbers below `count`, each as a record of `size(number)` bytes, in the order in which a deck gives them back. */
function dealt(count, options, size = (_) => 4) {
  const deck = new Deck(options);
  for (let i = 0; i < count; i++) {
    const bytes = deck.add(size(i)).fill(i % 251);
    new DataView(bytes.buffer, bytes.byteOffset).setUint32(0, i);
  }
  deck.seal();
  const order = [];
  for (let bytes = deck.next(); bytes; bytes = deck.next()) {
    const number = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0);
    const isWhole = bytes.length === size(number) && bytes.subarray(4).every((byte) => byte === number % 251);
    order.push(isWhole ? number : -1);
  }
  deck.close();
  return order;
}

test.each([
  ["in memory", 1000],
  ["through piles of two", 16],
])("all 24 orders of four records are as likely, %s", (_, bytes) => {
  const counts = new Map();
  for (let seed = 0; seed < 2400; seed++) {
    const order = dealt(4, { seed, bytes, spill: spillInMemory() }).join("");
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  expect(counts.size).toBe(24);
  // χ² with 23 degrees of freedom passes 49.7 once in a thousand times.
  expect([...counts.values()].reduce((sum, count) => sum + (count - 100) ** 2 / 100, 0)).toBeLessThan(49.7);
});

test("sorted records of twenty times the memory come out whole, and mixed from the first to the last", () => {
  const size = (i) => (i === 777 ? 100_000 : 4 + (i % 50));
  const order = dealt(20_000, { bytes: 2 ** 15, spill: new SpillFile() }, size);
  expect(order.toSorted((a, b) => a - b)).toEqual([...order.keys()]);
  for (let start = 0; start < order.length; start += 1000) {
    const mean = order.slice(start, start + 1000).reduce((sum, number) => sum + number) / 1000;
    // Four standard errors of the mean of 1,000 uniform draws.
    expect(Math.abs(mean - 10_000)).toBeLessThan(730);
  }
});

test("with nowhere to put them, records past the memory are refused", () => {
  expect(() => dealt(100, { bytes: 64 })).toThrow(expect.objectContaining({ code: "too-large-to-shuffle" }));
});
