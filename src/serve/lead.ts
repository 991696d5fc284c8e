import { Worker } from "node:worker_threads";
import type { Database } from "./database.js";
import type { Lead } from "./lead-worker.js";

/** The latest decisions are judged: at most so many, and about so many characters of them. */
const MOST_LINES = 10_000;
const MOST_CHARACTERS = 4_000_000;
/** The thread rests this many times as long as it has worked. */
const REST = 4;

/** A bandit's lead over a uniform choice. It is worked out only while someone asks, and is as old as the last answer. */
export class LeadKeeper {
  private lead: Lead | undefined = undefined;
  private worker: Worker | undefined = undefined;
  /** The time of the last decision that was judged, and its number. */
  private judged = "";
  private restsUntil = 0;

  constructor(
    private readonly database: Database,
    private readonly log: (message: string) => void,
  ) {}

  get(): Lead | undefined {
    if (this.worker === undefined && performance.now() >= this.restsUntil) this.refresh();
    return this.lead;
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
  }

  private refresh(): void {
    const { database } = this;
    const last = database.get<[number, number, number]>(
      "SELECT n, time, length(line) FROM decisions ORDER BY n DESC LIMIT 1",
    );
    if (last === undefined || last.join() === this.judged) return;
    this.judged = last.join();
    const count = Math.min(MOST_LINES, Math.ceil(MOST_CHARACTERS / last[2]));
    const [lines] = database.get("SELECT group_concat(line) FROM decisions WHERE n > ?", last[0] - count) as [string];
    const start = performance.now();
    this.worker = new Worker(new URL("./lead-worker.js", import.meta.url), { workerData: `[${lines}]`, execArgv: [] })
      .on("message", (lead: Lead) => {
        this.lead = lead;
      })
      .on("error", (error) => this.log(`The lead over a uniform choice is not known: ${error.message}`))
      .on("exit", () => {
        this.worker = undefined;
        this.restsUntil = performance.now() + REST * (performance.now() - start);
      });
  }
}
