import { ReadError } from "../problems.js";
import { LINE_FEED } from "./lines.js";

const [TAB, SPACE, QUOTE, COMMA, BACKSLASH] = [9, 32, 34, 44, 92];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];
/** With more white space than this before its first object, a text is not taken for an array. */
const LONGEST_LEAD = 1 << 16;

type Bytes = AsyncIterableIterator<Uint8Array>;

/** Rewrites a JSON array so that each item is one line. It finds only where items end: `JSON.parse` checks them. */
class Unwrapper {
  /** 0 outside the array, and 1 between its items. */
  depth = 0;
  private opened = false;
  private inItem = false;
  private quoted = false;
  private escaped = false;
  /** Whether something other than an array has followed the array. */
  stray = false;

  rewrite(chunk: Uint8Array): Uint8Array {
    const output = new Uint8Array(2 * chunk.length);
    let size = 0;
    for (let at = 0; at < chunk.length && !this.stray; at++) {
      const byte = chunk[at];
      if (this.quoted) {
        // A line end is no more allowed in a string than a tab is, and the tab spoils only this item.
        output[size++] = byte < SPACE ? TAB : byte;
        this.quoted = this.escaped || byte !== QUOTE;
        this.escaped = !this.escaped && byte === BACKSLASH;
      } else if (byte <= SPACE) {
        if (this.inItem && output[size - 1] !== SPACE) output[size++] = SPACE;
      } else if (this.depth === 0) {
        this.depth = Number(byte === OPEN_LIST);
        this.stray = this.opened && byte !== OPEN_LIST;
        this.opened ||= byte === OPEN_LIST;
      } else if (this.depth === 1 && (byte === COMMA || byte === CLOSE_LIST)) {
        if (this.inItem) output[size++] = LINE_FEED;
        this.inItem = false;
        this.depth = Number(byte === COMMA);
      } else {
        output[size++] = byte;
        this.inItem = true;
        this.quoted = byte === QUOTE;
        if (byte === OPEN_LIST || byte === OPEN_OBJECT) this.depth++;
        else if ((byte === CLOSE_LIST || byte === CLOSE_OBJECT) && this.depth > 1 && --this.depth === 1) {
          // A pipe may pause before the comma.
          output[size++] = LINE_FEED;
          this.inItem = false;
        }
      }
    }
    return output.subarray(0, size);
  }
}

async function* itemLines(chunks: Bytes): Bytes {
  const unwrapper = new Unwrapper();
  for await (const chunk of chunks) {
    yield unwrapper.rewrite(chunk);
    if (unwrapper.stray) throw new ReadError("not-json", "other text follows the JSON array. Remove it.");
  }
  if (unwrapper.depth > 0) {
    throw new ReadError("not-json", "the JSON array never closes. Is the file cut short, or a quote left open?");
  }
}

/** If the text is a JSON array of objects, of any size and layout, gives it as JSON Lines. Other text passes as it is. */
export async function unwrapJsonArray(chunks: Bytes): Promise<[isArray: boolean, chunks: Bytes]> {
  const held: Uint8Array[] = [];
  const decoder = new TextDecoder();
  let start = "";
  while (/^\s*(?:\[\s*)?$/.test(start) && start.length < LONGEST_LEAD) {
    const { value, done } = await chunks.next();
    if (done) break;
    // A source may refill its buffer for the next chunk.
    held.push(new Uint8Array(value));
    start += decoder.decode(value.subarray(0, LONGEST_LEAD), { stream: true });
  }
  async function* all(): Bytes {
    yield* held;
    yield* chunks;
  }
  const isArray = /^\s*\[\s*(?:\{|\]\s*$)/.test(start);
  return [isArray, isArray ? itemLines(all()) : all()];
}
