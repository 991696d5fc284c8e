import * as on from "online-newton";
import { expect, test } from "vitest";
import { plain, WAITING_ROWS } from "./release/models.js";
import { examples } from "./release/rows.js";

/** The tests of a released join whose rows wait for their labels. */
export function testWaiting(subject, { saved, pending, labelled, counts, laterError }, expectLearning) {
  const labels = examples(WAITING_ROWS, 3).map((row) => row[subject.target]);

  test("are labelled in their join, with the predictions that they were given", () => {
    const joined = on.load(saved, { as: on.LabelJoin });
    const results = labels.map((label, id) => {
      const { status, pending } = joined.label(id, label, { time: 20 });
      return plain([status, pending?.x, pending?.prediction, pending?.probabilities]);
    });
    expect(results).toEqual(labelled);
    expect(joined.counts).toMatchObject(counts);
    expectLearning(subject, joined.model, laterError);
  });

  test("teach the same from a file of their own", () => {
    const [joined, { model }] = [on.load(saved), on.load(saved)];
    const before = on.save(model);
    joined.label(2, labels[2], { time: 20 });
    model.learnPending(on.load(pending), labels[2]);
    expect(on.save(model)).toBe(on.save(joined.model));
    expect(on.save(model)).not.toBe(before);
  });
}
