/** The checks that every model shares, for the one whose rows come with times. */
import { Forecaster, load, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";
import { BAD_VALUES, raggedRow, SPELLINGS } from "./rows.js";

describe.each([
  { name: "of hours", timeAt: (step) => new Date(Date.UTC(2024, 0, 1, step)), timeZone: "Asia/Kolkata" },
  { name: "of plain numbers", timeAt: (step) => step / 4, timeZone: undefined },
])("a Forecaster $name", ({ timeAt, timeZone }) => {
  const make = () => new Forecaster({ horizon: 3, knownAhead: ["a", "shop"], timeZone });
  const random = new Random(1);
  // Every twelfth step is a gap, and every seventeenth value is missing.
  const rows = Array.from({ length: 60 }, (_, i) => {
    const [step, x] = [i + Math.floor((i + 9) / 11), raggedRow(random, i, true)];
    return [timeAt(step), i % 17 === 3 ? null : 5 * (step % 6) + x.a + random.normal(), x];
  });

  /** The forecasts after each row, and the state at the end. */
  function course(stream, between = (model, _row) => model) {
    let model = make();
    const answers = stream.map((row) => {
      model = between(model, row);
      model.learnOne(...row);
      return model.forecast({ future: [{ a: 1, shop: "north" }] });
    });
    return { answers, saved: save(model) };
  }
  const plain = course(rows);

  test("gives finite, ordered bounds while columns appear and vanish", () => {
    const steps = plain.answers.flat();
    expect(steps).toHaveLength(180);
    expect(
      steps.every((s) => Number.isFinite(s.upper - s.lower) && s.lower <= s.prediction && s.prediction <= s.upper),
    ).toBe(true);
  });

  test("leaves its rows untouched, and keeps no reference to them", () => {
    const [model, reused] = [make(), new Map()];
    for (const [time, value, x] of rows) {
      for (const [name, cell] of Object.entries(x)) reused.set(name, cell);
      model.learnOne(time, value, reused);
      expect([...reused]).toEqual(Object.entries(x));
      reused.clear();
    }
    expect(save(model)).toBe(plain.saved);
  });

  test.each(Object.entries(SPELLINGS))("gives the same bits for %s", (_, spell) => {
    expect(course(rows.map(([time, value, x]) => [time, value, spell(x, random)]))).toEqual(plain);
  });

  test("is not changed by forecasting, or by another that learns in turn", () => {
    const other = make();
    const pester = (model, [time, , x]) => {
      model.forecast({ level: 0.5, future: [{ a: 900, shop: "west" }] });
      other.learnOne(time, 7, x);
      return model;
    };
    expect(course(rows, pester)).toEqual(plain);
  });

  test("is not changed by a row that it refuses", () => {
    let turn = 0;
    const refused = course(rows, (model, [time, , x]) => {
      const bad = { ...x, fresh: 2, z: BAD_VALUES[turn % BAD_VALUES.length] };
      expectRefusal(() => model.learnOne(time, -1, bad), '"z"');
      expectRefusal(() => model.learnOne(time, "1", x), /value/);
      if (turn++ > 0) expectRefusal(() => model.learnOne(rows[0][0], -1, x), /repeated|earlier/);
      return model;
    });
    expect(refused).toEqual(plain);
  });

  test("continues bit for bit when it is saved and loaded before every row", () => {
    expect(course(rows, (model) => load(save(model)))).toEqual(plain);
  });
});
