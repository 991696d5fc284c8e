import { type Dependence, ENDS, type Results } from "../../race/results.js";
import { Chart, type Drawing } from "./chart.js";
import { band, Card, code, element, fill } from "./dom.js";
import { datesAlong, dependenceDrawing, dependenceSpan, figuresAlong } from "./drawings.js";
import { barItem } from "./tables.js";

/** One field: a curve for numbers, and bars for categories or for two values. */
class FieldCard {
  private readonly chart = new Chart();
  private readonly bars = element("ol", { class: "features" });
  private readonly card = new Card("", this.chart.root, this.bars);
  readonly root: HTMLElement = this.card.root;

  show(learner: string, dependence: Dependence, y: Drawing["y"]): void {
    const { field, label, points } = dependence;
    const numeric = points.length > 2 && points.every(({ value }) => typeof value === "number");
    // A long name then breaks between its words.
    fill(this.card.title, ...field.split(/(?<=[_.:])/).flatMap((word) => [word, element("wbr")]));
    const ends = !numeric && points.length >= 2 * ENDS && "The highest and the lowest. ";
    fill(this.card.hint, ends, ...(label === undefined ? [] : ["For the class ", code(label)]));
    this.chart.root.hidden = !numeric;
    if (numeric) this.chart.draw(dependenceDrawing(learner, dependence, y));
    const zero = Math.min(0, y.low);
    const name = dependence.dates ? datesAlong(dependence) : String;
    const bars = (numeric ? [] : points).map(({ value, prediction }) =>
      barItem(name(value as number), figuresAlong(y)(prediction), (prediction - zero) / (y.high - zero), "varies"),
    );
    fill(this.bars, ...bars);
  }
}

/** How the boosted model's prediction moves with each of its strongest fields. */
export class DependenceBand {
  private readonly hint = element("p", { class: "hint" });
  readonly root: HTMLElement = band("What the trees learned", this.hint);
  private readonly cards: FieldCard[] = [];

  constructor() {
    this.root.classList.add("small");
  }

  show({ learners, task, target, positive }: Results): void {
    const {
      name = "",
      dependence = [],
      dependenceKey,
    } = learners.find((learner) => learner.dependence !== undefined) ?? {};
    this.root.hidden = dependence.length === 0;
    if (this.root.hidden) return;
    const subject =
      task === "regression" ? ["predicted ", code(target)] : ["probability of ", positive ? code(positive) : "a class"];
    const whose = dependenceKey === undefined ? [] : [" This is the model of the key ", code(dependenceKey), " alone."];
    fill(this.hint, `${name}'s mean `, ...subject, " as one field changes and the others stay.", ...whose);
    while (this.cards.length < dependence.length) {
      const card = new FieldCard();
      this.cards.push(card);
      this.root.lastElementChild?.append(card.root);
    }
    const y = { ...dependenceSpan(dependence), label: task === "regression" ? "prediction" : "probability" };
    for (const [i, card] of this.cards.entries()) {
      card.root.hidden = i >= dependence.length;
      if (!card.root.hidden) card.show(name, dependence[i], y);
    }
  }
}
