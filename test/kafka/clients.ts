/** How to run a program on each major of the client. The second needs a newer Node than this package does. */
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { MAIN } from "../../bench/kafka/command.js";
import { newestNode } from "../../scripts/newest-node.js";

export const MAJORS = [1, 2] as const;
export type Major = (typeof MAJORS)[number];

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

function node(major: Major): string[] {
  return major === 1 ? [process.execPath] : [newestNode(), "--import", beside("second-client.mjs")];
}

/** The command line's program, for a `Command`. */
export function program(major: Major): string[] {
  return [...node(major), MAIN];
}

/** Runs a script of this folder, which takes JSON and prints JSON. */
export async function runScript(major: Major, script: string, input: unknown) {
  const [path, ...flags] = node(major);
  const run = promisify(execFile)(path, [...flags, "--import", "tsx", beside(script)], { maxBuffer: 2 ** 30 });
  run.child.stdin.end(JSON.stringify(input));
  return JSON.parse((await run).stdout);
}
