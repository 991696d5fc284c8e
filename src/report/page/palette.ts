import { element } from "./dom.js";

/** Each learner's line. The dashes tell them apart without colour; style.css has the colours, by position. */
const LINES: readonly { name: string; dash: number[] }[] = [
  { name: "Adaptive", dash: [] },
  { name: "Newton", dash: [] },
  { name: "SGD", dash: [8, 3] },
  { name: "AdaGrad", dash: [8, 3, 2, 3] },
  { name: "Adam", dash: [4, 3] },
  { name: "Baseline", dash: [1.5, 3] },
];

/** A learner's place in legends, which is the same whatever its rank. Other names look like the first. */
export function placeOf(learner: string): number {
  return Math.max(
    0,
    LINES.findIndex(({ name }) => name === learner),
  );
}

/** The name of the CSS variable that holds a learner's colour. */
export function colourOf(learner: string): string {
  return `--line-${placeOf(learner)}`;
}

export function dashOf(learner: string): number[] {
  return LINES[placeOf(learner)].dash;
}

/** A learner's name after a piece of its line. */
export function tag(learner: string): HTMLElement {
  let offset = 0;
  const stops = dashOf(learner).map((length, i) => {
    offset += length;
    return `${i % 2 === 0 ? "currentColor" : "transparent"} 0 ${offset}px`;
  });
  const line = stops.length > 0 ? `repeating-linear-gradient(90deg, ${stops})` : "currentColor";
  const swatch = element("span", { class: "swatch", style: `color: var(${colourOf(learner)}); background: ${line}` });
  return element("span", { class: "tag" }, swatch, learner);
}
