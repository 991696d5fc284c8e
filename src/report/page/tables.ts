/** The parts of the page that are text. */
import type { ConfusionMatrix, KeyResult } from "../../race/results.js";
import { figure, whole } from "../wording.js";
import { element, table } from "./dom.js";

/** A whole percentage that never rounds a few rows to none, or most to all. */
function shareOf(count: number, rows: number): string {
  const percent = Math.round((100 * count) / rows);
  return percent === 0 && count > 0 ? "<1%" : percent === 100 && count < rows ? ">99%" : `${percent}%`;
}

export function confusionTable({ classes, counts }: ConfusionMatrix): HTMLElement {
  const heading = (i: number, scope: string): HTMLElement =>
    i < classes.length
      ? element("th", { scope, class: classes[i].length > 3 ? "long" : "" }, element("span", {}, classes[i]))
      : element("th", { scope, class: "long" }, element("em", {}, "others"));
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

export function keyTable(keys: readonly KeyResult[], lossName: string): HTMLElement {
  const lines = keys.map(({ key, rows, loss }) => [key, whole(rows), figure(loss)]);
  return table(["Key", "Rows", lossName[0].toUpperCase() + lossName.slice(1)], lines);
}

/** A line of a list of bars. `share` is the bar's length, and `tone` its class. */
export function barItem(name: string, amount: string, share: number, tone: string): HTMLElement {
  return element(
    "li",
    {},
    element("span", { class: "name" }, name),
    element("span", { class: "weight" }, amount),
    element("span", { class: `bar ${tone}`, style: `width: ${100 * share}%` }),
  );
}
