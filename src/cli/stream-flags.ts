/** What `serve` and `kafka` share, so that a service moves to a cluster with the flags that it had. */
import type { Command } from "commander";
import { addModelFlags, list, number } from "./flags.js";

/** A label as an event would write it, though text needs no quotes. */
function label(text: string): unknown {
  try {
    return JSON.parse(text) ?? text;
  } catch {
    return text;
  }
}

export function secondsToMilliseconds(text: string): number {
  return Math.round(1000 * number(text));
}

export function addStreamModelFlags(command: Command): Command {
  return addModelFlags(command)
    .option("--classes <labels>", "the only labels to take, separated by commas", (text) => list(text).map(label))
    .option("--max-classes <count>", "the most classes of a key (default: 100, or 2 if binary)", number);
}

export function addLateLabelFlags(command: Command): Command {
  return command
    .optionsGroup("Late labels:")
    .option("--default-label <label>", "learn every row after --max-age, with this label if it got none", label)
    .option("--max-age <seconds>", "how long a row waits for its label (default: seven days)", secondsToMilliseconds)
    .option("--max-waiting <count>", "the most rows of a key that wait for a label (default: 1000000)", number);
}

export const EVENTS = `
Events:
  {"id": "v1", "features": {"price": 3}}     predict, and wait for the label
  {"id": "v1", "label": true}                learn the row that waits
  {"features": {"price": 3}, "label": true}  predict, then learn
  {"features": {"price": 3}}                 only predict`;
