import type { Samples } from "./race.js";

export interface Target {
  readonly words: string;
  met(value: number): boolean;
}

export const atLeast = (limit: number): Target => ({ words: `≥ ${limit}`, met: (value) => value >= limit });
export const atMost = (limit: number): Target => ({ words: `≤ ${limit}`, met: (value) => value <= limit });
export const below = (limit: number): Target => ({ words: `< ${limit}`, met: (value) => value < limit });

export function median(samples: Samples): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

export function duration(seconds: number): string {
  if (seconds < 1e-6) return `${figure(seconds * 1e9)} ns`;
  if (seconds < 1e-3) return `${figure(seconds * 1e6)} µs`;
  return seconds < 1 ? `${figure(seconds * 1e3)} ms` : `${figure(seconds)} s`;
}

export function time(samples: Samples): string {
  return duration(median(samples));
}

export function verdict(value: number, ...targets: Target[]): string {
  return targets.map((target) => `${target.words} ${target.met(value) ? "met" : "**missed**"}`).join(", ");
}

/** The median and the range of the rounds' own ratios, in which a slow moment of the machine mostly cancels. */
export function ratio(over: Samples, under: Samples, ...targets: Target[]): string {
  const ratios = over.map((value, round) => value / under[round]);
  const spread = `${figure(median(ratios))} (${figure(Math.min(...ratios))}–${figure(Math.max(...ratios))})`;
  return targets.length > 0 ? `${spread}; ${verdict(median(ratios), ...targets)}` : spread;
}

/** A Markdown table under a heading. */
export function table(title: string, header: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return `### ${title}\n\n${lines.join("\n")}\n`;
}
