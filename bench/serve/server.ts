import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const MAIN: string = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** A server in a process of its own, which prints its address once it listens. */
export class Server {
  /** What it has written to standard error. */
  remarks = "";
  readonly child: ChildProcess;
  /** Fails if it ends before it listens. */
  readonly address: Promise<string>;
  private readonly exited: Promise<number | null>;

  constructor(words: readonly string[], environment: Record<string, string> = {}) {
    this.child = spawn(process.execPath, words, { env: { ...process.env, ...environment } });
    this.child.stderr?.on("data", (text) => {
      this.remarks += text;
    });
    this.exited = once(this.child, "close").then(([code]) => code);
    this.address = new Promise((resolve, reject) => {
      this.child.stdout?.once("data", (line) => resolve(/http:\S+/.exec(line)?.[0] as string));
      this.exited.then((code) => reject(new Error(`The server ended with ${code}: ${this.remarks}`)));
    });
    this.address.catch(() => {});
  }

  /** The built `online-newton serve`, on a free port. */
  static on(folder: string, flags = "", environment: Record<string, string> = {}): Server {
    return new Server([MAIN, "serve", folder, "--port", "0", ...flags.split(" ").filter(Boolean)], environment);
  }

  /** Gives its exit status. */
  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    this.child.kill(signal);
    return this.exited;
  }
}
