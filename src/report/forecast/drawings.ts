import type { DrawnSeries } from "../forecast-html.js";
import { percent } from "../forecast-wording.js";
import { type Drawing, themed } from "../page/chart.js";
import { padded } from "../page/scales.js";
import { figure, figuresApart } from "../wording.js";

export const PAST = "--line-5";
export const AHEAD = "--line-0";
export const NAIVE = "--line-1";

const line = (label: string, colour: string, width: number): Drawing["series"][number] => {
  return { label, stroke: themed(colour), width, points: { show: false } };
};

/** Parts and multiples of the season, so that ticks fall at the same hours or months. */
function tickSteps(season: number): number[] {
  const parts = Array.from({ length: season - 1 }, (_, i) => i + 1).filter((part) => season % part === 0);
  return [...parts, ...[1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000, 5000].map((count) => count * season)];
}

export function forecastDrawing(series: DrawnSeries, time: string, target: string, level: number): Drawing {
  const { labels, values, forecast } = series;
  const interval = `${percent(level)} interval`;
  // The forecast and its band start from the last value, so that even one step shows.
  const ahead = (field: "prediction" | "lower" | "upper"): (number | null)[] => [
    ...values.map((value, i) => (i === values.length - 1 ? value : null)),
    ...forecast.map((step) => step[field]),
  ];
  const lines = [[...values, ...forecast.map(() => null)], ahead("prediction"), ahead("upper"), ahead("lower")];
  const all = lines.flat().filter((value) => value !== null);
  const low = Math.min(...all);
  const span = padded(low, Math.max(...all));
  const widths = forecast.map(({ lower, upper }) => upper - lower).filter((width) => width > 0);
  const exact = figuresApart(Math.min(span.high - span.low, ...widths));
  return {
    description: `The last ${values.length} steps of ${target}, and the next ${forecast.length} with their ${interval}.`,
    x: {
      low: 0,
      high: labels.length - 1,
      log: false,
      label: time,
      whole: true,
      format: (x) => labels[x] ?? "",
      space: 16 + 7 * Math.min(14, labels[0].length),
      steps: tickSteps(series.naiveSeason),
    },
    y: { ...span, low: low >= 0 ? Math.max(0, span.low) : span.low, label: target },
    series: [line("Actual", PAST, 1.5), line("Forecast", AHEAD, 2), line("Upper", AHEAD, 0), line("Lower", AHEAD, 0)],
    data: [labels.map((_, i) => i), ...lines],
    bands: [{ series: [3, 4], fill: () => `${themed(AHEAD)()}40` }],
    tooltip(i) {
      const step = forecast[i - values.length];
      if (step === undefined) return [labels[i], [["Actual", exact(values[i] ?? Number.NaN)]]];
      const bounds = `${exact(step.lower)} to ${exact(step.upper)}`;
      return [
        labels[i],
        [
          ["Forecast", exact(step.prediction)],
          [interval, bounds],
        ],
      ];
    },
    figures: {
      head: [time, "Forecast", "Lower", "Upper"],
      rows: forecast.map(({ prediction, lower, upper }, i) => [
        labels[values.length + i],
        ...[prediction, lower, upper].map(exact),
      ]),
    },
  };
}

export function errorDrawing({ errors }: DrawnSeries, naive: string): Drawing {
  const lines = [errors.map(({ mae }) => mae), errors.map(({ naiveMae }) => naiveMae)];
  const rows = errors.map(({ horizon, mae, naiveMae }) => [String(horizon), figure(mae), figure(naiveMae)]);
  const points = { show: errors.length <= 16, size: 6 };
  return {
    description: `The mean absolute error at each horizon, beside that of the ${naive} forecast.`,
    x: { ...padded(1, errors.at(-1)?.horizon ?? 1), label: "Steps ahead", whole: true },
    y: { ...padded(0, Math.max(...lines.flat())), low: 0, label: "MAE" },
    series: [
      { ...line("Forecast", AHEAD, 2), points },
      { ...line("Naive", NAIVE, 2), points, dash: [6, 4] },
    ],
    data: [errors.map(({ horizon }) => horizon), ...lines],
    tooltip: (i) => [
      `Horizon ${rows[i][0]}`,
      [
        ["Forecast", rows[i][1]],
        ["Naive", rows[i][2]],
      ],
    ],
    figures: { head: ["Horizon", "Forecast", "Naive"], rows },
  };
}
