import { plural } from "../../core/words.js";
import type { LearnerResult, Results } from "../../race/results.js";
import { lossName, verdict } from "../wording.js";
import { Chart } from "./chart.js";
import { Card, element, fill, scroller } from "./dom.js";
import { calibrationDrawing, lossDrawing, scatterDrawing } from "./drawings.js";
import { placeOf, tag } from "./palette.js";
import { confusionTable, featureItems, problemItems, rankingTable } from "./tables.js";

/** A row of learners to tick or to pick from. It keeps its inputs between updates, and so the keyboard's focus. */
class Choices {
  readonly root: HTMLElement;
  private readonly inputs = new Map<string, HTMLInputElement>();

  constructor(
    label: string,
    private readonly type: "checkbox" | "radio",
    onChange: () => void,
  ) {
    this.root = element("div", { class: "choices", role: type === "radio" ? "radiogroup" : "group" });
    this.root.ariaLabel = label;
    this.root.addEventListener("change", onChange);
  }

  /** Offers the learners, and gives those that are chosen, in the order of the legend. */
  among(learners: readonly LearnerResult[]): LearnerResult[] {
    const ordered = [...learners].sort((a, b) => placeOf(a.name) - placeOf(b.name));
    this.root.hidden = ordered.length === 1;
    for (const { name } of ordered) {
      if (this.inputs.has(name)) continue;
      const input = element("input", { type: this.type, name: `learner-${this.type}` });
      input.checked = this.type === "checkbox" || this.inputs.size === 0;
      this.inputs.set(name, input);
      this.root.append(element("label", {}, input, tag(name)));
    }
    return ordered.filter(({ name }) => this.inputs.get(name)?.checked);
  }
}

function band(title: string, choices: Choices | undefined, ...cards: HTMLElement[]): HTMLElement {
  const head = element("div", { class: "band-head" }, element("h2", {}, title), choices?.root);
  return element("section", { class: "band" }, head, element("div", { class: "cards" }, ...cards));
}

/** The tables and charts of a run, for the report and the playground. It may be shown new results many times. */
export class ResultsView {
  private results!: Results;
  private readonly verdict = element("h2", { class: "verdict" });
  private readonly method = element("p", { class: "hint" });
  private readonly ranking = scroller("Ranking");
  private readonly problems = element("ul", { class: "problems" });
  private readonly caveats = element("p", { class: "hint caveats" });
  private readonly shown = new Choices("Curves to show", "checkbox", () => this.showCurves());
  private readonly picked = new Choices("Learner to look at", "radio", () => this.showLearner());
  private readonly charts = {
    cumulative: new Chart(),
    rolling: new Chart(),
    calibration: new Chart(),
    scatter: new Chart(),
  };
  private readonly confusion = scroller("Confusion matrix");
  private readonly features = element("ol", { class: "features" });
  private readonly notes = element("ul", { class: "card notes" });
  private readonly cards = {
    cumulative: new Card("Cumulative", this.charts.cumulative.root),
    rolling: new Card("Rolling", this.charts.rolling.root),
    calibration: new Card("Calibration", this.charts.calibration.root),
    confusion: new Card("Confusion matrix", this.confusion),
    scatter: new Card("Predicted against actual", this.charts.scatter.root),
    features: new Card("Strongest features", this.features),
  };

  constructor(root: HTMLElement) {
    const { cumulative, rolling, calibration, confusion, scatter, features } = this.cards;
    fill(
      root,
      element(
        "section",
        { class: "card ranking" },
        this.verdict,
        this.method,
        this.ranking,
        this.problems,
        this.caveats,
      ),
      band("Loss over time", this.shown, cumulative.root, rolling.root),
      band("A closer look", this.picked, calibration.root, confusion.root, scatter.root, features.root),
      band("What was read", undefined, this.notes),
    );
  }

  show(results: Results): void {
    this.results = results;
    fill(this.verdict, verdict(results));
    fill(
      this.method,
      "Predicting ",
      element("code", {}, results.target),
      ` (${results.task}) over ${plural(results.rows, "row")}. Each row was scored before it was learned.`,
    );
    fill(this.ranking, rankingTable(results));
    fill(this.problems, ...problemItems(results));
    fill(this.caveats, results.caveats.join(" ") || undefined);
    fill(this.notes, ...results.notes.map((note) => element("li", {}, note)));
    this.showCurves();
    this.showLearner();
  }

  private showCurves(): void {
    const { results, cards, charts } = this;
    const learners = this.shown.among(results.learners);
    fill(cards.cumulative.hint, `The ${lossName(results)} of all rows so far. Lower is better.`);
    fill(
      cards.rolling.hint,
      `The ${lossName(results)} of the last ${plural(results.window, "row")}. Drift shows here.`,
    );
    charts.cumulative.draw(lossDrawing(results, learners, "cumulative"));
    charts.rolling.draw(lossDrawing(results, learners, "rolling"));
  }

  private showLearner(): void {
    const { results, cards, charts } = this;
    const [learner] = this.picked.among(results.learners);
    const { name, calibration, confusion, sample } = learner;
    cards.calibration.root.hidden = calibration === undefined;
    cards.confusion.root.hidden = confusion === undefined;
    cards.scatter.root.hidden = sample === undefined;
    const positive = results.positive !== undefined && element("code", {}, results.positive);
    if (calibration) {
      const subject = positive ? ["How often the class was ", positive] : ["How often the likeliest class was right"];
      fill(cards.calibration.hint, ...subject, ", by its predicted probability. The diagonal is ideal.");
      charts.calibration.draw(calibrationDrawing(results, name, calibration));
    }
    if (confusion) {
      cards.confusion.root.classList.toggle("wide", confusion.counts.length > 4);
      fill(cards.confusion.hint, "Rows by actual and predicted class, shaded by their share of the actual one.");
      fill(this.confusion, confusionTable(confusion));
    }
    if (sample) {
      fill(cards.scatter.hint, `A sample of ${plural(sample.length, "row")}. The diagonal is ideal.`);
      charts.scatter.draw(scatterDrawing(name, sample));
    }
    const unit = learner.standardized ? "standard deviation" : "unit";
    const hint = `Bars show the usual effect on the score${results.task === "multiclass" ? " of the class after the arrow" : ""}; numbers, the weight per ${unit}.`;
    fill(cards.features.hint, learner.strongest.length > 0 ? hint : "This learner uses no features.");
    fill(this.features, ...featureItems(learner));
  }
}
