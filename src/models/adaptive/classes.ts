import { checkNumber, type Range, refuse, SIZE } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { asBoolean, checkLabel, type Label, sameLabel } from "../../core/labels.js";

const LIMIT: Range = {
  holds: (size) => SIZE.holds(size) && size >= 2 && size <= 10_000,
  words: "a whole number from 2 to 10000",
};

/** A first label that is one half of a usual pair, with its partner, the negative one first. */
function usualPair(label: Label): Label[] | undefined {
  const pairs: Label[][] = [
    [false, true],
    [0, 1],
    [-1, 1],
    ["no", "yes"],
    ["No", "Yes"],
    ["false", "true"],
    ["0", "1"],
  ];
  return asBoolean(label) === undefined ? undefined : pairs.find((pair) => pair.includes(label));
}

/** The labels that a classifier knows, in the order of their scores. */
export class Classes {
  labels: Label[] = [];
  /** The index of a label that is only presumed, as 0 is after a first 1, or -1. Any new label takes its place. */
  presumed = -1;

  constructor(
    declared: readonly Label[],
    readonly limit: number,
  ) {
    checkNumber("maxClasses", limit, LIMIT);
    if (!Array.isArray(declared)) refuse("classes", declared, "a list of labels");
    for (const label of declared) {
      checkLabel(label);
      if (this.find(label) < 0) this.labels.push(this.checkRoom(label));
    }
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

  /** The index of a label that is being learned, which becomes a class if it is not one. */
  admit(label: Label): number {
    const { labels, presumed } = this;
    const known = this.find(label);
    if (known >= 0 && known !== presumed) return known;
    if (presumed >= 0) {
      labels[presumed] = label;
      this.presumed = -1;
      return presumed;
    }
    const pair = labels.length === 0 ? usualPair(label) : undefined;
    if (pair === undefined) return labels.push(this.checkRoom(label)) - 1;
    this.labels = pair;
    this.presumed = 1 - pair.indexOf(label);
    return 1 - this.presumed;
  }

  private checkRoom(label: Label): Label {
    if (this.labels.length < this.limit) return label;
    throw new InputError(
      `The label ${quote(label)} is past the limit of ${this.limit} classes. If the target is a quantity, ` +
        "learn it as a regression. Otherwise raise maxClasses.",
    );
  }
}
