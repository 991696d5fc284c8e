/** The forecast report's script. The build bundles it, with uPlot, into forecast.generated.ts. */
import { plural } from "../../core/words.js";
import type { DrawnSeries, ForecastPage } from "../forecast-html.js";
import { errorTable, forecastVerdict, gridOf, naiveName, percent, scoredCount } from "../forecast-wording.js";
import { Chart } from "../page/chart.js";
import { Card, element, fill, scroller, table } from "../page/dom.js";
import { whole } from "../wording.js";
import { AHEAD, errorDrawing, forecastDrawing, NAIVE, PAST } from "./drawings.js";

const page: ForecastPage = JSON.parse((document.getElementById("data") as HTMLElement).textContent);

function key(name: string, colour: string, kind = ""): HTMLElement {
  const swatch = element("span", { class: `swatch ${kind}`, style: `background: var(${colour})` });
  return element("span", { class: "tag" }, swatch, name);
}

const legend = (...keys: HTMLElement[]): HTMLElement => element("p", { class: "legend" }, ...keys);

const heading = element("h2", { class: "verdict" });
const verdict = element("p", { class: "hint" });
const [forecast, errors] = [new Chart(), new Chart()];
const figures = scroller("Errors by horizon");
const curves = new Card("Error by horizon", legend(key("Forecast", AHEAD), key("Naive", NAIVE)), errors.root);
const scores = new Card("How far off", figures);
const past = element("div", { class: "cards" }, curves.root, scores.root);

function show(series: DrawnSeries): void {
  const naive = naiveName([series]);
  const subject = series.key === undefined ? page.target : `${page.target} for ${series.key}`;
  fill(heading, `The next ${page.horizon === 1 ? "step" : plural(page.horizon, "step")} of ${subject}`);
  fill(
    verdict,
    `Learned from ${plural(series.rows, "row")} at ${gridOf(series)}. ${forecastVerdict(series.errors, naive)}`,
  );
  forecast.draw(forecastDrawing(series, page.time, page.target, page.level));
  past.hidden = series.errors.length === 0;
  if (past.hidden) return;
  const rule = series.naiveSeason > 1 ? `the value ${series.naiveSeason} steps before` : "the last value";
  fill(curves.hint, `Lower is better. The ${naive} forecast repeats ${rule}.`);
  errors.draw(errorDrawing(series, naive));
  fill(
    scores.hint,
    `The mean absolute error of ${scoredCount(series.errors)}, each made before its value was learned. Covered is the share of values within the interval.`,
  );
  const [head, ...rows] = errorTable(series.errors, "naive");
  fill(figures, table(head, rows));
}

function picker(by: string): HTMLElement {
  const select = element("select", {}, ...page.series.map((series) => element("option", {}, series.key)));
  select.addEventListener("change", () => show(page.series[select.selectedIndex]));
  const cut = `The first ${whole(page.series.length)} of ${whole(page.seriesCount)} series.`;
  const hint = page.series.length < page.seriesCount && element("span", { class: "hint" }, cut);
  return element("label", { class: "picker" }, by, select, hint);
}

const keys = legend(
  key("Actual", PAST),
  key("Forecast", AHEAD),
  key(`${percent(page.level)} interval`, AHEAD, "interval"),
);
const main = document.querySelector("main") as HTMLElement;
main.classList.add("stack");
fill(
  main,
  page.by !== undefined && picker(page.by),
  element("section", { class: "card forecast" }, heading, verdict, keys, forecast.root),
  past,
  element("ul", { class: "card notes" }, ...page.notes.map((note) => element("li", {}, note))),
);
show(page.series[0]);
