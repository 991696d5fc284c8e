import { plural } from "../../core/words.js";
import type { LearnerResult, Results } from "../../race/results.js";
import { figure, percent } from "../wording.js";
import { Chart } from "./chart.js";
import { Choices } from "./choices.js";
import { band, Card, code, fill, scroller } from "./dom.js";
import { calibrationDrawing, precisionRecallDrawing, scatterDrawing } from "./drawings.js";
import { FeaturesCard } from "./features.js";
import { SpreadCards } from "./spread.js";
import { confusionTable } from "./tables.js";

/** One learner's errors and features. */
export class CloserLook {
  readonly root: HTMLElement;
  private results!: Results;
  private readonly picked = new Choices("Learner to look at", "radio", () => this.show(this.results));
  private readonly charts = { calibration: new Chart(), precisionRecall: new Chart(), sample: new Chart() };
  private readonly confusion = scroller("Confusion matrix");
  private readonly features = new FeaturesCard();
  private readonly spread = new SpreadCards();
  /** Each is named after the part of a learner's result that it shows. */
  private readonly cards = {
    calibration: new Card("Calibration", this.charts.calibration.root),
    precisionRecall: new Card("Precision against recall", this.charts.precisionRecall.root),
    confusion: new Card("Confusion matrix", this.confusion),
    sample: new Card("Actual against predicted", this.charts.sample.root),
    ...this.spread.cards,
  };

  constructor() {
    const cards = Object.values(this.cards).map(({ root }) => root);
    this.root = band("A closer look", this.picked.root, ...cards, this.features.root);
  }

  show(results: Results): void {
    this.results = results;
    const { cards, charts } = this;
    const [learner] = this.picked.among(results.learners);
    const { name, calibration, precisionRecall, confusion, sample } = learner;
    for (const [part, card] of Object.entries(cards))
      card.root.hidden = learner[part as keyof LearnerResult] === undefined;
    this.root.classList.toggle("four", precisionRecall !== undefined || learner.band !== undefined);
    const positive = results.positive ?? "";
    if (calibration) {
      const subject =
        results.task === "binary"
          ? ["How often the class was ", code(positive)]
          : ["How often the likeliest class was right"];
      fill(cards.calibration.hint, ...subject, ", by its predicted probability. The diagonal is ideal.");
      charts.calibration.draw(calibrationDrawing(results, name, calibration));
    }
    if (precisionRecall) {
      const { best, prevalence } = precisionRecall;
      fill(
        cards.precisionRecall.hint,
        code(positive),
        ` is ${percent(prevalence)} of the rows (the dashed line). F1 is best at the threshold ${figure(best.threshold)}, `,
        `which finds ${percent(best.recall)} of them and is right ${percent(best.precision)} of the time.`,
      );
      charts.precisionRecall.draw(precisionRecallDrawing(name, precisionRecall));
    }
    if (confusion) {
      cards.confusion.root.classList.toggle(
        "wide",
        confusion.counts.length > 4 || confusion.classes.join("").length > 36,
      );
      fill(cards.confusion.hint, "Rows by actual and predicted class, shaded by their share of the actual one.");
      fill(this.confusion, confusionTable(confusion));
    }
    if (sample) {
      fill(cards.sample.hint, `A sample of ${plural(sample.length, "row")}. The diagonal is ideal.`);
      charts.sample.draw(scatterDrawing(name, sample));
    }
    this.spread.show(learner);
    this.features.show(results, learner);
  }
}
