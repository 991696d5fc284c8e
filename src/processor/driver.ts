import type { Label } from "../core/labels.js";
import type { Features, Row } from "../core/row.js";
import type { Saveable } from "../core/state.js";
import type { Outcome } from "../models/keyed/entry.js";
import type { Event, Verdict } from "./event.js";

/** An event that has features. */
export type RowEvent = Event & { readonly features: Features };

/** How a `Processor` works one kind of model. `Held` is what that model keeps of a row until its label comes. */
export interface Driver<Inner extends Saveable, Held extends Saveable> {
  /** The fields that an event may have. */
  readonly fields: readonly string[];
  /** Whether answering changes the model, as a bandit's random draw does. */
  readonly draws: boolean;
  /** Refuses an event whose row the model could not take, and changes nothing. */
  checkRow(model: Inner, event: RowEvent): void;
  checkLabels(model: Inner, labels: readonly Label[]): void;
  /** A valid label, as the model's verdicts spell it. */
  spell(model: Inner, y: Label): Label;
  predict(model: Inner, event: RowEvent): Verdict;
  /** Predicts a row whose label will come later. */
  hold(model: Inner, event: RowEvent): Held;
  /** What was said of a row that is held. */
  verdictOf(held: Held): Verdict;
  /** Both throw before changing anything, or not at all. A driver without the first refuses a row that has a label. */
  learn?(model: Inner, features: Features, outcome: Outcome): void;
  learnHeld(model: Inner, held: Held, outcome: Outcome): void;
  /** Shows valid features to `use`, as the model reads them. */
  read(model: Inner, features: Features, use: (row: Row) => void): void;
  /** The same for a row that is held, from a driver whose models do not note their own columns. */
  readHeld?(held: Held, use: (row: Row) => void): void;
}
