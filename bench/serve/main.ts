/**
 * The rate and latency of durable events, the memory of waiting rows, and the time to restart. It needs Linux, and puts
 * its folders in TMPDIR, which should be on a real disk.
 *
 *     npm run bench:serve -- [--events 100000] [--waiting 1000000] [--rounds 3] [--delay 5000]
 */
import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { uniform } from "../speed/data.js";
import { atLeast, below, verdict } from "../speed/tables.js";
import { post } from "./load.js";
import { Server } from "./server.js";

const CONNECTIONS = 64;

const count = (usual: number) => ({ type: "string", default: String(usual) }) as const;
const { values } = parseArgs({
  options: { events: count(100_000), waiting: count(1_000_000), rounds: count(3), delay: count(5000) },
});
const [events, waiting, rounds] = [values.events, values.waiting, values.rounds].map(Number);
/** A late label comes so many rows after its own. After 5,000 that row is on disk and in memory, and after 7,000 only on disk. */
const delay: number = Number(values.delay);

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
    if (sent++ % 2 === 1 && labels.length - taken > delay) return labels[taken++];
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
  return figures.toSorted((a, b) => a - b)[Math.min(Math.floor(share * figures.length), figures.length - 1)];
}

/** A label that finds no row, or an event that is taken for a resent one, gets 200 too, and would be cheap. */
async function checkTaken(address: string): Promise<void> {
  const response = await fetch(`${address}/status`);
  if (response.status === 404) return;
  const { rows, waiting, counts } = await response.json();
  if (rows + waiting + counts.learned === counts.events) return;
  throw new Error(`Some events taught nothing: ${JSON.stringify(counts)}`);
}

type Figures = Record<"rate" | "median" | "p99" | "longest" | "cpu", number>;

async function race(server: Server, next: () => object): Promise<Figures> {
  const bodies = (length: number): Iterator<string> => Array.from({ length }, () => JSON.stringify(next())).values();
  const address = await server.address;
  await post(address, bodies(events / 5), CONNECTIONS);
  const timed = bodies(events);
  const [start, before] = [performance.now(), usage(server).seconds];
  const times = await post(address, timed, CONNECTIONS);
  const rate = (1000 * events) / (performance.now() - start);
  const cpu = (1e6 * (usage(server).seconds - before)) / events;
  await checkTaken(address);
  await server.stop();
  return { rate, median: quantile(times, 0.5), p99: quantile(times, 0.99), longest: quantile(times, 1), cpu };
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
  const runs = cases.map((): Figures[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, [, server, make]] of cases.entries()) runs[i].push(await race(tracked(server()), make()));
  }
  console.log(
    "| Events | Per second | Share | Median | 99th percentile | Longest | The server's CPU time |\n|---|---|---|---|---|---|---|",
  );
  for (const [i, [name]] of cases.entries()) {
    const middle = (figure: keyof Figures, of = runs[i]): number =>
      quantile(
        of.map((run) => run[figure]),
        0.5,
      );
    const share = middle("rate") / middle("rate", runs[0]);
    const cells = [
      Math.round(middle("rate")),
      i === 0 ? "1" : `${share.toFixed(2)}; ${verdict(share, atLeast(0.25), atLeast(0.5))}`,
      ...(["median", "p99", "longest"] as const).map((figure) => `${middle(figure).toFixed(1)} ms`),
    ];
    console.log(`| ${name} | ${cells.join(" | ")} | ${middle("cpu").toFixed(0)} µs |`);
  }
}

/** Fills a folder in three steps, and after each kills its server and starts another. */
async function growth(): Promise<void> {
  const folder = join(scratch, "waiting");
  let server = tracked(Server.on(folder, "--task binary"));
  let sent = 0;
  console.log(
    "\n| Waiting rows | Peak memory | On disk | Restart after SIGKILL | Its CPU time |\n|---|---|---|---|---|",
  );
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
    const { seconds } = usage(server);
    const status = await (await fetch(`${address}/status`)).json();
    if (status.waiting !== sent) throw new Error(`${status.waiting} rows wait, where ${sent} were sent.`);
    const disk = readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0) / 1e6;
    const memory = `${megabytes.toFixed(0)} MB; ${verdict(megabytes, below(300))}`;
    console.log(
      `| ${sent} | ${memory} | ${disk.toFixed(0)} MB | ${restart.toFixed(0)} ms | ${(1000 * seconds).toFixed(0)} ms |`,
    );
  }
  await server.stop();
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}, the median of ${rounds} rounds\n`);
if (events > 0) await rates();
if (waiting > 0) await growth();
