import uPlot from "uplot";
import { type Child, element, fill, scroller, table } from "./dom.js";
import { logTicks, type Span, tickLabels } from "./scales.js";

const FONT = '12px Inter, system-ui, "Segoe UI", sans-serif';

/** A canvas cannot follow a CSS variable, so its colours are looked up at each drawing. */
export function themed(variable: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(variable);
}

interface Axis extends Span {
  readonly label: string;
  readonly format?: (tick: number) => string;
}

function labelsOf({ format }: Axis, ticks: readonly number[]): string[] {
  return format ? ticks.map((tick) => format(tick)) : tickLabels(ticks);
}

/** The pixels that the widest of some labels takes. */
function widthOf(labels: readonly string[]): number {
  const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.font = FONT;
  return Math.max(0, ...labels.flatMap((label) => label.split("\n").map((line) => context.measureText(line).width)));
}

/** A line cannot show a value that has gaps on both sides, so that value gets a dot. */
function withLoneDots(series: uPlot.Series): uPlot.Series {
  if (series.points?.show !== false || series.width === 0) return series;
  const filter = ({ data }: uPlot, index: number): number[] =>
    Array.from(data[index] as (number | null)[]).flatMap((value, i, values) =>
      value !== null && (values[i - 1] ?? values[i + 1] ?? null) === null ? i : [],
    );
  return { ...series, points: { show: false, filter, size: 4, width: 0, fill: series.stroke as uPlot.Series.Fill } };
}

/** All that a chart shows. */
export interface Drawing {
  /** What it shows, for those who cannot see it. */
  readonly description: string;
  /** `space` is the pixels that a tick needs, `steps` are the distances that ticks may have, and `ticks` fixes them. */
  readonly x: Axis & {
    readonly whole?: boolean;
    readonly space?: number;
    readonly steps?: readonly number[];
    readonly ticks?: readonly number[];
  };
  readonly y: Axis;
  /** Each series' look. The chart is rebuilt when that changes, but a function in it must go with its label. */
  readonly series: readonly uPlot.Series[];
  /** The x values, rising, and then each series' y values. */
  readonly data: readonly (readonly (number | null)[])[];
  /** Areas to fill between two series. */
  readonly bands?: readonly uPlot.Band[];
  /** Whether to draw the line on which x equals y. */
  readonly diagonal?: boolean;
  /** A point to single out. */
  readonly mark?: { readonly x: number; readonly y: number; readonly label: string };
  /** The heading and lines of the tooltip of the x value at `index`. */
  readonly tooltip?: (index: number) => [string, Child[][]];
  /** The same figures as a table. */
  readonly figures: { readonly head: readonly Child[]; readonly rows: readonly (readonly Child[])[] };
}

/** A uPlot chart that follows its box's width and the colour scheme, with its figures in a table below. */
export class Chart {
  readonly root: HTMLElement;
  private readonly box = element("div", { class: "chart", role: "img" });
  private readonly tooltip = element("div", { class: "tooltip", hidden: "" });
  private readonly figures = scroller("The chart's figures");
  private plot: uPlot | undefined;
  private shape = "";
  private drawing!: Drawing;
  /** How far a label of the x axis reaches to each side of its tick. */
  private reach = 0;

  constructor() {
    const details = element("details", {}, element("summary", {}, "Show the figures"), this.figures);
    this.root = element("div", {}, this.box, details);
    new ResizeObserver(() => this.plot?.setSize(this.size())).observe(this.box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.plot?.redraw(false));
  }

  draw(drawing: Drawing): void {
    this.drawing = drawing;
    this.box.setAttribute("aria-label", drawing.description);
    fill(this.figures, table(drawing.figures.head, drawing.figures.rows));
    const data = drawing.data as uPlot.AlignedData;
    const { series, bands, x, y } = drawing;
    const shape = JSON.stringify([series, bands, y.log, x.whole, x.space, x.ticks, !x.format, !x.label, !y.label]);
    if (this.plot !== undefined && shape === this.shape) {
      this.plot.setData(data);
      return;
    }
    this.shape = shape;
    this.plot?.destroy();
    this.plot = new uPlot(this.options(), data, this.box);
    this.plot.over.append(this.tooltip);
  }

  private size(): { width: number; height: number } {
    return { width: this.box.clientWidth || 300, height: this.box.clientHeight || 300 };
  }

