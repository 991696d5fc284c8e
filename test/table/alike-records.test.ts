// Records that are like the last one are read with no look-ups. A Map is always read the general way.
import { save } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../support/random.js";
import { modelOf } from "./support.js";

function attempt(work) {
  try {
    return work();
  } catch (error) {
    return error.message;
  }
}

test("objects and Maps give the same answers, refusals and model, whatever their fields do", () => {
  const random = new Random(1);
  const first = { a: 1, town: "Oslo", y: 2 };
  const [ofObjects, ofMaps] = [modelOf(first), modelOf(first)];
  const changes = [
    (x) => x,
    ({ a, town }) => ({ town, a }),
    ({ a }) => ({ a }),
    (x) => ({ ...x, late: random.normal() }),
    (x) => ({ ...x, a: "n/a" }),
    (x) => ({ ...x, a: "twelve" }),
    (x) => ({ ...x, y: 7 }),
    ({ a, town }) => ({ A: a, town }),
    (x) => ({ ...x, town: { name: x.town } }),
  ];
  let change = changes[0];
  let refusals = 0;
  for (let i = 0; i < 600; i++) {
    if (i % 4 === 0) change = changes[random.below(changes.length)];
    const x = change({ a: random.normal(), town: random.below(2) ? "Oslo" : "Bergen" });
    const map = new Map(Object.entries(x));
    const y = i % 7 === 0 ? undefined : random.normal();
    expect(attempt(() => ofObjects.predictOne(x))).toEqual(attempt(() => ofMaps.predictOne(map)));
    const refusal = attempt(() => ofObjects.learnOne(x, y));
    expect(refusal).toBe(attempt(() => ofMaps.learnOne(map, y)));
    if (refusal) refusals++;
  }
  expect(refusals).toBeGreaterThan(0);
  expect(ofObjects.rows).toBeGreaterThan(300);
  expect(save(ofObjects)).toBe(save(ofMaps));
});
