/** A record that was read from a topic. */
export interface Fetched {
  readonly offset: bigint;
  /** Milliseconds since 1970. */
  readonly time: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
}

/** A record to write. With no value it deletes its key from a compacted topic. */
export interface Outgoing {
  readonly key: Buffer | undefined;
  readonly value: Buffer | undefined;
  readonly headers?: Map<Buffer, Buffer>;
}

/** An upper bound on what a record takes in a batch, its lengths, offset and time included. */
export function recordBytes({ key, value, headers }: Outgoing): number {
  let bytes = 32 + (key?.length ?? 0) + (value?.length ?? 0);
  if (headers) for (const [name, text] of headers) bytes += 10 + name.length + text.length;
  return bytes;
}
