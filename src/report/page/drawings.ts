/** What each chart shows of a run. */

import { plural } from "../../core/words.js";
import { DAY_MS } from "../../features/dates.js";
import type {
  CalibrationBin,
  Curves,
  Dependence,
  LearnerResult,
  OperatingPoint,
  PrecisionRecall,
  Results,
} from "../../race/results.js";
import { figure, figuresApart, lossName, percent, whole } from "../wording.js";
import { type Drawing, themed } from "./chart.js";
import { colourOf, dashOf, tag } from "./palette.js";
import { lossSpan, padded, SHARES, type Span, scatterSpan } from "./scales.js";

/** A chart's table has about this many rows. */
const FIGURE_ROWS = 10;
/** A share of fewer rows is noise that would look like a finding, so only the table has it. */
const FEWEST_IN_BIN = 5;

/** Writes the numbers of an axis, so that those a tenth of it apart differ in two digits. */
export function figuresAlong({ low, high }: Span): (value: number) => string {
  return figuresApart((high - low) / 10);
}

function evenlySpaced(length: number): number[] {
  const count = Math.min(FIGURE_ROWS, length);
  return Array.from({ length: count }, (_, i) => Math.round(((i + 1) * length) / count) - 1);
}

export function lossDrawing(results: Results, learners: readonly LearnerResult[], curve: keyof Curves): Drawing {
  const { checkpoints } = results;
  // One that blew up may leave the chart, unless it is all there is to see.
  const sound = learners.filter(({ status }) => status !== "diverged");
  const span = lossSpan((sound.length > 0 ? sound : learners).map((learner) => learner[curve]));
  const at = (learner: LearnerResult, index: number): string => {
    const loss = learner[curve][index];
    return typeof loss === "number" ? figure(loss) : "–";
  };
  const endings = learners.map((learner) => `${learner.name} ${at(learner, checkpoints.length - 1)}`);
  return {
    description: `Line chart of ${curve} ${lossName(results)} over ${plural(results.rows, "row")}. It ends at: ${endings.join(", ")}.`,
    x: { label: "rows", low: 0, high: Math.max(results.rows, 1), log: false, whole: true },
    y: { ...span, label: lossName(results) + (span.log ? " (log scale)" : "") },
    series: learners.map(({ name }) => ({
      label: name,
      stroke: themed(colourOf(name)),
      width: name === "Adaptive" || name === "Boosted" ? 2.5 : 1.75,
      dash: dashOf(name).map((length) => length * devicePixelRatio),
      points: { show: false },
      pxAlign: false,
    })),
    data: [checkpoints, ...learners.map((learner) => learner[curve])],
    tooltip: (index) => [
      `After ${plural(checkpoints[index], "row")}`,
      [...learners]
        .sort((a, b) => (a[curve][index] ?? Number.MAX_VALUE) - (b[curve][index] ?? Number.MAX_VALUE))
        .map((learner) => [tag(learner.name), at(learner, index)]),
    ],
    figures: {
      head: ["Rows", ...learners.map(({ name }) => name)],
      rows: evenlySpaced(checkpoints.length).map((i) => [whole(checkpoints[i]), ...learners.map((one) => at(one, i))]),
    },
  };
}

export function calibrationDrawing({ positive }: Results, name: string, bins: readonly CalibrationBin[]): Drawing {
  const colour = themed(colourOf(name));
  const rows = bins.reduce((sum, bin) => sum + bin.rows, 0);
  const gap = bins.reduce((sum, bin) => sum + (bin.rows / rows) * Math.abs(bin.predicted - bin.observed), 0);
  const points = bins.filter((bin) => bin.rows >= FEWEST_IN_BIN);
  return {
    description: `Calibration of ${name}: predicted and observed shares differ by ${percent(gap)} on average.`,
    x: { ...SHARES, label: positive === undefined ? "probability of the predicted class" : "predicted probability" },
    y: { ...SHARES, label: positive === undefined ? "share that was right" : "observed share" },
    series: [{ label: name, stroke: colour, width: 2, pxAlign: false, points: { show: true, size: 8, fill: colour } }],
    data: [points.map((bin) => bin.predicted), points.map((bin) => bin.observed)],
    diagonal: true,
    tooltip: (index) => [
      plural(points[index].rows, "row"),
      [
        ["Predicted", percent(points[index].predicted)],
        ["Observed", percent(points[index].observed)],
      ],
    ],
    figures: {
      head: ["Predicted", "Observed", "Rows"],
      rows: bins.map((bin) => [percent(bin.predicted), percent(bin.observed), whole(bin.rows)]),
    },
  };
}

