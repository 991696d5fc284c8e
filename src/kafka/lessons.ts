/** What a model learns from one event, in a form that the state topic can hold and a new owner can teach again. */
import { InputError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { Pending } from "../core/pending.js";
import type { Features } from "../core/row.js";
import type { Restorable } from "../core/state.js";
import { JoinEntry, type Outcome } from "../models/keyed/ledger.js";
import { load } from "../snapshot/load.js";
import { save } from "../snapshot/save.js";

export interface Lesson {
  teach(model: Model): void;
  /** One JSON value. */
  text(): string;
}

/** An event with features and a label. It is kept as it came, as writing its numbers anew would lose -0 and 1e999. */
export function eventLesson(value: Buffer, features: Features, { y, weight }: Outcome): Lesson {
  return { teach: (model) => model.learnOne(features, y, weight), text: () => `{"event":${value}}` };
}

/** A row that waited, and its label. */
export function rowLesson(pending: Pending, outcome: Outcome): Lesson {
  return {
    teach: (model) => model.learnPending(pending, outcome.y, outcome.weight),
    text: () => JSON.stringify({ row: save(new JoinEntry("", 0, 0, pending, outcome)) }),
  };
}

/** Teaches a JSON array of lessons. */
export function teachAgain(model: Model, json: string, classes: readonly Restorable[]): void {
  for (const { event, row } of JSON.parse(json)) {
    if (event) {
      model.learnOne(event.features, event.label, event.weight ?? 1);
      continue;
    }
    const { holds, outcome } = load(row, { classes, as: JoinEntry });
    if (!(holds instanceof Pending && outcome)) {
      throw new InputError("One of its lessons is not a row with a label.", { code: "not-a-state-topic" });
    }
    rowLesson(holds, outcome).teach(model);
  }
}
