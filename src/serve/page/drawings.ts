/** What the service's charts show. */
import { plural } from "../../core/words.js";
import type { Traffic } from "../../processor/monitor.js";
import type { Measure } from "../../processor/quality.js";
import { type Drawing, themed } from "../../report/page/chart.js";
import { lossSpan, padded } from "../../report/page/scales.js";
import { figure, whole } from "../../report/wording.js";
import type { History } from "../status.js";

export const MEASURES: Record<Measure, string> = { LogLoss: "log loss", RMSE: "RMSE", Reward: "mean reward" };

/** Each line's name, and the variable that holds its colour. */
export const LINES = { Model: "--line-0", Constant: "--line-5", Answered: "--line-0", Learned: "--line-1" } as const;

/** The dashes tell two lines apart without colour. */
function seriesOf(names: readonly (keyof typeof LINES)[], hasPoints = false): Drawing["series"] {
  return names.map((label, i) => ({
    label,
    stroke: themed(LINES[label]),
    width: i === 0 ? 2.25 : 1.75,
    dash: i === 0 ? [] : [4 * devicePixelRatio, 3 * devicePixelRatio],
    points: { show: hasPoints },
    pxAlign: false,
  }));
}

/** About ten of a chart's lines, up to its last. */
function some<Item>(items: readonly Item[]): Item[] {
  const step = Math.ceil(items.length / 10);
  return items.filter((_, i) => (items.length - 1 - i) % step === 0);
}

export function qualityDrawing(measure: Measure, all: History["quality"]): Drawing {
  // A last stretch of a few rows would swing wildly.
  const curve = all.filter(({ rows }) => rows >= all[0].rows / 2);
  const names = measure === "Reward" ? (["Model"] as const) : (["Model", "Constant"] as const);
  const lines = names.map((name) => curve.map((point) => (name === "Model" ? point.value : point.constant) ?? null));
  const values = lines[0].map(Number);
  const span =
    measure !== "Reward" || curve.length === 0 ? lossSpan(lines) : padded(Math.min(...values), Math.max(...values));
  const cells = curve.map(({ until }, i) => [whole(until), ...lines.map((line) => figure(line[i] ?? Number.NaN))]);
  const rows = curve.at(-1)?.until ?? 0;
  return {
    description: `Line chart of the ${MEASURES[measure]} over ${plural(rows, "row")}.`,
    x: { label: "rows", low: 0, high: Math.max(rows, 10), log: false, whole: true },
    y: { ...span, label: MEASURES[measure] + (span.log ? " (log scale)" : "") },
    series: seriesOf(names, curve.length === 1),
    data: [curve.map(({ until }) => until), ...lines],
    tooltip: (index) => [`Up to row ${cells[index][0]}`, names.map((name, i) => [name, cells[index][i + 1]])],
    figures: { head: ["Rows", ...names], rows: some(cells) },
  };
}

/** `unit` is the axis's, and `step` how the chart's stretches are worded. */
export function trafficDrawing(traffic: readonly Traffic[], unit: "minutes" | "hours", step: string): Drawing {
  const now = traffic[traffic.length - 1].time;
  const ago = traffic.map(({ time }) => (time - now) / (unit === "minutes" ? 60_000 : 3_600_000));
  const lines = [traffic.map(({ answered }) => answered), traffic.map(({ learned }) => learned)];
  const clock = new Intl.DateTimeFormat(
    undefined,
    unit === "minutes" ? { timeStyle: "medium" } : { dateStyle: "short", timeStyle: "short" },
  );
  const cells = traffic.map(({ time, answered, learned }) => [clock.format(time), whole(answered), whole(learned)]);
  const high = Math.max(4, ...lines.flat());
  return {
    description: `Line chart of the rows that were answered and learned in each ${step}.`,
    x: {
      label: `${unit} ago`,
      low: Math.floor(ago[0]),
      high: 0,
      log: false,
      whole: true,
      space: 40,
      format: (tick) => String(-tick),
    },
    y: { label: `rows in ${step}`, low: -0.02 * high, high: 1.06 * high, log: false },
    series: seriesOf(["Answered", "Learned"]),
    data: [ago, ...lines],
    tooltip: (index) => [cells[index][0], ["Answered", "Learned"].map((name, i) => [name, cells[index][i + 1]])],
    figures: { head: ["From", "Answered", "Learned"], rows: some(cells) },
  };
}
