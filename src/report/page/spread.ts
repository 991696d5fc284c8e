/** The cards that show how well a regressor's distributions held its targets. */
import { plural } from "../../core/words.js";
import type { Band, LearnerResult, QuantileShare } from "../../race/results.js";
import { figure, percent } from "../wording.js";
import { Chart, type Drawing, themed } from "./chart.js";
import { Card, fill } from "./dom.js";
import { colourOf } from "./palette.js";
import { padded, SHARES, usualRange } from "./scales.js";

const wholePercent = (share: number): string => `${Math.round(100 * share)}%`;
const bound = (value: number): string =>
  Number.isInteger(value) && Math.abs(value) < 1000 ? String(value) : figure(value);
const between = (low: number, high: number): string => `${bound(low)} to ${bound(high)}`;

function bandDrawing(name: string, { level, points, parts }: Band): Drawing {
  const colour = themed(colourOf(name));
  const column = (field: keyof Band["points"][number]): number[] => points.map((point) => point[field]);
  const interval = `${wholePercent(level)} interval`;
  const edge = { stroke: colour, width: 1, pxAlign: false, points: { show: false } };
  const dots = { show: true, size: 4, width: 0, fill: () => `${colour()}99` };
  const heights = [column("actual"), column("low"), column("high")].flatMap(usualRange);
  const coverages = parts.map(({ coverage }) => percent(coverage)).join(", ");
  return {
    description: `The ${interval} of ${name} against its prediction. From the lowest predictions to the highest, it covers ${coverages}.`,
    x: { ...padded(...usualRange(column("prediction"))), label: "predicted" },
    y: { ...padded(Math.min(...heights), Math.max(...heights)), label: "actual" },
    series: [
      { ...edge, label: `${name}, upper` },
      { ...edge, label: `${name}, lower` },
      { label: name, paths: () => null, points: dots },
    ],
    data: [column("prediction"), column("high"), column("low"), column("actual")],
    bands: [{ series: [1, 2], fill: () => `${colour()}26` }],
    tooltip: (index) => [
      `Predicted ${figure(points[index].prediction)}`,
      [
        ["Actual", bound(points[index].actual)],
        ["Usual interval", between(points[index].low, points[index].high)],
      ],
    ],
    figures: {
      head: ["Predicted", "Usual interval", "Covered"],
      rows: parts.map(({ from, to, low, high, coverage }) => [
        between(from, to),
        between(low, high),
        percent(coverage),
      ]),
    },
  };
}

function quantileDrawing(name: string, shares: readonly QuantileShare[], hasTies: boolean): Drawing {
  const colour = themed(colourOf(name));
  const lines = [
    { label: "At or under", values: shares.map(({ atOrBelow }) => atOrBelow), inside: colour },
    { label: "Under", values: shares.map(({ below }) => below), inside: themed("--card") },
  ].slice(0, hasTies ? 2 : 1);
  const gap = Math.max(...shares.map(({ p, below, atOrBelow }) => Math.max(0, below - p, p - atOrBelow)));
  return {
    description: `The share of targets under each quantile of ${name}. It is off by at most ${percent(gap)}.`,
    x: { ...SHARES, label: "quantile" },
    y: { ...SHARES, label: "share of targets" },
    series: lines.map(({ label, inside }) => {
      const points = { show: true, size: 7, fill: inside };
      return { label: `${name}: ${label}`, stroke: colour, width: 2, pxAlign: false, points };
    }),
    data: [shares.map(({ p }) => p), ...lines.map(({ values }) => values)],
    bands: hasTies ? [{ series: [1, 2], fill: () => `${colour()}26` }] : [],
    diagonal: true,
    tooltip: (index) => [
      `Quantile ${shares[index].p}`,
      lines.map(({ label, values }) => [label, percent(values[index])]),
    ],
    figures: {
      head: ["Quantile", ...lines.map(({ label }) => label)],
      rows: shares.map(({ p }, i) => [String(p), ...lines.map(({ values }) => percent(values[i]))]),
    },
  };
}

/** Below this share of targets that equal a quantile, one line tells all. */
const FEW_TIES = 0.02;

export class SpreadCards {
  private readonly charts = { band: new Chart(), quantiles: new Chart() };
  readonly cards = {
    band: new Card("Interval against prediction", this.charts.band.root),
    quantiles: new Card("Targets under each quantile", this.charts.quantiles.root),
  };

  show({ name, band, quantiles }: LearnerResult): void {
    if (band === undefined || quantiles === undefined) return;
    const { cards, charts } = this;
    const least = Math.min(...band.parts.map(({ coverage }) => coverage));
    fill(
      cards.band.hint,
      `The usual ${wholePercent(band.level)} interval at each prediction, and ${plural(band.points.length, "target")}.`,
      band.parts.length > 1 &&
        ` In the worst of ${band.parts.length} ranges of the prediction, it covers ${percent(least)}.`,
    );
    charts.band.draw(bandDrawing(name, band));
    const hasTies = quantiles.some(({ below, atOrBelow }) => atOrBelow - below > FEW_TIES);
    const ideal = hasTies
      ? "Some targets equal a quantile, and only the upper line counts them. Ideally the diagonal runs between the lines."
      : "The diagonal is ideal.";
    fill(cards.quantiles.hint, `From ${plural(band.rows, "row")}. ${ideal}`);
    charts.quantiles.draw(quantileDrawing(name, quantiles, hasTies));
  }
}
