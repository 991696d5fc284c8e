import { element } from "./dom.js";

/** Each learner's line. The dashes tell them apart without colour; theme.css has the colours, by number. */
const LINES: readonly { name: string; colour: number; dash: number[] }[] = [
  { name: "Adaptive", colour: 0, dash: [] },
  { name: "Boosted", colour: 6, dash: [] },
  { name: "Newton", colour: 1, dash: [] },
  { name: "SGD", colour: 2, dash: [8, 3] },
  { name: "AdaGrad", colour: 3, dash: [8, 3, 2, 3] },
  { name: "Adam", colour: 4, dash: [4, 3] },
  { name: "Baseline", colour: 5, dash: [1.5, 3] },
  { name: "Last label", colour: 5, dash: [5, 2] },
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
  return `--line-${LINES[placeOf(learner)].colour}`;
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
