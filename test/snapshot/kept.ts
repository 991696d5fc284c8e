import { expect } from "vitest";
import { expectClose } from "../support/compare.js";

/** Today's 90% interval is unbounded until so many errors are known, where the releases guessed one sooner. */
export const FEWEST_ERRORS = 18;

/** Each feature's name, in the order of the classes and keys. */
function featuresOf(weights) {
  return weights.map(
    (part) => part && (typeof part[0] === "number" ? [part] : part).map((own) => Object.keys(own.at(-1)).sort()),
  );
}

/** Holds a live adaptive model's `answers` to a release's. Odd rows are read by today's rules, and need only an answer. */
export function expectSameModel(subject, said, released) {
  expect(featuresOf(said.weights)).toEqual(featuresOf(released.weights));
  for (const topic of Object.keys(released).filter((topic) => /^(predictions|probabilities)/.test(topic))) {
    const refusals = (answers) =>
      answers.map((answer) => answer === "refused" || JSON.stringify(answer).includes("NaN"));
    expect(refusals(said[topic]), topic).toEqual(refusals(released[topic]));
  }
  if (subject.target === "amount") {
    expectClose(said.weights, released.weights, 1e-6, "weights");
    // Format 1 imputed no category, a young frozen model has fixed scales now, and trees have lost a signal.
    const isExact = released.weights[0] !== null && subject.rows >= 12;
    const topic = "predictions of usual rows";
    expectClose(said[topic], released[topic], isExact ? 1e-9 : 0.02, topic);
    return;
  }
  // The blend shrinks towards the classes' shares, and no longer towards even odds. That shows where rows are few.
  const bound = released.weights.length > 1 ? 0.15 : 0.06;
  for (const [i, probabilities] of released["probabilities of usual rows"].entries()) {
    const now = said["probabilities of usual rows"][i];
    expect(Object.keys(now).sort()).toEqual(Object.keys(probabilities).sort());
    for (const label of Object.keys(now)) expect(Math.abs(now[label] - probabilities[label])).toBeLessThan(bound);
  }
}
