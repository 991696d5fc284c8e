import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ASSIGNOR, assignedPartitions, deal, PROTOCOL_TYPE, subscription } from "./assignment.js";
import { Channel } from "./channel.js";
import type { Cluster, Role, Topic } from "./cluster.js";
import { isAnswer, isStaleMembership, persist } from "./failures.js";
import { REQUESTS } from "./requests.js";

/** What the group's coordinator checks before it takes a transaction's offsets. */
export interface Member {
  readonly groupId: string;
  readonly memberId: string;
  readonly generationId: number;
}

export interface GroupSettings {
  readonly group: string;
  readonly sessionTimeout: number;
  readonly log: (message: string) => void;
}

/** A request to join is answered only when every member has asked, or has had a session's time to. */
const JOIN_MARGIN_MS = 15_000;
/** Leaving only spares the others a wait, so it is not worth a long one. */
const LEAVE_MS = 5000;

/** A worker's place in its consumer group. It outlasts a change of coordinator, with no rebalance. */
export class Group {
  private readonly beats: EventEmitter = new EventEmitter().setMaxListeners(0);
  private readonly coordinator: Role;
  private memberId = "";
  /** There is none while the worker has yet to join, or to join again. */
  private member: Member | undefined = undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly settings: GroupSettings,
    private readonly input: Topic,
    private readonly assigned: (partitions: readonly number[], member: Member) => void,
  ) {
    this.coordinator = cluster.coordinator("GROUP", settings.group);
  }

  /** Stays in the group until `signal` aborts, and then leaves it. */
  async attend(signal: AbortSignal): Promise<void> {
    const channel = new Channel(this.cluster, this.settings.sessionTimeout + JOIN_MARGIN_MS);
    signal.addEventListener("abort", () => channel.close(signal.reason));
    const log = (message: string): void => this.settings.log(`Group: ${message}`);
    try {
      await persist(() => this.stay(channel, signal), signal, log);
    } finally {
      channel.close();
    }
    await this.leave();
  }

  /** Waits until the coordinator next says that the latest assignment stands. */
  async confirmed(signal: AbortSignal): Promise<void> {
    await once(this.beats, "beat", { signal }).catch(() => signal.throwIfAborted());
  }

  private async stay(channel: Channel, signal: AbortSignal): Promise<void> {
    const interval = Math.min(1000, this.settings.sessionTimeout / 4);
    while (!signal.aborted) {
      try {
        await (this.member ? this.beat(channel, this.member) : this.join(channel));
      } catch (error) {
        if (!isStaleMembership(error)) throw error;
        if (isAnswer(error, "UNKNOWN_MEMBER_ID")) this.memberId = "";
        this.member = undefined;
      }
      if (this.member === undefined) continue;
      this.beats.emit("beat");
      await sleep(interval, undefined, { signal }).catch(() => {});
    }
  }

  private beat(channel: Channel, { groupId, generationId, memberId }: Member): Promise<unknown> {
    return channel.to(this.coordinator, (link) => link.send(REQUESTS.heartbeat, groupId, generationId, memberId, null));
  }

  private async join(channel: Channel): Promise<void> {
    const { group: groupId, sessionTimeout: timeout } = this.settings;
    const { name, partitions } = this.input;
    const protocols = [{ name: ASSIGNOR, metadata: subscription(name) }];
    const request = [groupId, timeout, timeout, this.memberId, null, PROTOCOL_TYPE] as const;
    const joined = await channel.to(this.coordinator, (link) =>
      link.sendAllowing(["MEMBER_ID_REQUIRED"], REQUESTS.joinGroup, ...request, protocols),
    );
    const { generationId, members, errorCode } = joined;
    const memberId = joined.memberId ?? "";
    this.memberId = memberId;
    // A newcomer is first given an ID, and must ask again with it.
    if (errorCode !== 0) return;
    // Only the group's leader is told the members.
    const shares = deal(
      name,
      partitions,
      members.map((member) => member.memberId),
    );
    const { assignment } = await channel.to(this.coordinator, (link) =>
      link.send(REQUESTS.syncGroup, groupId, generationId, memberId, null, PROTOCOL_TYPE, ASSIGNOR, shares),
    );
    this.member = { groupId, memberId, generationId };
    this.assigned(assignedPartitions(assignment, name), this.member);
  }

  private async leave(): Promise<void> {
    const { memberId, settings } = this;
    if (memberId === "") return;
    const channel = new Channel(this.cluster);
    const timer = setTimeout(() => channel.close(), LEAVE_MS);
    await channel
      .to(this.coordinator, (link) => link.send(REQUESTS.leaveGroup, settings.group, [{ memberId }]))
      .catch((error: Error) => settings.log(`Group: ${error.message}`));
    clearTimeout(timer);
    channel.close();
  }
}
