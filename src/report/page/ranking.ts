import { plural } from "../../core/words.js";
import type { LearnerResult, Results } from "../../race/results.js";
import {
  baselineOf,
  failures,
  marginName,
  metricCells,
  outlookCells,
  shownMetrics,
  standing,
  verdict,
} from "../wording.js";
import { type Child, code, element, fill, scroller, table } from "./dom.js";
import { colourOf, tag } from "./palette.js";

function rankingTable(results: Results): HTMLElement {
  const { learners } = results;
  const baseline = baselineOf(results);
  const raced = baseline !== undefined;
  const longest = Math.max(...learners.filter(({ status }) => status === "ok").map(({ loss }) => loss));
  const line = (learner: LearnerResult, place: number): Child[] => {
    const sound = learner.status === "ok";
    const rank = raced && element("span", { class: "rank" }, sound ? String(place + 1) : "–");
    const tone = !sound ? "failed" : learner.loss < (baseline?.loss ?? 0) ? "better" : "worse";
    const [loss, ...rest] = metricCells(results, learner);
    const badge = element("span", { class: `badge ${tone}` }, standing(results, learner));
    const style = `width: ${(100 * learner.loss) / (longest || 1)}%; background: var(${colourOf(learner.name)})`;
    const bar = raced && element("span", { class: "track" }, sound && element("span", { class: "bar", style }));
    const live = element("span", { class: "score" }, bar, element("strong", {}, loss));
    return [element("span", {}, rank, tag(learner.name)), live, badge, ...outlookCells(learner), ...rest];
  };
  const [loss, ...rest] = shownMetrics(results);
  const [live, frozen, latest] = ["Live", "Frozen", "Latest"].map((kind) =>
    element("span", {}, kind, element("small", {}, loss)),
  );
  return table(["Learner", live, marginName(results), frozen, latest, ...rest], learners.map(line));
}

/** The outcome, the ranked table, and what a reader of it must know. */
export class Ranking {
  readonly root: HTMLElement;
  private readonly verdict = element("h2", { class: "verdict" });
  private readonly method = element("p", { class: "hint" });
  private readonly settings = element("p", { class: "hint settings" });
  private readonly table = scroller("Ranking");
  private readonly terms = element("p", { class: "hint terms" });
  private readonly problems = element("ul", { class: "problems" });
  private readonly caveats = element("ul", { class: "caveats" });

  constructor() {
    const all = element("label", { class: "hint all-metrics" }, element("input", { type: "checkbox" }), "All metrics");
    const parts = [this.verdict, this.method, this.settings, this.table, all, this.terms, this.problems, this.caveats];
    this.root = element("section", { class: "card ranking" }, ...parts);
  }

  show(results: Results): void {
    const { target, task, rows, settings = [], recentRows = 0, caveats } = results;
    const term = (name: string): HTMLElement => element("strong", {}, name);
    fill(this.verdict, verdict(results));
    fill(this.method, "Predicting ", code(target), ` (${task}) over ${plural(rows, "row")}.`);
    fill(this.settings, settings.length > 0 && "Settings: ", ...settings.map(code));
    fill(this.table, rankingTable(results));
    fill(
      this.terms,
      term("Live"),
      ": each row is predicted before it is learned. ",
      term("Frozen"),
      ": what to expect of a saved model, which gets no more labels. ",
      term("Latest"),
      `: the last ${plural(recentRows, "row")}.`,
    );
    fill(
      this.problems,
      ...failures(results).map(([heading, reason]) => element("li", {}, term(heading), ` ${reason}`)),
    );
    fill(this.caveats, ...caveats.map((caveat) => element("li", {}, caveat)));
  }
}
