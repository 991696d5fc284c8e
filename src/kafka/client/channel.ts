import type { Cluster, Holder, Role } from "./cluster.js";
import { isAnswer, KafkaError, retry } from "./failures.js";
import type { Link, Links } from "./link.js";
import { addressText } from "./options.js";

/** How long a request is repeated at a broker's invitation, before the failure is reported. */
const PATIENCE_MS = 10_000;
const WATCH_MS = 1000;

/** Sends requests to leaders and coordinators, on connections of its own, and follows them when they move. */
export class Channel {
  private readonly links: Links;
  private readonly waiting: Set<(reason: unknown) => void> = new Set();

  constructor(
    private readonly cluster: Cluster,
    requestTimeout?: number,
  ) {
    this.links = cluster.newLinks(requestTimeout);
  }

  /**
   * A request that got no answer is never repeated here. It may yet arrive, and a late end of a transaction would end
   * the next one. The caller starts afresh, which fences it.
   */
  to<Result>(role: Role, request: (link: Link, epoch: number) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      const attempt = (): Promise<Result> => this.attempt(role, request);
      retry(attempt, ({ retriable }) => retriable, PATIENCE_MS)
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
  }

  /** Requests that are under way fail at once, with `reason`. */
  close(reason: unknown = new KafkaError("Kafka gave no answer in time.")): void {
    for (const reject of this.waiting) reject(reason);
    this.links.close();
  }

  private async attempt<Result>(role: Role, request: (link: Link, epoch: number) => Promise<Result>): Promise<Result> {
    let watch: NodeJS.Timeout | undefined;
    try {
      const holder = await role.locate();
      watch = setInterval(() => this.abandonIfReplaced(role, holder), WATCH_MS);
      return await request(await this.links.to(holder), holder.epoch);
    } catch (error) {
      if (!isAnswer(error, "CONCURRENT_TRANSACTIONS")) role.doubt();
      throw this.cluster.excuse(error);
    } finally {
      clearInterval(watch);
    }
  }

  /** A paused broker neither answers nor hangs up. The others notice that well before a request would time out. */
  private async abandonIfReplaced(role: Role, holder: Holder): Promise<void> {
    const now = await role.locate().catch(() => holder);
    if (addressText(now) === addressText(holder)) return;
    this.links.drop(holder, `It gave no answer, and ${addressText(now)} has taken over.`);
  }
}
