/** The parts of the page that are text. */
import type { ConfusionMatrix, LearnerResult, Results } from "../../race/results.js";
import { baselineOf, failures, figure, metricCells, standing, whole } from "../wording.js";
import { type Child, element, table } from "./dom.js";
import { colourOf, tag } from "./palette.js";

export function rankingTable(results: Results): HTMLElement {
  const { learners } = results;
  const raced = baselineOf(results) !== undefined;
  const longest = Math.max(...learners.filter(({ status }) => status === "ok").map(({ loss }) => loss));
  const line = (learner: LearnerResult, place: number): Child[] => {
    const sound = learner.status === "ok";
    const rank = raced && element("span", { class: "rank" }, sound ? String(place + 1) : "–");
    const tone = !sound ? "failed" : learner.loss < (baselineOf(results)?.loss ?? 0) ? "better" : "worse";
    const [loss, ...rest] = metricCells(results, learner);
    const badge = raced ? [element("span", { class: `badge ${tone}` }, standing(results, learner))] : [];
    const style = `width: ${(100 * learner.loss) / (longest || 1)}%; background: var(${colourOf(learner.name)})`;
    const bar = raced && element("span", { class: "track" }, sound && element("span", { class: "bar", style }));
    const score = element("span", { class: "score" }, bar, element("strong", {}, loss));
    return [element("span", {}, rank, tag(learner.name)), score, ...badge, ...rest];
  };
  const [loss, ...rest] = learners[0].metrics.map(({ name }) => name);
  return table(["Learner", loss, ...(raced ? ["vs baseline"] : []), ...rest], learners.map(line));
}

export function problemItems(results: Results): HTMLElement[] {
  return failures(results).map(([heading, reason]) => element("li", {}, element("strong", {}, heading), ` ${reason}`));
}

/** A whole percentage that never rounds a few rows to none, or most to all. */
function shareOf(count: number, rows: number): string {
  const percent = Math.round((100 * count) / rows);
  return percent === 0 && count > 0 ? "<1%" : percent === 100 && count < rows ? ">99%" : `${percent}%`;
}

export function confusionTable({ classes, counts }: ConfusionMatrix): HTMLElement {
  const heading = (i: number, scope: string): HTMLElement =>
    i < classes.length
      ? element("th", { scope, title: classes[i] }, element("span", {}, classes[i]))
      : element("th", { scope }, element("em", {}, "others"));
  const line = (cells: readonly number[], actual: number): HTMLElement => {
    const rows = cells.reduce((sum, count) => sum + count, 0) || 1;
    const cell = (count: number, predicted: number): HTMLElement => {
      const kind = count === 0 ? "none" : predicted === actual && actual < classes.length ? "hit" : "miss";
      const share = counts.length <= 3 && element("small", {}, shareOf(count, rows));
      return element("td", { class: kind, style: `--share: ${count / rows}` }, whole(count), share);
    };
    return element("tr", {}, heading(actual, "row"), ...cells.map(cell));
  };
  const corner = element("td", { class: "corner" }, "predicted →", element("br"), "actual ↓");
  return element(
    "table",
    { class: counts.length <= 3 ? "confusion" : "confusion many", style: `--classes: ${Math.max(2, counts.length)}` },
    element("thead", {}, element("tr", {}, corner, ...counts.map((_, i) => heading(i, "col")))),
    element("tbody", {}, ...counts.map(line)),
  );
}

export function featureItems({ strongest }: LearnerResult): HTMLElement[] {
  return strongest.map(({ feature, weight, strength }) => {
    const length = (100 * strength) / (strongest[0].strength || 1);
    return element(
      "li",
      {},
      element("span", { class: "name" }, feature),
      element("span", { class: "weight" }, `${weight < 0 ? "−" : "+"}${figure(Math.abs(weight))}`),
      element("span", { class: weight < 0 ? "bar lowers" : "bar raises", style: `width: ${length}%` }),
    );
  });
}
