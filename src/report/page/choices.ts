import type { LearnerResult } from "../../race/results.js";
import { element } from "./dom.js";
import { placeOf, tag } from "./palette.js";

/** A row of learners to tick or to pick from. It keeps its inputs between updates, and so the keyboard's focus. */
export class Choices {
  readonly root: HTMLElement;
  private readonly inputs = new Map<string, HTMLInputElement>();
  /** Until the user picks a learner, the pick is the leader. */
  private picked: EventTarget | null = null;

  constructor(
    label: string,
    private readonly type: "checkbox" | "radio",
    onChange: () => void,
  ) {
    this.root = element("div", { class: "choices", role: type === "radio" ? "radiogroup" : "group" });
    this.root.ariaLabel = label;
    this.root.addEventListener("click", ({ target }) => {
      if (!(target instanceof HTMLInputElement)) return;
      this.picked = target;
      onChange();
    });
  }

  /** Offers the learners, best first, and gives those that are chosen, in the order of the legend. */
  among(learners: readonly LearnerResult[]): LearnerResult[] {
    const ordered = [...learners].sort((a, b) => placeOf(a.name) - placeOf(b.name));
    this.root.hidden = ordered.length === 1;
    const offered = ordered.map(({ name }) => this.inputFor(name));
    for (const input of this.inputs.values()) (input.parentElement as HTMLElement).hidden = !offered.includes(input);
    if (this.type === "radio" && !offered.some((input) => input === this.picked)) {
      this.inputFor(learners[0].name).checked = true;
    }
    return ordered.filter((_, i) => offered[i].checked);
  }

  private inputFor(name: string): HTMLInputElement {
    let input = this.inputs.get(name);
    if (input === undefined) {
      input = element("input", { type: this.type, name: `learner-${this.type}` });
      input.checked = this.type === "checkbox";
      this.inputs.set(name, input);
      this.root.append(element("label", {}, input, tag(name)));
    }
    return input;
  }
}
