import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const MAIN: string = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const running: Set<Command> = new Set();

/** `online-newton kafka` in a process of its own. */
export class Command {
  /** All that it has printed. */
  output = "";
  readonly exited: Promise<number | null>;
  private readonly child: ChildProcess;

  constructor(
    flags: Record<string, string | number | true | undefined>,
    environment: Record<string, string> = {},
    [node, ...program]: readonly string[] = [process.execPath, MAIN],
  ) {
    const given = Object.entries(flags).filter(([, value]) => value !== undefined);
    const words = given.map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
    this.child = spawn(node, [...program, "kafka", ...words], { env: { ...process.env, ...environment } });
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.on("data", (text) => {
        this.output += text;
      });
    }
    this.exited = once(this.child, "close").then(([code]) => code);
    running.add(this);
  }

  static async killAll(): Promise<void> {
    await Promise.all([...running].map((command) => command.signal("SIGKILL").exited));
    running.clear();
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** The partitions of its latest assignment. */
  get partitions(): number[] {
    return JSON.parse([...this.output.matchAll(/assigns the partitions (\[.*\])/g)].at(-1)?.[1] ?? "[]");
  }

  signal(name: NodeJS.Signals): this {
    this.child.kill(name);
    return this;
  }
}
