// Draws docs/regret.svg, and prints the table that goes with it in docs/method.md.
import { writeFileSync } from "node:fs";
import { init } from "echarts";
import { CurvatureMatrix, Newton, regretBound, theoremSettings } from "online-newton";
import { FEATURES, type Learner, regretCurve, STEPS, STREAMS, type Stream } from "./regret.js";

/** Steps of D/(G√t), which is the rate of its own guarantee, each followed by a Euclidean projection. */
function gradientDescent({ assumptions, domain }: Stream): Learner {
  const identity = new CurvatureMatrix({ size: FEATURES, eps: 1 });
  return (w, gradient, step) => {
    const rate = assumptions.diameter / (assumptions.gradientBound * Math.sqrt(step));
    const moved = w.map((weight, i) => weight - rate * gradient[i]);
    w.set(identity.project(moved, domain));
  };
}

function curvesOf(stream: Stream): [number, number][][] {
  const { assumptions, domain } = stream;
  const newton = new Newton({ ...theoremSettings(assumptions), domain });
  const ours = regretCurve(stream, (w, gradient) => newton.step(w, gradient));
  const bound = ours.map(([steps]): [number, number] => [
    steps,
    regretBound({ ...assumptions, features: FEATURES, steps }),
  ]);
  return [bound, ours, regretCurve(stream, gradientDescent(stream))];
}

const LINES = [
  { name: "Newton's bound", color: "#555", lineStyle: { type: "dashed" } },
  { name: "Newton", color: "#0072b2", lineStyle: { width: 3 } },
  { name: "Gradient descent", color: "#d55e00" },
];
const [WIDTH, PITCH, LEFT] = [240, 285, 70];
const curves = STREAMS.map(curvesOf);

const chart = init(null, null, { renderer: "svg", ssr: true, width: 920, height: 360 });
chart.setOption({
  animation: false,
  backgroundColor: "#fff",
  legend: { bottom: 8, itemStyle: { opacity: 0 } },
  title: STREAMS.map(({ title }, i) => ({ text: title, left: LEFT + i * PITCH, top: 10, textStyle: { fontSize: 14 } })),
  grid: STREAMS.map((_, i) => ({ left: LEFT + i * PITCH, width: WIDTH, top: 45, bottom: 85 })),
  xAxis: STREAMS.map((_, gridIndex) => ({
    gridIndex,
    type: "log",
    min: 10,
    max: STEPS,
    name: "Steps",
    nameLocation: "middle",
    nameGap: 28,
  })),
  yAxis: STREAMS.map((_, gridIndex) => ({
    gridIndex,
    type: "log",
    min: 0.1,
    max: 10_000,
    axisLabel: { show: gridIndex === 0 },
    name: gridIndex === 0 ? "Regret" : "",
    nameLocation: "middle",
    nameGap: 48,
  })),
  series: curves.flatMap((panel, i) =>
    panel.map((data, line) => ({
      ...LINES[line],
      type: "line",
      showSymbol: false,
      data,
      xAxisIndex: i,
      yAxisIndex: i,
    })),
  ),
});
writeFileSync(new URL("../../../docs/regret.svg", import.meta.url), chart.renderToSVGString());
chart.dispose();

console.log(`| Stream | ${LINES.map(({ name }) => name).join(" | ")} |\n|---|---|---|---|`);
for (const [i, { title }] of STREAMS.entries()) {
  console.log(`| ${title} | ${curves[i].map((curve) => curve[curve.length - 1][1].toFixed(1)).join(" | ")} |`);
}
