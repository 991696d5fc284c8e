/** How figures are written in the tables. */
import type { Task } from "online-newton/stream";
import type { Target } from "../speed/tables.js";

export const count = (value: number): string => value.toLocaleString("en");
export const percent = (share: number, digits = 1): string => `${(100 * share).toFixed(digits)}%`;
export const lossName = (task: Task): string => (task === "regression" ? "RMSE" : "log loss");

export function loss(value: number): string {
  if (!Number.isFinite(value)) return "diverged";
  return value < 1e4 ? value.toPrecision(4) : value.toExponential(1).replace("+", "");
}

/** Losses side by side, with the lowest in bold. */
export function ranked(losses: readonly number[]): string[] {
  return losses.map((value) => (value === Math.min(...losses) ? `**${loss(value)}**` : loss(value)));
}

export function target(words: string, met: Target["met"]): Target {
  return { words, met };
}
