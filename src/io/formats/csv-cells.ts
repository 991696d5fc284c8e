import type { Draft } from "../cells/draft.js";
import type { Field } from "../cells/field.js";
import { CellCache } from "../text/cell-cache.js";
import type { Lines } from "../text/lines.js";
import { NUMBER, SKIPPED, UNKNOWN, WORD } from "../text/scan-layout.js";
import type { ScanPlan } from "../text/scanner.js";
import type { Tokenizer } from "../text/tokenizer.js";

const POINT = 46;

/** Takes a record's cells into the draft. Only one that is no plain number, and new to its column, becomes a string. */
export class CsvCells {
  /** The columns of features whose plain numbers need no look at all, each followed by its place in a record. */
  private readonly plain: Int32Array;
  /** The same for the other columns that are read. The place is -1 where the field puts the value itself. */
  private readonly others: Int32Array;
  private readonly caches: CellCache[];
  /** How a scanner is to take each column. */
  readonly steps: ScanPlan["columns"][number][] = [];
  readonly features: number;

  constructor(
    private readonly fields: readonly (Field | undefined)[],
    private readonly tokenizer: Tokenizer,
    private readonly draft: Draft,
  ) {
    const [plain, others]: number[][] = [[], []];
    for (const [column, field] of fields.entries()) {
      this.steps.push([SKIPPED, 0]);
      if (field === undefined) continue;
      const place = field.role === "feature" ? draft.fix(field.feature) : -1;
      const isPlain = field.plain && field.codes.length === 0 && !field.doubtsPoints;
      (place >= 0 && isPlain ? plain : others).push(column, place);
      this.steps[column] = [isPlain ? NUMBER : WORD, place];
    }
    this.features = fields.filter((field) => field?.role === "feature").length;
    this.plain = Int32Array.from(plain);
    this.others = Int32Array.from(others);
    this.caches = fields.map(() => new CellCache());
  }

  read(lines: Lines): void {
    const { plain, others, draft, fields } = this;
    const { numbers } = this.tokenizer;
    const { values, start } = draft;
    for (let i = 0; i < plain.length; i += 2) {
      const value = numbers[plain[i]];
      // Two stores, since one of a choice between a double and a call's result would box the double.
      values[start + plain[i + 1]] = value;
      if (Number.isNaN(value)) values[start + plain[i + 1]] = this.value(lines, plain[i]);
    }
    for (let i = 0; i < others.length; i += 2) {
      const value = this.value(lines, others[i]);
      if (others[i + 1] >= 0) draft.values[start + others[i + 1]] = value;
      else (fields[others[i]] as Field).put(value);
    }
  }

  /** The lasting value of a cell that has been read before, or `UNKNOWN`. */
  known({ view }: Lines, column: number, start: number, end: number): number {
    const cache = this.caches[column];
    const index = cache.find(view, start, end);
    return index < 0 ? UNKNOWN : cache.values[index];
  }

  private value(lines: Lines, column: number): number {
    const { starts, ends, numbers, escaped } = this.tokenizer;
    const field = this.fields[column] as Field;
    if (field.takes(numbers[column]) && !(field.doubtsPoints && lines.bytes[ends[column] - 4] === POINT)) {
      return numbers[column];
    }
    const cache = this.caches[column];
    const repeats = field.repeats && escaped.length === 0;
    const known = repeats ? cache.find(lines.view, starts[column], ends[column]) : -1;
    return known >= 0 ? cache.values[known] : this.parse(lines, column, field, repeats);
  }

  private parse({ bytes, view }: Lines, column: number, field: Field, repeats: boolean): number {
    const { tokenizer, draft } = this;
    const lessons = draft.lessons.length;
    const value = field.parse(tokenizer.text(bytes, column));
    const lasts = draft.lessons.length === lessons && !(field.feature.isText && value < 0);
    if (repeats && lasts) this.caches[column].add(view, tokenizer.starts[column], tokenizer.ends[column], value);
    return value;
  }
}
