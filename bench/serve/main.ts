/**
 * The rate and latency of durable events, the memory of waiting rows, and the time to restart. It needs Linux, and puts
 * its folders in TMPDIR, which should be on a real disk.
 *
 *     npm run bench:serve -- [--events 100000] [--waiting 1000000] [--rounds 3]
 */
import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { uniform } from "../speed/data.js";
import { post } from "./load.js";
import { Server } from "./server.js";

const CONNECTIONS = 64;
/** A late label comes so many rows after its own, by when that row is on disk. */
const DELAY = 5000;

const count = (usual: number) => ({ type: "string", default: String(usual) }) as const;
const { values } = parseArgs({ options: { events: count(100_000), waiting: count(1_000_000), rounds: count(3) } });
const [events, waiting, rounds] = [values.events, values.waiting, values.rounds].map(Number);

const scratch: string = mkdtempSync(join(tmpdir(), "bench-serve-"));
const started: Server[] = [];
process.once("exit", () => {
  for (const { child } of started) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true });
});

function tracked(server: Server): Server {
  started.push(server);
  return server;
}

const random: () => number = uniform(1);

function row(): { features: Record<string, number>; label: boolean } {
  const features = Object.fromEntries(Array.from({ length: 9 }, (_, i) => [`x${i}`, Math.round(1e5 * random()) / 1e3]));
  return { features, label: features.x0 + features.x1 + 50 * random() > 125 };
}

const withId = (): object => ({ id: randomUUID(), ...row() });
const unlabelled = (): object => ({ id: randomUUID(), features: row().features });

function late(): () => object {
  const labels: object[] = [];
  let [sent, taken] = [0, 0];
  return () => {
    if (sent++ % 2 === 1 && labels.length - taken > DELAY) return labels[taken++];
    const [id, { features, label }] = [randomUUID(), row()];
    labels.push({ id, label });
    return { id, features };
  };
}

/** The kernel's figures of a process: its CPU time in seconds, and the most memory that it has held, in MB. */
function usage({ child }: Server): { seconds: number; megabytes: number } {
  const [user, system] = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1];
  return { seconds: (Number(user) + Number(system)) / 100, megabytes: (1024 * Number(peak)) / 1e6 };
}

function quantile(figures: readonly number[], share: number): number {
  return figures.toSorted((a, b) => a - b)[Math.floor(share * figures.length)];
}

async function race(server: Server, next: () => object): Promise<Record<"rate" | "median" | "p99" | "cpu", number>> {
  const bodies = (length: number): Iterator<string> => Array.from({ length }, () => JSON.stringify(next())).values();
  const address = await server.address;
  await post(address, bodies(events / 5), CONNECTIONS);
  const timed = bodies(events);
  const [start, before] = [performance.now(), usage(server).seconds];
  const times = await post(address, timed, CONNECTIONS);
  const rate = (1000 * events) / (performance.now() - start);
  const cpu = (1e6 * (usage(server).seconds - before)) / events;
  await server.stop();
  return { rate, median: quantile(times, 0.5), p99: quantile(times, 0.99), cpu };
}

async function rates(): Promise<void> {
  const service = (): Server => Server.on(join(scratch, randomUUID()), "--task binary");
  const empty = (): Server => new Server(["--import", "tsx", fileURLToPath(new URL("empty.ts", import.meta.url))]);
  const cases: [name: string, server: () => Server, events: () => () => object][] = [
    ["An empty handler", empty, () => withId],
    ["Features and a label", service, () => row],
    ["The same with an ID", service, () => withId],
    ["Rows and their late labels", service, late],
  ];
  const runs = cases.map((): Awaited<ReturnType<typeof race>>[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, [, server, make]] of cases.entries()) runs[i].push(await race(tracked(server()), make()));
  }
  console.log(
    "| Events | Per second | Share | Median | 99th percentile | The server's CPU time |\n|---|---|---|---|---|---|",
  );
  for (const [i, [name]] of cases.entries()) {
    const middle = (figure: keyof (typeof runs)[0][0], of = runs[i]): number =>
      quantile(
        of.map((run) => run[figure]),
        0.5,
      );
    const share = middle("rate") / middle("rate", runs[0]);
    const cells = [
      Math.round(middle("rate")),
      share.toFixed(2),
      `${middle("median").toFixed(1)} ms`,
      `${middle("p99").toFixed(1)} ms`,
    ];
    console.log(`| ${name} | ${cells.join(" | ")} | ${middle("cpu").toFixed(0)} µs |`);
  }
}

/** Fills a folder in three steps, and after each kills its server and starts another. */
async function growth(): Promise<void> {
  const folder = join(scratch, "waiting");
  let server = tracked(Server.on(folder, "--task binary"));
  let sent = 0;
  console.log("\n| Waiting rows | Peak memory | On disk | Restart after SIGKILL |\n|---|---|---|---|");
  for (const goal of [waiting / 100, waiting / 10, waiting]) {
    function* lists(): Generator<string> {
      for (; sent < goal; sent += 100) yield JSON.stringify(Array.from({ length: 100 }, unlabelled));
    }
    await post(await server.address, lists(), 1);
    const { megabytes } = usage(server);
    await server.stop("SIGKILL");
    const start = performance.now();
    server = tracked(Server.on(folder));
    const address = await server.address;
    const restart = performance.now() - start;
    const status = await (await fetch(`${address}/status`)).json();
    if (status.waiting !== sent) throw new Error(`${status.waiting} rows wait, where ${sent} were sent.`);
    const disk = readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0) / 1e6;
    console.log(`| ${sent} | ${megabytes.toFixed(0)} MB | ${disk.toFixed(0)} MB | ${restart.toFixed(0)} ms |`);
  }
  await server.stop();
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}, the median of ${rounds} rounds\n`);
if (events > 0) await rates();
if (waiting > 0) await growth();
