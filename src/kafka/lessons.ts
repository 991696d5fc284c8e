/** What a model learns from one event, in a form that the state topic can hold and a new owner can teach again. */
import { InputError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { Pending } from "../core/pending.js";
import type { Restorable } from "../core/state.js";
import { JoinEntry } from "../models/keyed/entry.js";
import { MODEL_DRIVER } from "../processor/model-driver.js";
import type { Lesson } from "../processor/processor.js";
import { load } from "../snapshot/load.js";
import { save } from "../snapshot/save.js";

/**
 * A lesson as one JSON value. An event with features and a label is kept as it came, in `value`, as writing its numbers
 * anew would lose -0 and 1e999.
 */
export function lessonText({ held, outcome }: Lesson<Pending>, value: Buffer | null): string {
  if (held === undefined) return `{"event":${value}}`;
  return JSON.stringify({ row: save(new JoinEntry("", 0, 0, held, outcome)) });
}

/** Teaches a JSON array of lessons, by the driver that first read their dates and labels. */
export function teachAgain(model: Model, json: string, classes: readonly Restorable[]): void {
  for (const { event, row } of JSON.parse(json)) {
    if (event) {
      MODEL_DRIVER.learn(model, event.features, { y: event.label, weight: event.weight ?? 1 });
      continue;
    }
    const { holds, outcome } = load<JoinEntry>(row, { classes, as: JoinEntry });
    if (!(holds instanceof Pending && outcome)) {
      throw new InputError("One of its lessons is not a row with a label.", { code: "not-a-state-topic" });
    }
    MODEL_DRIVER.learnHeld(model, holds, outcome);
  }
}
