import { checkNumber, type Range, refuse, SIZE } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { asBoolean, checkLabel, type Label, sameLabel } from "../../core/labels.js";
import type { Influence } from "../../core/model.js";
import { phrase, setting } from "../../core/phrase.js";
import type { Scores } from "../../core/scores.js";
import type { Snapshot, State } from "../../core/state.js";
import type { Predictor } from "../../learner/predictor.js";

const LIMIT: Range = {
  holds: (size) => SIZE.holds(size) && size >= 2 && size <= 10_000,
  words: "a whole number from 2 to 10000",
};

/** The negative one first. Models share these lists, which so stay in the cache. */
const USUAL_PAIRS: readonly (readonly Label[])[] = [
  [false, true],
  [0, 1],
  [-1, 1],
  ["no", "yes"],
  ["No", "Yes"],
  ["false", "true"],
  ["0", "1"],
];

/** A first label that is one half of a usual pair, with its partner. */
function usualPair(label: Label): readonly Label[] | undefined {
  return asBoolean(label) === undefined ? undefined : USUAL_PAIRS.find((pair) => pair.includes(label));
}

/** The labels that a classifier knows, in the order of their scores. */
export class Classes {
  /** Replaced, never changed, as `Scores` asks. */
  labels: readonly Label[] = [];
  /** The index of a label that is only presumed, as 0 is after a first 1, or -1. Any new label takes its place. */
  presumed = -1;

  constructor(
    declared: readonly Label[],
    public limit: number,
  ) {
    checkNumber(setting("maxClasses"), limit, LIMIT);
    if (!Array.isArray(declared)) refuse("classes", declared, "a list of labels");
    for (const label of declared) {
      checkLabel(label);
      if (this.find(label) < 0) this.append(label);
    }
  }

  static just(labels: readonly Label[]): Classes {
    return new Classes(labels, Math.max(2, labels.length));
  }

  state(): Snapshot["state"] {
    return { classes: this.labels, maxClasses: this.limit, presumed: this.presumed };
  }

  static restore(state: State): Classes {
    const known = new Classes(state.list("classes") as Label[], state.number("maxClasses"));
    known.presumed = state.number("presumed");
    const isPair = known.labels.length === 2 && known.presumed in known.labels;
    state.expect("presumed", known.presumed === -1 || isPair, "-1, 0 or 1");
    return known;
  }

  copy(): Classes {
    return Object.assign(new Classes([], this.limit), { labels: this.labels, presumed: this.presumed });
  }

  /** One score tells two classes apart. With more, each has its own. */
  get scores(): number {
    return this.labels.length > 2 ? this.labels.length : 1;
  }

  find(label: Label): number {
    const exact = this.labels.indexOf(label);
    if (exact >= 0) return exact;
    for (let i = 0; i < this.labels.length; i++) if (sameLabel(this.labels[i], label)) return i;
    return -1;
  }

  /** Of two classes: true, 1 or yes, or else the second. */
  positive(): Label {
    const { labels } = this;
    if (labels.length === 2) return labels[asBoolean(labels[0]) === true && asBoolean(labels[1]) === false ? 0 : 1];
    const remedy = labels.length === 0 ? "It has learned nothing yet." : "Name one, as in weightsFor(label).";
    throw new InputError(`The model knows ${labels.length} classes, not two. ${remedy}`, {
      code: "not-binary",
    });
  }

  /** The score that holds a class's log-odds, and the sign that it holds them with. */
  scoreOf(label: Label): [score: number, sign: number] {
    const index = this.find(label);
    if (index < 0) throw new InputError(`The model knows no class ${quote(label)}.`, { code: "unknown-class" });
    return this.scores > 1 ? [index, 1] : [0, index === 0 ? -1 : 1];
  }

  /** Turns each score's probability, from `at` on, into an answer. */
  answer(probabilities: Float64Array, scores: Scores, at = 0): void {
    const { labels } = this;
    const out = scores.setClasses(labels);
    if (labels.length === 2) {
      out[0] = 1 - probabilities[at];
      out[1] = probabilities[at];
    } else {
      for (let i = 0; i < labels.length; i++) out[i] = labels.length === 1 ? 1 : probabilities[at + i];
    }
    scores.choose();
  }

  /** A predictor's strongest columns. With two classes their weights speak for the positive one. */
  strongest(predictor: Predictor, count: number): Influence[] {
    const { labels } = this;
    const strongest = predictor.strongest(count, labels.length > 2 ? labels : undefined);
    if (labels.length !== 2) return labels.length < 2 ? [] : strongest;
    const [, sign] = this.scoreOf(this.positive());
    return strongest.map((influence) => ({ ...influence, weight: sign * influence.weight }));
  }

  append(label: Label): number {
    const { labels, limit } = this;
    if (labels.length < limit) {
      this.labels = [...labels, label];
      return labels.length;
    }
    throw new InputError(
      phrase`The label ${quote(label)} is past the limit of ${limit} classes. If the target is a quantity, learn it as a regression. Otherwise raise ${setting("maxClasses")}.`,
      { code: "too-many-classes" },
    );
  }
}

/** The index of a label that is being learned, which becomes a class if it is not one. */
export function admit(classes: Classes, label: Label): number {
  const { labels, presumed } = classes;
  const known = classes.find(label);
  if (known >= 0 && known !== presumed) return known;
  if (presumed >= 0) {
    if (label !== labels[presumed]) classes.labels = labels.with(presumed, label);
    classes.presumed = -1;
    return presumed;
  }
  const pair = labels.length === 0 ? usualPair(label) : undefined;
  if (pair === undefined) return classes.append(label);
  classes.labels = pair;
  classes.presumed = 1 - pair.indexOf(label);
  return 1 - classes.presumed;
}
