import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError, located, printable, quote } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { plural, withThousands } from "../core/words.js";
import { fold, tally } from "../io/cells/spelling.js";
import { list } from "../io/problems.js";
import { Bandit } from "../models/bandit/index.js";
import type { RankedPolicy, RewardEstimate } from "../models/off-policy/index.js";
import { MOST_FIXED, PolicyLog } from "../models/off-policy/policy-log.js";
import { type LogOptions, type ReadLog, readLogFile } from "../node/log-file.js";
import { MemoryGuard } from "../node/memory.js";
import { loadFile } from "../node/model-file.js";
import { aligned, remark, remarkOn } from "./print.js";

export type EvaluateFlags = LogOptions & { json?: boolean };

function loadBandit(path: string): Bandit {
  const loaded = loadFile<unknown>(path);
  if (loaded instanceof Bandit) return loaded;
  throw new InputError(`${printable(path)} holds another kind of model. Name a saved bandit.`, { code: "wrong-model" });
}

function isFolder(path: string): boolean {
  return existsSync(join(path, "service.db"));
}

/** The log of a bandit that `serve` runs. Its lines are the service's own, so no flag says how to read them. */
async function readFolder(path: string, { level, range, context, text, categorical }: LogOptions): Promise<ReadLog> {
  const { readLog } = await import("../serve/decisions.js");
  const log = new PolicyLog({ level, range, context, text, categorical });
  const memory = new MemoryGuard();
  let waiting = 0;
  const lines = readLog(path, (count) => {
    waiting = count;
  });
  for (const line of lines) {
    try {
      log.add(line);
    } catch (error) {
      throw located(error, `${printable(path)}, the ID ${quote(line.id)}`);
    }
    if (log.rows % 1000 === 0) memory.check();
  }
  if (log.rows === 0) {
    throw new InputError(
      `${printable(path)} holds no choice with a reward yet. With --default-label, a choice is logged once --max-age has passed.`,
      { code: "empty-log" },
    );
  }
  if (waiting > 0) {
    remark(
      `Left out ${plural(waiting, "choice")} that the service has yet to learn. With --default-label, it logs a choice once --max-age has passed, even one that has its reward.`,
    );
  }
  return { log, skipped: { count: 0, messages: [], errors: [] }, unused: [] };
}

function labelOf({ kind, name }: RankedPolicy): string {
  return { ran: "What ran", uniform: "Uniform", fixed: `Always ${quote(name)}`, policy: name }[kind];
}

function table(ranking: readonly RankedPolicy[], level: number): string[] {
  // Two digits of the narrowest interval tell all ends apart.
  const narrowest = Math.min(...ranking.map(({ lower, upper }) => upper - lower || 1));
  const decimals = Math.min(Math.max(0, 1 - Math.floor(Math.log10(narrowest))), 100);
  const figure = (value: number): string => value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "");
  const cells = (estimate: RewardEstimate | undefined): string[] =>
    estimate ? [figure(estimate.reward), `${figure(estimate.lower)} to ${figure(estimate.upper)}`] : ["", ""];
  const interval = `${Number((100 * level).toPrecision(12))}% interval`;
  return aligned([
    ["Policy", "Reward", interval, "Lead", interval, "Effective rows", "Verdict"],
    ...ranking.map((policy) => [
      labelOf(policy),
      ...cells(policy),
      ...cells(policy.lead),
      withThousands(Math.round(policy.effectiveRows)),
      policy.verdict ?? "",
    ]),
  ]);
}

export async function runEvaluate(path: string, saved: readonly string[], flags: EvaluateFlags): Promise<void> {
  const { json, ...options } = flags;
  const bandits = Object.fromEntries(saved.map((file) => [file, loadBandit(file)]));
  const { log, skipped, unused } = await (isFolder(path) ? readFolder : readLogFile)(path, options);
  remarkOn({ codedNotes: [], skipped });
  const { rows, level } = log;
  const ranking = log.rank(bandits);
  const ids = [...log.counts().keys()];
  const actions = ids.length;
  console.log(json ? JSON.stringify({ rows, level, ranking }) : table(ranking, level).join("\n"));

  if (!json) remark(`Judged on ${plural(rows, "row")} with ${plural(actions, "action")}. A lead is over what ran.`);
  if (actions > MOST_FIXED) remark(`Only the ${MOST_FIXED} actions that were taken most often are ranked.`);
  // IDs may differ in nothing else on purpose, as short codes do.
  const spellings = tally(ids.map(fold));
  const alike = ids.filter((id) => spellings.get(fold(id)) !== 1);
  if (alike.length > 0) remark(`${list(alike)} count as different actions, though some differ only in letter case.`);
  // The best policy in doubt, and the user's own.
  const doubted = ranking.filter(({ note }) => note !== undefined);
  for (const policy of doubted.filter(({ kind }, i) => !json && (i === 0 || kind === "policy"))) {
    remark(`${labelOf(policy)}: ${policy.note}`);
  }
  if (saved.length > 0) {
    remark("A bandit that has learned these rows among others looks better here than it is.");
  }
  if (unused.length > 0) {
    remark(
      phrase`For narrower intervals, use ${setting("context")} to name those of ${list(unused)} that were known before the action was chosen.`,
    );
  }
}
