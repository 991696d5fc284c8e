import type { Draft } from "../cells/draft.js";
import type { Digest } from "../text/digest.js";
import type { Lines } from "../text/lines.js";
import { Scanner, type ScanPlan } from "../text/scanner.js";

/** A shorter input is read before a scanner would pay. */
const FIRST_PAUSE = 256;
/** After a run shorter than this, it waits twice as many rows as last time, up to the longest pause. */
const SHORT_RUN = 2;
const LONGEST_PAUSE = 1024;

/** Takes runs of plain rows from delimited text straight into the block. */
export class CsvRuns {
  private scanner: Scanner | undefined = undefined;
  private pause = 0;
  private wait = FIRST_PAUSE;

  constructor(
    private readonly plan: ScanPlan,
    private readonly lines: Lines,
    private readonly draft: Draft,
  ) {}

  /** Reads the plain rows after the current line, if there are any, and moves to the last of them. */
  read(digest: Digest | undefined): void {
    const { lines, draft } = this;
    if (lines.unread === 0 || --this.wait > 0 || draft.plainRoom === 0) return;
    this.scanner ??= Scanner.of(this.plan, lines);
    const { scanner } = this;
    const count = scanner?.scan(draft.plainRoom) ?? 0;
    this.pause = count < SHORT_RUN ? Math.min(2 * this.pause + 1, LONGEST_PAUSE) : 0;
    this.wait = scanner ? this.pause : Number.POSITIVE_INFINITY;
    if (scanner === undefined || count === 0) return;
    if (digest !== undefined) this.hash(scanner, count, digest);
    draft.addPlain(scanner.values, scanner.labels, count, lines.number + 1);
    lines.end = scanner.lineEnd(count - 1);
    lines.number += count;
  }

  private hash(scanner: Scanner, count: number, digest: Digest): void {
    const { lines } = this;
    const { block } = this.draft;
    for (let row = 0; row < count; row++) {
      lines.start = lines.end + 1;
      lines.end = scanner.lineEnd(row);
      digest.addLine(lines);
      digest.writeTo(block.digests, block.count + row);
    }
  }
}
