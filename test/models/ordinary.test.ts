import { expect, test } from "vitest";
import { judge, streamOf } from "./ordinary.js";

test.each([
  ["Adaptive", 48],
  ["Boosted", 8],
])("%s models hold on nearly all short ordinary streams, and lose none by much", (kind, count) => {
  const results = Array.from({ length: count }, (_, i) => judge(streamOf(i + 1, [2000]), kind));
  expect(results.flatMap(({ faults }, i) => (faults.length > 0 ? `${i + 1}: ${faults}` : [])).slice(1)).toEqual([]);
  expect(Math.max(...results.map(({ worst }) => worst))).toBeLessThan(1.25);
});
