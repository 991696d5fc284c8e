import { copyOf } from "../core/copy.js";
import { InputError, quote } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { Classifier, type Influence } from "../core/model.js";
import { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";

/** Each class costs a whole model's time and memory. */
const MAX_CLASSES = 32;

/**
 * Lets binary models race on more classes: one for each class, with their probabilities scaled to add up to 1.
 * Its snapshot serves `freeze`, and `load` does not know it.
 */
export class OneAgainstRest extends Classifier {
  static readonly kind = "OneAgainstRest";
  private readonly members: Map<Label, Classifier>;
  private readonly scratch = new Row();

  constructor(
    known: readonly Label[],
    private readonly blank: Classifier,
  ) {
    super();
    this.members = new Map(known.slice(0, MAX_CLASSES).map((label) => [label, copyOf(blank)]));
  }

  /** A member may throw after others have learned. The race then drops this model, so nothing is undone. */
  learnRow(row: Row, y: Label, weight: number): void {
    if (!this.members.has(y)) {
      if (this.members.size === MAX_CLASSES) {
        throw new InputError(
          `The class ${quote(y)} is past the ${MAX_CLASSES} that a linear learner takes in a race.`,
          { code: "too-many-classes" },
        );
      }
      this.members.set(y, copyOf(this.blank));
    }
    for (const [label, member] of this.members) member.learnRow(this.fresh(row), label === y, weight);
  }

  predictProbaRow(row: Row): Map<Label, number> {
    const probabilities = new Map<Label, number>();
    let total = 0;
    for (const [label, member] of this.members) {
      const probability = member.predictProbaRow(this.fresh(row)).get(true) ?? 0;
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

  override snapshot(): Snapshot {
    const { blank, members } = this;
    return {
      kind: OneAgainstRest.kind,
      state: { blank, classes: [...members.keys()], members: [...members.values()] },
    };
  }

  static restore(state: State): OneAgainstRest {
    const model = new OneAgainstRest([], state.child("blank", Classifier));
    const classes = state.list("classes") as Label[];
    for (const [i, member] of state.children("members", Classifier).entries()) model.members.set(classes[i], member);
    return model;
  }

  private fresh(row: Row): Row {
    this.scratch.copy(row);
    return this.scratch;
  }
}
