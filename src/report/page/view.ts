import { plural } from "../../core/words.js";
import type { KeyResult, KeyResults, Results } from "../../race/results.js";
import { lossName } from "../wording.js";
import { Chart } from "./chart.js";
import { Choices } from "./choices.js";
import { CloserLook } from "./closer-look.js";
import { DependenceBand } from "./dependence.js";
import { band, Card, code, element, fill, scroller } from "./dom.js";
import { lossDrawing } from "./drawings.js";
import { Ranking } from "./ranking.js";
import { keyTable } from "./tables.js";

function keysBand({ by, count, fewestRows, best, worst }: KeyResults, loss: string): HTMLElement {
  const card = (title: string, keys: readonly KeyResult[]): HTMLElement => {
    const box = scroller(title);
    fill(box, keyTable(keys, loss));
    return new Card(title, box).root;
  };
  const ranked = fewestRows > 1 && ` Those with under ${plural(fewestRows, "row")} are not ranked.`;
  const hint = element("p", { class: "hint" }, "One model for each ", code(by), `: ${plural(count, "key")}.`, ranked);
  const cards = worst.length > 0 ? [card("Best keys", best), card("Worst keys", worst)] : [card("Best to worst", best)];
  return band("Keys", hint, ...cards);
}

/** The tables and charts of a run, for the report and the playground. It may be shown new results many times. */
export class ResultsView {
  private results!: Results;
  private readonly ranking = new Ranking();
  private readonly keys = element("div");
  private readonly shown = new Choices("Curves to show", "checkbox", () => this.showCurves());
  private readonly charts = { cumulative: new Chart(), rolling: new Chart() };
  private readonly cumulative = new Card("Cumulative", this.charts.cumulative.root);
  private readonly rolling = new Card("Rolling", this.charts.rolling.root);
  private readonly closerLook = new CloserLook();
  private readonly dependence = new DependenceBand();
  private readonly notes = element("ul", { class: "card notes" });

  constructor(root: HTMLElement) {
    fill(
      root,
      this.ranking.root,
      this.keys,
      band("Loss over time", this.shown.root, this.cumulative.root, this.rolling.root),
      this.closerLook.root,
      this.dependence.root,
      band("What was read", undefined, this.notes),
    );
  }

  show(results: Results): void {
    this.results = results;
    this.ranking.show(results);
    fill(this.keys, results.keys && keysBand(results.keys, lossName(results)));
    this.showCurves();
    this.closerLook.show(results);
    this.dependence.show(results);
    fill(this.notes, ...results.notes.map((note) => element("li", {}, note)));
  }

  private showCurves(): void {
    const { results, charts } = this;
    const learners = this.shown.among(results.learners);
    fill(this.cumulative.hint, `The ${lossName(results)} of all rows so far. Lower is better.`);
    fill(this.rolling.hint, `The ${lossName(results)} of the last ${plural(results.window, "row")}. Drift shows here.`);
    charts.cumulative.draw(lossDrawing(results, learners, "cumulative"));
    charts.rolling.draw(lossDrawing(results, learners, "rolling"));
  }
}
