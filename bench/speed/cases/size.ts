import { execFileSync } from "node:child_process";
import { bundle as bundleOf } from "../bundle.js";
import { type Plan, race } from "../race.js";
import { ours, workArguments } from "../sides.js";
import { atMost, figure, ratio, table, time, verdict } from "../tables.js";

export async function memory(plan: Plan): Promise<string> {
  const rows = (plan.smoke ? [600] : [1024, 2048]).map((features) => {
    const cells = [features, 1].map((added) => {
      const given = ["--expose-gc", ...workArguments("memory", { features, added })];
      const perSquare = Number(execFileSync(process.execPath, given, { encoding: "utf8" })) / features ** 2;
      return `${figure(perSquare)}; ${verdict(perSquare, atMost(5))}`;
    });
    return [String(features), ...cells];
  });
  return table("Bytes that a Newton holds, over d²", ["Features", "All in the first row", "Added one by one"], rows);
}

export async function grow(plan: Plan): Promise<string> {
  const features = plan.smoke ? 64 : 2048;
  const sides = ["growing", "fixed"].map((timed) => ours("grow", { features, timed }));
  const [growing, fixed] = await race(sides, { ...plan, rounds: Math.min(plan.rounds, 3) });
  return table(
    "Growing a Newton one feature at a time",
    ["Up to", "Steps that add a feature", "The same steps at fixed sizes", "Ratio"],
    [[String(features), time(growing), time(fixed), ratio(growing, fixed)]],
  );
}

export async function bundle(): Promise<string> {
  const row = (name: string, entry: string, limit?: number): string[] => {
    const { code, gzipped } = bundleOf(entry);
    const judged = limit === undefined ? "" : `; ${verdict(gzipped / 1000, atMost(limit))}`;
    return [name, figure(Buffer.byteLength(code) / 1000), figure(gzipped / 1000) + judged];
  };
  return table(
    "Bundled with the WebAssembly and without the data",
    ["Program", "Minified, KB", "Gzipped, KB"],
    [
      row("River's example", "bench/speed/work/bundled.ts", 20),
      row("The same, with the adaptive and the boosted classifier", "examples/phishing.ts"),
    ],
  );
}
