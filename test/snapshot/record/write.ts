import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "../../../src/index.js";
import { VERSION } from "../../../src/snapshot/format.js";
import type { Sample } from "./make.js";
import { LATER } from "./rows.js";
import { ask, type Diet, teach } from "./use.js";

/** What a sample says when it is opened and, unless a later release may retune its learning, after more rows. */
interface Expected {
  readonly diet: Diet;
  readonly opened: unknown;
  readonly later?: unknown;
}

function expectedOf({ text, diet }: Sample): Expected {
  const opened = ask(load(text), diet);
  const value = load(text);
  const pinned = teach(value, LATER, diet) && !/"kind":"(Adaptive|Boosted|Bandit|Forecaster)/.test(text);
  return { diet, opened, later: pinned ? ask(value, diet) : undefined };
}

/** Writes the current version's missing samples into the repository at `root`. Returns the names written and those kept. */
export function writeSamples(
  root: string,
  samples: readonly Sample[],
  force: boolean,
): { written: string[]; kept: string[] } {
  const folder = join(root, `test/snapshot/samples/v${VERSION}`);
  const index = join(folder, "expected.json");
  if (force) rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });

  const expected: Record<string, Expected> = existsSync(index) ? JSON.parse(readFileSync(index, "utf8")) : {};
  const kept = Object.keys(expected);
  const added = samples.filter(({ name }) => !kept.includes(name));
  for (const sample of added) {
    writeFileSync(join(folder, `${sample.name}.json`), sample.text);
    expected[sample.name] = expectedOf(sample);
  }
  const lines = Object.entries(expected).map(([name, entry]) => `  "${name}": ${JSON.stringify(entry)}`);
  writeFileSync(index, `{\n${lines.join(",\n")}\n}\n`);
  return { written: added.map(({ name }) => name), kept };
}
