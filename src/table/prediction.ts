import type { Label } from "../core/labels.js";
import type { Scores } from "../core/scores.js";

/** A prediction in the table's own words. */
export interface Forecast {
  readonly prediction: string | number | undefined;
  readonly probabilities?: ReadonlyMap<string, number>;
  readonly interval?: readonly [low: number, high: number];
}

/** A server that sends a forecast on would otherwise send the Map as {}. */
const AS_JSON: PropertyDescriptor = {
  value(this: Required<Forecast>): object {
    return { prediction: this.prediction, probabilities: Object.fromEntries(this.probabilities) };
  },
};

export function valueForecast({ value, low, high }: Scores): Forecast {
  return { prediction: value, interval: Number.isNaN(low) ? undefined : [low, high] };
}

export function classForecast(scores: Scores, spell: (label: Label) => string): Forecast {
  const prediction = scores.label === undefined ? undefined : spell(scores.label);
  const probabilities = new Map<string, number>();
  for (let i = 0; i < scores.classes.length; i++) {
    // A model of the user's own may have both 7 and "7" as classes.
    const name = spell(scores.classes[i]);
    probabilities.set(name, (probabilities.get(name) ?? 0) + scores.probabilities[i]);
  }
  return Object.defineProperty({ prediction, probabilities }, "toJSON", AS_JSON);
}
