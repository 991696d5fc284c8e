import type { Readable } from "node:stream";

/** A pipe can be read again until it has brought this many bytes. */
const MOST_HELD = 8_000_000;
/** How long a pipe gets to bring what follows. */
const AHEAD_MS = 500;
const LINE_FEED = 10;

/** Standard input or a named pipe, which holds its first bytes so that it can be read again from its start. */
export class Pipe {
  bytes = 0;
  hasEnded = false;
  private readonly held: Buffer[] = [];
  /** The chunks that are held no longer. */
  private dropped = 0;
  private readonly chunks: AsyncIterator<Buffer>;
  private pending: Promise<void> | undefined = undefined;

  constructor(private readonly stream: Readable) {
    this.chunks = stream[Symbol.asyncIterator]();
  }

  /** Whether a reader has asked for more than has come. */
  get isWaiting(): boolean {
    return this.pending !== undefined;
  }

  get holdsAll(): boolean {
    return this.dropped === 0;
  }

  /** The whole lines that have come so far. */
  lines(): Buffer {
    const all = Buffer.concat(this.held);
    return this.hasEnded ? all : all.subarray(0, all.lastIndexOf(LINE_FEED) + 1);
  }

  /** Takes in what comes in a short while, as far as it can be held. */
  async readAhead(): Promise<void> {
    const late = new Promise<boolean>((resolve) => setTimeout(resolve, AHEAD_MS, true).unref());
    while (!this.hasEnded && this.bytes < MOST_HELD) if (await Promise.race([this.pull(), late])) return;
  }

  /** Every byte from the start. `destroy` ends this reading, and leaves the pipe open for another. */
  read(): AsyncIterable<Buffer> & { destroy(): void } {
    let [next, isOpen] = [0, true];
    let wake = (): void => {};
    const take = async (): Promise<IteratorResult<Buffer>> => {
      while (isOpen && !this.hasEnded && next === this.dropped + this.held.length) {
        await new Promise<void>((resolve, reject) => {
          wake = resolve;
          this.pull().then(resolve, reject);
        });
      }
      const value = isOpen ? this.held[next++ - this.dropped] : undefined;
      if (value === undefined) return { done: true, value };
      if (this.bytes >= MOST_HELD && next === this.dropped + this.held.length) {
        this.dropped += this.held.splice(0).length;
      }
      return { done: false, value };
    };
    const destroy = (): void => {
      isOpen = false;
      wake();
    };
    return { [Symbol.asyncIterator]: () => ({ next: take }), destroy };
  }

  close(): void {
    this.stream.destroy();
  }

  private pull(): Promise<void> {
    this.pending ??= this.chunks.next().then(({ done, value }) => {
      this.pending = undefined;
      this.hasEnded = done === true;
      if (done) return;
      this.held.push(value);
      this.bytes += value.length;
    });
    return this.pending;
  }
}
