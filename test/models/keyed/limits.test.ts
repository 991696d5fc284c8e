import { LabelJoin, load, Regressor, save } from "online-newton";
import { describe, expect, test } from "vitest";

/** Keeps the label that it was taught for each row's number. */
class Pupil extends Regressor {
  static readonly kind = "Pupil";
  taught = [];
  learnRow(row, y) {
    this.taught.push([row.values[0], y]);
  }
  predictRow() {
    return 0;
  }
  snapshot() {
    return { kind: Pupil.kind, state: { taught: this.taught } };
  }
  static restore(state) {
    return Object.assign(new Pupil(), { taught: state.list("taught") });
  }
}

const START = 1_700_000_000;
const ROWS = 600;

/** A row every second, of which each third gets the label 1 after 20 seconds. `stamp` gives each event's time. */
function run(stamp, reloads = false) {
  let join = new LabelJoin({ model: new Pupil(), defaultLabel: 0, maxAge: 60 });
  for (let n = 0; n < ROWS; n++) {
    join.predict(n, { n }, { time: stamp(START + n, n, "row") });
    if (n >= 20 && (n - 20) % 3 === 0) join.label(n - 20, 1, { time: stamp(START + n, n, "label") });
    if (reloads && n % 200 < 5) join = load(save(join), { classes: [Pupil] });
  }
  const { taught } = join.model;
  return { join, taught, wrong: taught.filter(([n, y]) => y !== Number(n % 3 === 0)).length };
}

describe("a wrong time", () => {
  const once = (at, kind, spoil) => (time, n, form) => (n === at && form === kind ? spoil(time) : time);

  test.each([
    ["milliseconds in a row", once(200, "row", (time) => 1000 * time), 0],
    ["milliseconds in the first row", once(0, "row", (time) => 1000 * time), 0],
    ["milliseconds in a label", once(200, "label", (time) => 1000 * time), 1],
    ["a row of next year", once(200, "row", (time) => time + 3e7), 0],
    [
      "milliseconds in every fiftieth row",
      (time, n, form) => (n % 50 === 49 && form === "row" ? 1000 * time : time),
      0,
    ],
    ["a row of 1970", once(201, "row", () => 0), 1],
    ["a label of 1970", once(200, "label", () => 0), 0],
  ])("costs no other row its label: %s", (_, stamp, lost) => {
    const { join, taught, wrong } = run(stamp);
    expect(wrong).toBe(lost);
    // Only the last minute's rows wait, and those two that are starting their wait again.
    expect(join.waiting).toBeLessThanOrEqual(61 + 2);
    expect(new Set(taught.map(([n]) => n)).size).toBe(ROWS - join.waiting);
    expect(save(run(stamp, true).join)).toBe(save(join));
  });

  test.each([
    ["a row five minutes ahead", once(200, "row", (time) => time + 300)],
    ["three rows in milliseconds", (time, n) => (n >= 200 && n < 203 ? 1000 * time : time)],
    ["a clock that is set back a day", (time, n) => (n < 200 ? time : time - 86_400)],
    ["a clock that is set forward a day", (time, n) => (n < 200 ? time : time + 86_400)],
  ])("that cannot be told from a true one stops nothing: %s", (_, stamp) => {
    const { join, taught, wrong } = run(stamp);
    expect(join.waiting).toBe(61);
    expect(taught).toHaveLength(ROWS - 61);
    // At most the seven labels that were out at the time.
    expect(wrong).toBeLessThanOrEqual(7 + 2);
  });

  test("in advance stops nothing either", () => {
    const join = new LabelJoin({ model: new Pupil(), defaultLabel: 0, maxAge: 10 });
    for (let n = 0; n < 100; n++) {
      join.predict(n, { n }, { time: n });
      if (n === 30) join.advance(1e12);
    }
    expect([join.waiting, join.model.taught.length]).toEqual([11, 89]);
    expect(join.label(20, 1, { time: 99 }).status).toBe("unknown");
  });
});

describe("the limit of waiting rows", () => {
  test("is above 10,000 payments a day for 30 days", () => {
    const join = new LabelJoin({ model: new Pupil(), defaultLabel: 0, maxAge: 30 });
    for (let n = 0; n < 300_000; n++) join.predict(n, [], { time: n / 10_000 });
    expect([join.waiting, join.counts.dropped]).toEqual([300_000, 0]);
    expect(join.label(299_999, 1, { time: 30 }).status).toBe("learned");
  });

  test("tells a row that is not kept, at once and at its label", () => {
    const join = new LabelJoin({ model: new Pupil(), defaultLabel: 0, maxAge: 30, maxWaiting: 2 });
    expect([1, 2, 3, 3, 1].map((n) => join.predict(n, { n }, { time: 0 }).kept)).toEqual([
      true,
      true,
      false,
      false,
      true,
    ]);
    expect(join.label(3, 1, { time: 1 }).status).toBe("dropped");
  });

  test("names the row that made room for a new one", () => {
    const join = new LabelJoin({ model: new Pupil(), maxWaiting: 2 });
    expect(["a", "b", "c"].map((id) => join.predict(id, {}).displaced)).toEqual([undefined, undefined, "a"]);
    expect(load(save(join), { classes: [Pupil] }).label("a", 1).status).toBe("dropped");
  });
});
