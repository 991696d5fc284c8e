/** The boosted models beside River's forest, each learning the same stream from its first row to its last. */
import { execFileSync } from "node:child_process";
import { type Plan, takeTurns } from "../race.js";
import { ours, peer, workArguments } from "../sides.js";
import { STREAMS, type StreamName, streamRows } from "../streams.js";
import { atLeast, atMost, duration, figure, table, verdict } from "../tables.js";

const TARGETS = { weather: [atLeast(4), atLeast(10)], pm25: [atLeast(50), atLeast(100)] };
const NAMES = Object.keys(STREAMS) as StreamName[];

function settingsOf({ data = "", smoke }: Plan, stream: StreamName): { folder: string; stream: string; rows: number } {
  return { folder: data, stream, rows: smoke ? 200 : Number.POSITIVE_INFINITY };
}

const titled = (plan: Plan, stream: StreamName): string => (plan.data ? stream : `made up, ${STREAMS[stream]}`);

export async function boosted(plan: Plan): Promise<string> {
  const lines: string[][] = [];
  for (const stream of NAMES) {
    const settings = settingsOf(plan, stream);
    const rows = streamRows(settings.folder, stream, settings.rows);
    const sides = ["wasm", "js"].map((kernel) => ours("boosted", { ...settings, kernel }));
    for (const side of sides) await side.ask({ ask: "seconds", count: 0 });
    const calls = (await sides[0].ask<number[]>({ ask: "result" })).sort((a, b) => a - b);
    await sides[1].ask({ ask: "result" });
    sides.push(await peer("river_forest", rows));
    // The sides take the stream in turns, so that a slow moment of the machine falls on all of them.
    const count = Math.floor(rows.length / plan.rounds);
    const turns = await takeTurns(
      sides.map((side) => () => side.ask<number>({ ask: "seconds", count })),
      plan.rounds,
    );
    for (const side of sides) side.close();
    const [wasm, twin, river] = turns.map((seconds) => seconds.reduce((a, b) => a + b) / (count * plan.rounds));
    const ratio = `${figure(river / wasm)}${plan.data ? `; ${verdict(river / wasm, ...TARGETS[stream])}` : ""}`;
    const spread = [0.5, 0.999, 1].map((share) => duration(calls[Math.ceil(share * calls.length) - 1]));
    lines.push([titled(plan, stream), ...[wasm, twin, river].map(duration), ratio, ...spread]);
  }
  const header = [
    "Stream",
    "Ours",
    "With the trees' twin",
    "River's forest",
    "River ÷ ours",
    "Median",
    "99.9%",
    "Longest",
  ];
  return table("Boosted models: predict and learn a row", header, lines);
}

export async function boostedMemory(plan: Plan): Promise<string> {
  const lines = NAMES.map((stream) => {
    const argv = ["--expose-gc", ...workArguments("boosted-memory", settingsOf(plan, stream))];
    const bytes: number[] = JSON.parse(execFileSync(process.execPath, argv, { encoding: "utf8" }));
    const growth = Math.max(...bytes.slice(5)) / Math.max(...bytes.slice(0, 5));
    return [
      titled(plan, stream),
      ...bytes.map((held) => figure(held / 1e6)),
      `${figure(growth)}; ${verdict(growth, atMost(1.25))}`,
    ];
  });
  const passes = Array.from({ length: 10 }, (_, pass) => String(pass + 1));
  return table(
    "Boosted models: MB held after each pass",
    ["Stream", ...passes, "The later half's most ÷ the earlier's"],
    lines,
  );
}