export function scatterDrawing(name: string, sample: NonNullable<LearnerResult["sample"]>): Drawing {
  const pairs = [...sample].sort((a, b) => a[1] - b[1]);
  const span = scatterSpan(pairs);
  const exact = figuresAlong(span);
  const translucent = (): string => `${themed(colourOf(name))()}80`;
  return {
    description: `Scatter plot of the actual values against the predictions of ${name}, for ${plural(pairs.length, "row")}.`,
    x: { ...span, label: "predicted" },
    y: { ...span, label: "actual" },
    series: [{ label: name, paths: () => null, points: { show: true, size: 5, width: 0, fill: translucent } }],
    data: [pairs.map((pair) => pair[1]), pairs.map((pair) => pair[0])],
    diagonal: true,
    figures: { head: ["Actual", "Predicted"], rows: evenlySpaced(pairs.length).map((i) => pairs[i].map(exact)) },
  };
}

export function precisionRecallDrawing(name: string, { curve, best, prevalence }: PrecisionRecall): Drawing {
  const cells = ({ threshold, precision, recall }: OperatingPoint): string[] => [
    figure(threshold),
    percent(precision),
    percent(recall),
  ];
  const [threshold, precision, recall] = cells(best);
  const look = { pxAlign: false, points: { show: false } };
  return {
    description: `Precision against recall for ${name}. The best F1 is at the threshold ${threshold}, with precision ${precision} and recall ${recall}.`,
    x: { ...SHARES, label: "recall" },
    y: { ...SHARES, label: "precision" },
    series: [
      { ...look, label: name, stroke: themed(colourOf(name)), width: 2 },
      { ...look, label: "A guess", stroke: themed("--muted"), dash: [4 * devicePixelRatio, 4 * devicePixelRatio] },
    ],
    data: [curve.map((point) => point.recall), curve.map((point) => point.precision), curve.map(() => prevalence)],
    mark: { x: best.recall, y: best.precision, label: `threshold ${threshold}` },
    tooltip: (index) => {
      const [from, ...shares] = cells(curve[index]);
      return [`Threshold ${from}`, ["Precision", "Recall"].map((share, i) => [share, shares[i]])];
    },
    figures: {
      head: ["Threshold", "Precision", "Recall"],
      rows: evenlySpaced(curve.length).map((i) => cells(curve[i])),
    },
  };
}

/** One stretch for all the fields, so that their effects compare. */
export function dependenceSpan(fields: readonly Dependence[]): Span {
  const predictions = fields.flatMap(({ points }) => points.map(({ prediction }) => prediction));
  return padded(Math.min(...predictions), Math.max(...predictions));
}

/** Writes a count of days since 1970 as a date, with the time of day if the values span only a few days. */
export function datesAlong({ points }: Dependence): (days: number) => string {
  const span = Number(points[points.length - 1].value) - Number(points[0].value);
  const length = span < 0.02 ? 19 : span < 10 && points.some(({ value }) => !Number.isInteger(value)) ? 16 : 10;
  return (days) => new Date(Math.round(days * DAY_MS)).toJSON().slice(0, length).replace("T", " ");
}

/** For a field of numbers or dates. */
export function dependenceDrawing(name: string, dependence: Dependence, y: Drawing["y"]): Drawing {
  const { field, points, dates } = dependence;
  const values = points.map(({ value }) => Number(value));
  const [first, last] = [values[0], values[values.length - 1]];
  const span = padded(first, last);
  const format = dates ? datesAlong(dependence) : figuresAlong(span);
  const cells = points.map(({ prediction }, i) => [format(values[i]), figuresAlong(y)(prediction)]);
  const colour = themed(colourOf(name));
  return {
    description: `Line chart of the ${y.label} against ${field}, from ${cells[0][1]} to ${cells[cells.length - 1][1]}.`,
    x: { ...span, label: "", space: 40, ...(dates && { format, ticks: [first, (first + last) / 2, last] }) },
    y: { ...y, label: "" },
    series: [{ label: name, stroke: colour, width: 2, pxAlign: false, points: { show: true, size: 4, fill: colour } }],
    data: [values, points.map(({ prediction }) => prediction)],
    tooltip: (index) => [`At ${cells[index][0]}`, [[y.label, cells[index][1]]]],
    figures: { head: [dates ? "Date" : "Value", "Prediction"], rows: evenlySpaced(cells.length).map((i) => cells[i]) },
  };
}
