import { init } from "echarts";
import { duration } from "./tables.js";

export interface Line {
  readonly name: string;
  /** One for each size. */
  readonly seconds: readonly number[];
}

/** From the Okabe–Ito palette, with a symbol each, so that the lines differ without colour too. */
const STYLES = [
  { color: "#0072b2", symbol: "circle" },
  { color: "#56b4e9", symbol: "rect" },
  { color: "#d55e00", symbol: "triangle" },
  { color: "#009e73", symbol: "diamond" },
];

/** An SVG of time against features, with both axes logarithmic. */
export function stepChart(sizes: readonly number[], lines: readonly Line[]): string {
  const chart = init(null, null, { renderer: "svg", ssr: true, width: 760, height: 460 });
  chart.setOption({
    animation: false,
    backgroundColor: "#fff",
    textStyle: { fontFamily: "sans-serif" },
    title: { text: "Time for one Newton step (lower is better)", left: "center", top: 12 },
    legend: { top: 46 },
    grid: { top: 90, right: 32, bottom: 56, left: 72 },
    xAxis: { type: "log", logBase: 2, name: "Features", nameLocation: "middle", nameGap: 32 },
    yAxis: { type: "log", axisLabel: { formatter: duration } },
    series: lines.map(({ name, seconds }, i) => ({
      ...STYLES[i],
      name,
      type: "line",
      symbolSize: 8,
      data: sizes.map((size, at) => [size, seconds[at]]),
    })),
  });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return svg;
}
