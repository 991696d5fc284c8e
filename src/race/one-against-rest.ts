import { InputError, quote } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { Classifier, type Influence } from "../core/model.js";
import { Row } from "../core/row.js";

/** Each class costs a whole model's time and memory. */
const MAX_CLASSES = 32;

/** Lets binary models race on more classes: one for each class, with their probabilities scaled to add up to 1. */
export class OneAgainstRest extends Classifier {
  private readonly members: Map<Label, Classifier>;
  private readonly scratch = new Row();

  constructor(
    known: readonly Label[],
    private readonly createMember: () => Classifier,
  ) {
    super();
    this.members = new Map(known.slice(0, MAX_CLASSES).map((label) => [label, createMember()]));
  }

  /** A member may throw after others have learned. The race then drops this model, so nothing is undone. */
  learnRow(row: Row, y: Label, weight: number): void {
    if (!this.members.has(y)) {
      if (this.members.size === MAX_CLASSES) {
        throw new InputError(`The class ${quote(y)} is past the ${MAX_CLASSES} that a linear learner takes in a race.`);
      }
      this.members.set(y, this.createMember());
    }
    for (const [label, member] of this.members) member.learnRow(this.copyOf(row), label === y, weight);
  }

  predictProbaRow(row: Row): Map<Label, number> {
    const probabilities = new Map<Label, number>();
    let total = 0;
    for (const [label, member] of this.members) {
      const probability = member.predictProbaRow(this.copyOf(row)).get(true) ?? 0;
      probabilities.set(label, probability);
      total += probability;
    }
    for (const [label, probability] of probabilities) {
      probabilities.set(label, total > 0 ? probability / total : 1 / probabilities.size);
    }
    return probabilities;
  }

  override strongest(count = 10): Influence[] {
    return [...this.members]
      .flatMap(([label, member]) => member.strongest(count).map((influence) => ({ ...influence, label })))
      .sort((a, b) => b.strength - a.strength)
      .slice(0, count);
  }

  private copyOf(row: Row): Row {
    this.scratch.copy(row);
    return this.scratch;
  }
}
