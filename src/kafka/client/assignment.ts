/** What the members of a group tell each other: version 0 of Kafka's consumer protocol, so its tools can show them. */
import { Reader, Writer } from "@platformatic/kafka";

export const PROTOCOL_TYPE = "consumer";
export const ASSIGNOR = "roundrobin";
const NO_USER_DATA = -1;

export function subscription(topic: string): Buffer {
  return Writer.create().appendInt16(0).appendInt32(1).appendString(topic, false).appendInt32(NO_USER_DATA).buffer;
}

/** Deals a topic's partitions to the members in turn. */
export function deal(
  topic: string,
  partitions: number,
  members: readonly string[],
): { memberId: string; assignment: Buffer }[] {
  return members.toSorted().map((memberId, first) => {
    const count = Math.ceil((partitions - first) / members.length);
    const writer = Writer.create().appendInt16(0).appendInt32(1).appendString(topic, false).appendInt32(count);
    for (let partition = first; partition < partitions; partition += members.length) writer.appendInt32(partition);
    return { memberId, assignment: writer.appendInt32(NO_USER_DATA).buffer };
  });
}

/** The partitions of a topic that an assignment holds. */
export function assignedPartitions(assignment: Buffer, topic: string): number[] {
  if (assignment.length === 0) return [];
  const reader = Reader.from(assignment).skip(2);
  for (let topics = reader.readInt32(); topics > 0; topics--) {
    const name = reader.readString(false);
    const partitions = Array.from({ length: reader.readInt32() }, () => reader.readInt32());
    if (name === topic) return partitions;
  }
  return [];
}
