/** The processes that take turns: a fresh Node for each of our workloads, and one Python for all of the peers'. */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { python } from "../../scripts/peers.js";
import type { Request } from "./work/serve.js";

export interface Side {
  readonly name: string;
  ask<Answer>(request: Request): Promise<Answer>;
  close(): void;
}

export type Settings = Record<string, string | number>;

class Child {
  private readonly input: NodeJS.WritableStream;
  private readonly answers: AsyncIterator<string>;

  constructor(
    readonly name: string,
    [command, ...rest]: string[],
    env: NodeJS.ProcessEnv = process.env,
  ) {
    const child = spawn(command, rest, { env, stdio: ["pipe", "pipe", "inherit"] });
    this.input = child.stdin;
    this.answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  }

  async ask<Answer>(request: object): Promise<Answer> {
    this.input.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await this.answers.next();
    if (done) throw new Error(`${this.name} ended without an answer.`);
    return JSON.parse(value);
  }

  close(): void {
    this.input.end();
  }
}

/** Node's arguments for a file in work/. */
export function workArguments(work: string, settings: Settings): string[] {
  const pairs = Object.entries(settings).map(([name, value]) => `${name}=${value}`);
  return ["--import", "tsx", `bench/speed/work/${work}.ts`, ...pairs];
}

/** One of our workloads, in a process of its own so that it inherits no other's compiled code. */
export function ours(work: string, settings: Settings): Side {
  const given = workArguments(work, settings);
  return new Child(`node ${given.join(" ")}`, [process.execPath, ...given, "--serve"]);
}

let peers: Child | undefined;

function peersChild(): Child {
  // These two would hold OpenBLAS to an older processor's kernel.
  const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...env } = process.env;
  peers ??= new Child("Python", [python(), "bench/speed/peers/serve.py"], { ...env, OPENBLAS_NUM_THREADS: "1" });
  return peers;
}

/** One of the workloads in peers/serve.py, started afresh on `data`. */
export async function peer(work: string, data: unknown): Promise<Side> {
  await peersChild().ask({ ask: "start", work, data });
  return { name: `Python's ${work}`, ask: (request) => peersChild().ask({ ...request, work }), close(): void {} };
}

export function peerVersions(): Promise<string[]> {
  return peersChild().ask({ ask: "versions" });
}

export function closePeers(): void {
  peers?.close();
}
