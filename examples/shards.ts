/** Four processes each see a quarter of the clicks. After every round they merge, and all go on from the result. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { AdaptiveClassifier, LogLoss, load, merge, save } from "online-newton";

type Click = [x: { ad: string; hour: number }, clicked: boolean];

/** A stand-in for a process's own traffic. */
function clicks(count: number): Click[] {
  return Array.from({ length: count }, () => {
    const [ad, hour] = [Math.floor(200 * Math.random()), Math.floor(24 * Math.random())];
    const odds = Math.exp(2 * Math.sin(ad) + hour / 12 - 2);
    return [{ ad: `ad ${ad}`, hour }, Math.random() < odds / (1 + odds)];
  });
}

function learnRound(saved: string): string {
  const model = load(saved, { as: AdaptiveClassifier });
  for (const [x, clicked] of clicks(250)) model.learnOne(x, clicked);
  return save(model);
}

async function coordinate(): Promise<void> {
  const workers = Array.from({ length: 4 }, () => fork(fileURLToPath(import.meta.url), ["worker"]));
  let base = new AdaptiveClassifier();
  let alone = save(base);
  for (let round = 0; round < 8; round++) {
    for (const worker of workers) worker.send(save(base));
    const replies = await Promise.all(workers.map((worker) => once(worker, "message")));
    base = merge(
      replies.map(([saved]) => load(saved, { as: AdaptiveClassifier })),
      { base },
    );
    alone = learnRound(alone);
  }
  for (const worker of workers) worker.disconnect();

  const later = clicks(20_000);
  for (const [name, model] of Object.entries({ Alone: load(alone, { as: AdaptiveClassifier }), Merged: base })) {
    const [frozen, metric] = [model.freeze(), new LogLoss()];
    for (const [x, clicked] of later) metric.update(clicked, frozen.predictProbaOne(x));
    console.log(`${name}: ${metric}`);
  }
}

if (process.argv[2] === "worker") process.on("message", (saved: string) => process.send?.(learnRound(saved)));
else await coordinate();
