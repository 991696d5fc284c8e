/** What an adaptive or boosted model, or a bandit, has made of a field so far. */
import type { Model } from "../core/model.js";
import { calendarNames } from "../features/dates.js";
import type { Encoder } from "../features/encoder.js";
import { featureKey, NUMBER } from "../features/names.js";
import { LearnerEngine } from "../models/learned/live.js";

/** Other models, such as pipelines, have none to ask. */
export function encoderOf({ engine }: Model): Encoder | undefined {
  return engine instanceof LearnerEngine ? engine.predictor.encoder : undefined;
}

function knowsNumber({ dense, tail }: Encoder, field: string): boolean {
  return dense.numbers.get(field) >= 0 || tail.find(featureKey(NUMBER, field, "")) >= 0;
}

function knowsDates(encoder: Encoder, field: string): boolean {
  return knowsNumber(encoder, calendarNames(field).days);
}

export function knowsWords(encoder: Encoder, field: string): boolean {
  return encoder.declaredKind(field) !== undefined || encoder.worded?.has(field) === true;
}

export function knowsField(encoder: Encoder, field: string): boolean {
  return knowsNumber(encoder, field) || knowsWords(encoder, field) || knowsDates(encoder, field);
}

/** As with numerals, a field keeps the meaning that it first had. So a saved model reads its fields as it always did. */
export function takesDates(encoder: Encoder, field: string): boolean {
  return knowsDates(encoder, field) || !knowsField(encoder, field);
}
