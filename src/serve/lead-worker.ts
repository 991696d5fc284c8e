/** The thread that judges a uniform choice by a bandit's latest decisions, so that no request waits for it. */
import { parentPort, workerData } from "node:worker_threads";
import { evaluatePolicy, type LogLine } from "../models/off-policy/index.js";

/** By how much the mean reward of what ran exceeds what a uniform choice would have earned, with a 95% interval. */
export interface Lead {
  /** The decisions that it rests on. */
  readonly rows: number;
  readonly reward: number;
  readonly lower: number;
  readonly upper: number;
}

const lines: LogLine[] = JSON.parse(workerData);
const { lead } = evaluatePolicy(lines, (_x, actions) => actions.map(() => 1 / actions.length));
const ours: Lead = { rows: lines.length, reward: -lead.reward, lower: -lead.upper, upper: -lead.lower };
parentPort?.postMessage(ours);
