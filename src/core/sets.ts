/** A noncharacter: Unicode keeps it for a program's inner use, so no real text holds one. */
const MARK = "\uffff";

/**
 * A set of strings as one text, which a row can hold in one place. Order and repeats leave no trace.
 * A model takes each member as a category that is there, and every other as one that is not.
 */
export function packSet(members: Iterable<string>): string {
  const distinct = new Set<string>();
  for (const member of members) if (member !== "") distinct.add(member.replaceAll(MARK, "\ufffd"));
  return MARK + [...distinct].sort().join(MARK);
}

export function isSet(text: string): boolean {
  return text.charCodeAt(0) === 0xffff;
}

/** The members of a packed set, sorted. */
export function membersOf(text: string): string[] {
  return text.length === 1 ? [] : text.slice(1).split(MARK);
}
