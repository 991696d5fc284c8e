import type { Distribution } from "./distribution.js";
import { type Label, sameLabel } from "./labels.js";

const NO_CLASSES: readonly Label[] = [];
export const FALSE_AND_TRUE: readonly Label[] = [false, true];

/** What a model says of one row. The caller keeps one and hands it in for row after row, so nothing is allocated. */
export class Scores {
  /** Set by the caller: the level of the interval that it wants from a regressor, or 0 for none. */
  level = 0;
  /** Set by the caller: false lets a classifier give just its `label`. */
  wantsProbabilities = true;

  /** A regressor's prediction. NaN from a classifier. */
  value: number = Number.NaN;
  /** The interval, or NaN. */
  low: number = Number.NaN;
  high: number = Number.NaN;
  /** Set by `Scoreboard.foresee`, where a metric scores distributions. */
  distribution: Distribution | undefined = undefined;

  /** A classifier's prediction. */
  label: Label | undefined = undefined;
  /** The classes that have a probability. A list never changes, so a reader may compare lists by identity. */
  classes: readonly Label[] = NO_CLASSES;
  /** In the order of `classes`, and perhaps longer. */
  probabilities: Float64Array = new Float64Array(2);

  get prediction(): Label | undefined {
    return Number.isNaN(this.value) ? this.label : this.value;
  }

  /** A regressor's answer. Set `low` and `high` afterwards. */
  setValue(value: number): void {
    this.value = value;
    this.low = Number.NaN;
    this.high = Number.NaN;
  }

  /** A classifier's answer without probabilities. */
  setLabel(label: Label | undefined): void {
    this.label = label;
    this.classes = NO_CLASSES;
  }

  /** The answer of a classifier of false and true. */
  setBinary(probability: number): void {
    this.classes = FALSE_AND_TRUE;
    this.probabilities[0] = 1 - probability;
    this.probabilities[1] = probability;
    this.label = probability > 1 - probability;
  }

  /** Begins a classifier's answer: fill the array that this returns, then call `choose`. */
  setClasses(classes: readonly Label[]): Float64Array {
    this.classes = classes;
    if (this.probabilities.length < classes.length) this.probabilities = new Float64Array(2 * classes.length);
    return this.probabilities;
  }

  /** Takes the first of the likeliest classes as the label. */
  choose(): void {
    const { classes, probabilities } = this;
    let highest = -1;
    this.label = undefined;
    for (let i = 0; i < classes.length; i++) {
      if (!(probabilities[i] > highest)) continue;
      highest = probabilities[i];
      this.label = classes[i];
    }
  }

  setMap(map: ReadonlyMap<Label, number>): void {
    let same = map.size === this.classes.length;
    let at = 0;
    for (const label of map.keys()) same &&= label === this.classes[at++];
    const probabilities = this.setClasses(same ? this.classes : [...map.keys()]);
    at = 0;
    for (const probability of map.values()) probabilities[at++] = probability;
    this.choose();
  }

  toMap(): Map<Label, number> {
    const map = new Map<Label, number>();
    for (let i = 0; i < this.classes.length; i++) map.set(this.classes[i], this.probabilities[i]);
    return map;
  }
}

export function copyScores(from: Scores, to: Scores): void {
  to.value = from.value;
  to.low = from.low;
  to.high = from.high;
  to.label = from.label;
  const probabilities = to.setClasses(from.classes);
  for (let i = 0; i < from.classes.length; i++) probabilities[i] = from.probabilities[i];
}

/** The probability given to a label, 0 if it has none. */
export function probabilityIn({ classes, probabilities }: Scores, label: Label): number {
  for (let i = 0; i < classes.length; i++) if (classes[i] === label) return probabilities[i];
  for (let i = 0; i < classes.length; i++) if (sameLabel(classes[i], label)) return probabilities[i];
  return 0;
}