  private options(): uPlot.Options {
    const { series, bands = [], x, y, tooltip } = this.drawing;
    const range = (name: "x" | "y") => (): [number, number] => [this.drawing[name].low, this.drawing[name].high];
    const axis = (name: "x" | "y"): uPlot.Axis => ({
      label: () => this.drawing[name].label,
      font: FONT,
      labelFont: FONT,
      labelSize: this.drawing[name].label === "" ? 0 : 20,
      stroke: themed("--muted"),
      grid: { stroke: themed("--grid"), width: 1 },
      ticks: { show: false },
      values: (_, ticks) => labelsOf(this.drawing[name], ticks),
    });
    const wholeSteps = Array.from({ length: 13 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();
    return {
      ...this.size(),
      // The labels at the ends overhang the plot. On the left, the y axis makes some of the room.
      padding: [8, () => Math.max(20, this.reach), 0, () => Math.max(0, this.reach - (y.label ? 55 : 35))],
      legend: { show: false },
      cursor: { show: tooltip !== undefined, y: false, drag: { x: false, y: false }, points: { size: 7 } },
      scales: { x: { time: false, range: range("x") }, y: { distr: y.log ? 3 : 1, range: range("y") } },
      series: [{}, ...series.map(withLoneDots)],
      bands: [...bands],
      axes: [
        {
          ...axis("x"),
          size: (_, labels) => (labels?.some((label) => label.includes("\n")) ? 48 : 30),
          // Clear of the y axis's lowest label.
          gap: 9,
          values: (plot, ticks) => this.xLabels(plot, ticks),
          ...(x.ticks && { splits: [...x.ticks] }),
          space: x.space ?? (x.format ? 96 : 56),
          ...(x.whole && { incrs: () => [...(this.drawing.x.steps ?? wholeSteps)] }),
        },
        {
          ...axis("y"),
          space: 36,
          size: (_, labels) => 14 + 7 * Math.max(3, ...(labels ?? []).map((label) => label.length)),
          ...(y.log && { splits: (_, __, low, high) => logTicks(low, high), filter: (_, ticks) => ticks }),
        },
      ],
      hooks: {
        drawAxes: [(plot) => this.drawDiagonal(plot)],
        draw: [(plot) => this.drawMark(plot)],
        setCursor: [(plot) => this.moveTooltip(plot)],
      },
    };
  }

  /** A time of day goes under its date, and labels that would run into each other are thinned out. */
  private xLabels(plot: uPlot, ticks: readonly number[]): string[] {
    const { x } = this.drawing;
    const labels = labelsOf(x, ticks).map((label) => label.replace(/(?<=\d)[T ](?=\d\d?:)/, "\n"));
    const width = widthOf(labels);
    this.reach = Math.ceil(width / 2) + 2;
    const gap = ((ticks[1] - ticks[0]) / (x.high - x.low)) * (plot.bbox.width / devicePixelRatio);
    const stride = Math.max(1, Math.ceil((width + 6) / gap) || 1);
    return labels.map((label, i) => (i % stride === 0 ? label : ""));
  }

  private drawDiagonal({ ctx, bbox }: uPlot): void {
    if (!this.drawing.diagonal) return;
    ctx.save();
    ctx.strokeStyle = themed("--muted")();
    ctx.lineWidth = devicePixelRatio;
    ctx.setLineDash([4 * devicePixelRatio, 4 * devicePixelRatio]);
    ctx.beginPath();
    ctx.moveTo(bbox.left, bbox.top + bbox.height);
    ctx.lineTo(bbox.left + bbox.width, bbox.top);
    ctx.stroke();
    ctx.restore();
  }

  private drawMark(plot: uPlot): void {
    const { mark } = this.drawing;
    if (mark === undefined) return;
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.translate(plot.valToPos(mark.x, "x", true), plot.valToPos(mark.y, "y", true));
    ctx.scale(devicePixelRatio, devicePixelRatio);
    ctx.setLineDash([]);
    ctx.font = `600 ${FONT}`;
    ctx.lineWidth = 4;
    ctx.lineJoin = "round";
    ctx.strokeStyle = themed("--card")();
    ctx.fillStyle = themed("--alert")();
    ctx.beginPath();
    ctx.arc(0, 0, 5, 0, 2 * Math.PI);
    ctx.stroke();
    ctx.fill();
    // The label goes to the side that has room.
    const onLeft = plot.valToPos(mark.x, "x", true) > bbox.left + bbox.width / 2;
    ctx.textAlign = onLeft ? "right" : "left";
    ctx.textBaseline = "middle";
    const [dx, dy] = onLeft ? [-9, 12] : [9, mark.y > 0.9 * this.drawing.y.high ? 12 : -12];
    ctx.strokeText(mark.label, dx, dy);
    ctx.fillText(mark.label, dx, dy);
    ctx.restore();
  }

  private moveTooltip({ cursor: { idx, left = 0 }, over }: uPlot): void {
    const content = typeof idx === "number" && idx in this.drawing.data[0] ? this.drawing.tooltip?.(idx) : undefined;
    this.tooltip.hidden = content === undefined;
    if (content === undefined) return;
    const [heading, lines] = content;
    const spans = lines.flat().map((cell) => element("span", {}, cell));
    fill(this.tooltip, element("strong", {}, heading), ...spans);
    const width = this.tooltip.offsetWidth;
    this.tooltip.style.left = `${Math.max(-40, left + 12 + width < over.clientWidth ? left + 12 : left - 12 - width)}px`;
  }
}
