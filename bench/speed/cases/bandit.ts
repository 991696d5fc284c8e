import { execFileSync } from "node:child_process";
import type { Plan } from "../race.js";
import { workArguments } from "../sides.js";
import { below, duration, figure, table, verdict } from "../tables.js";
import type { BanditCosts } from "../work/bandit.js";

const WORLDS = [
  { name: "100 actions, 100 numbers of context", world: "numbers", events: 10_000, megabytes: 50 },
  { name: "20 of 3,000 films with genres, and user IDs", world: "films", events: 100_000, megabytes: 100 },
];

export async function bandit(plan: Plan): Promise<string> {
  const rows = WORLDS.map(({ name, world, events: full, megabytes }) => {
    const events = plan.smoke ? 100 : full;
    const given = ["--expose-gc", ...workArguments("bandit", { world, events })];
    const costs: BanditCosts = JSON.parse(execFileSync(process.execPath, given, { encoding: "utf8" }));
    return [
      name,
      figure(events),
      `${figure(costs.bytes / 1e6)}; ${verdict(costs.bytes / 1e6, below(megabytes))}`,
      figure(costs.savedBytes / 1e6),
      `${figure(costs.choose * 1e3)}; ${verdict(costs.choose * 1e3, below(5))}`,
      duration(costs.learn),
      figure(costs.gain),
    ];
  });
  const header = ["Problem", "Events", "Held, MB", "Saved, MB", "A choice, ms", "A reward", "Reward over uniform"];
  return table("Large bandits, in CPU time", header, rows);
}
