import { EventEmitter, once } from "node:events";
import { Consumer } from "@platformatic/kafka";
import { disconnect, guarded } from "./client.js";
import { persist } from "./failures.js";
import type { Settings } from "./settings.js";

/** What the group's coordinator checks before it takes a transaction's offsets. */
export interface Member {
  readonly groupId: string;
  readonly memberId: string | null;
  readonly generationId: number;
  readonly coordinatorId: number | null;
}

/** A worker's place in its consumer group. */
export class Group {
  private readonly beats: EventEmitter = new EventEmitter().setMaxListeners(0);
  private memberId: string | null = null;

  constructor(
    private readonly settings: Settings,
    private readonly assigned: (partitions: readonly number[], member: Member) => void,
  ) {}

  /** Stays in the group until `signal` aborts, and then leaves it. */
  attend(signal: AbortSignal): Promise<void> {
    return persist(
      () => this.session(signal),
      signal,
      (message) => this.settings.log(`Group: ${message}`),
    );
  }

  /** Waits until the coordinator next says that the latest assignment stands. */
  async confirmed(signal: AbortSignal): Promise<void> {
    await once(this.beats, "beat", { signal }).catch(() => signal.throwIfAborted());
  }

  /** One client's membership. It stops its heartbeats for good at the first fault, so each fault needs a new one. */
  private async session(signal: AbortSignal): Promise<void> {
    const { client, group, input, sessionTimeout } = this.settings;
    const consumer = guarded(
      new Consumer({
        ...client,
        groupId: group,
        sessionTimeout,
        rebalanceTimeout: sessionTimeout,
        heartbeatInterval: Math.min(1000, Math.floor(sessionTimeout / 4)),
        // A request to join is answered only when every member has asked.
        requestTimeout: sessionTimeout + 15_000,
      }),
    );
    consumer.topics.track(input);
    // Under its old ID, the group need not wait for this worker's earlier self to time out.
    consumer.memberId = this.memberId;
    consumer.on("consumer:heartbeat:end", () => this.beats.emit("beat"));
    consumer.on("consumer:group:join", () => {
      const { memberId, generationId, coordinatorId, assignments } = consumer;
      const partitions = assignments?.find(({ topic }) => topic === input)?.partitions ?? [];
      this.assigned(partitions, { groupId: group, memberId, generationId, coordinatorId });
      this.beats.emit("beat");
    });
    const ended = new AbortController();
    try {
      await new Promise<void>((resolve, reject) => {
        consumer.on("error", reject).on("consumer:heartbeat:error", ({ error }) => reject(error));
        consumer.joinGroup({}).catch(reject);
        signal.addEventListener("abort", () => resolve(), { signal: ended.signal });
      });
      await consumer.leaveGroup();
    } finally {
      ended.abort();
      this.memberId = consumer.memberId;
      disconnect(consumer);
    }
  }
}
