import { compile } from "../../kernel/compile.js";
import { decimalAt, POWERS_OF_TEN } from "./decimal.js";
import { LINE_FEED, type Lines } from "./lines.js";
import * as at from "./scan-layout.js";
import { WASM_HEX } from "./wasm.generated.js";

const PAGE = 65_536;
const QUOTE = 34;

/** What the rows of one table are like. */
export interface ScanPlan {
  /** One byte, and no space. */
  readonly delimiter: number;
  readonly quotes: boolean;
  /** Each column's kind, and the place of its value among a row's `features`, or -1 for the label. */
  readonly columns: readonly (readonly [kind: number, place: number])[];
  readonly features: number;
  /** Whether a first cell that starts with this byte must be asked about. */
  isDoubtful(byte: number): boolean;
  /** The value of a cell that has been read before and will always have it, or `UNKNOWN`. */
  known(column: number, start: number, end: number): number;
}

type Scan = (...integers: number[]) => number;

let compiled: WebAssembly.Module | undefined;

/**
 * Reads many plain rows in one call to WebAssembly: those on one line, with the usual cells, each a plain number or a
 * word that its column has had before. Every other row is left to the tokenizer, and so every rule and error is too.
 */
export class Scanner {
  /** Of the rows last scanned. */
  readonly values: Float64Array;
  readonly labels: Float64Array;
  private readonly lineEnds: Int32Array;
  private readonly bytes: Uint8Array;
  private readonly routine: Scan;
  /** An address here less the same byte's offset in `lines`, the offset at which the copy ends, and when it was made. */
  private shift = 0;
  private copyEnd = 0;
  private copyMoves = -1;

  /** Undefined for a table that is too wide, and where WebAssembly is absent or forbidden. */
  static of(plan: ScanPlan, lines: Lines): Scanner | undefined {
    try {
      return plan.columns.length <= at.MOST_COLUMNS ? new Scanner(plan, lines) : undefined;
    } catch {
      return undefined;
    }
  }

  private constructor(
    private readonly plan: ScanPlan,
    private readonly lines: Lines,
  ) {
    compiled ??= compile(WASM_HEX);
    const memory = new WebAssembly.Memory({ initial: at.END / PAGE, maximum: at.END / PAGE });
    const scanner = {
      decimal: (start: number, end: number): number => decimalAt(this.bytes, start, end),
      known: (column: number, start: number, end: number): number =>
        plan.known(column, start - this.shift, end - this.shift),
    };
    this.routine = new WebAssembly.Instance(compiled, { env: { memory }, scanner }).exports.scan as Scan;
    const { buffer } = memory;
    this.bytes = new Uint8Array(buffer);
    this.values = new Float64Array(buffer, at.VALUES, at.MOST_VALUES);
    this.labels = new Float64Array(buffer, at.LABELS, at.MOST_ROWS).fill(Number.NaN);
    this.lineEnds = new Int32Array(buffer, at.LINE_ENDS, at.MOST_ROWS);
    new Float64Array(buffer, at.POWERS).set(POWERS_OF_TEN);
    for (let byte = 0; byte < 256; byte++) this.bytes[at.DOUBTFUL + byte] = Number(plan.isDoubtful(byte));
    const steps = plan.columns.flatMap(([kind, place]) => [kind, place < 0 ? at.LABELS : at.VALUES + 8 * place]);
    new Int32Array(buffer, at.PLAN).set(steps);
  }

  /** Reads up to `most` of the rows after the current line, and tells how many. It does not move to them. */
  scan(most: number): number {
    const { lines, plan } = this;
    const { columns, features, delimiter, quotes } = plan;
    const start = lines.end + 1;
    if (start >= this.copyEnd || lines.moves !== this.copyMoves) this.copy(start);
    const rows = Math.min(most, at.MOST_ROWS, Math.floor(at.MOST_VALUES / features));
    const [from, limit] = [start + this.shift, this.copyEnd + this.shift];
    return this.routine(from, limit, rows, columns.length, features, delimiter, quotes ? QUOTE : -1);
  }

  /** Where one of the rows last scanned ends in `lines`. */
  lineEnd(row: number): number {
    return this.lineEnds[row] - this.shift;
  }

  private copy(start: number): void {
    const { bytes, limit, moves } = this.lines;
    const text = bytes.subarray(start, Math.min(limit, start + at.MOST_TEXT));
    this.bytes.set(text, at.TEXT);
    this.shift = at.TEXT - start;
    this.copyEnd = start + text.lastIndexOf(LINE_FEED) + 1;
    this.copyMoves = moves;
  }
}
