import { withRoom } from "../core/arrays.js";
import { MAX_MAGNITUDE } from "../core/check.js";
import { Layout } from "../core/layout.js";
import { Row } from "../core/row.js";
import { Problem } from "./problems.js";

export function checkMagnitude(value: number, column: string): void {
  if (Math.abs(value) > MAX_MAGNITUDE) {
    throw new Problem(`${value} is past the limit of ${MAX_MAGNITUDE}. Fix the cell`, column);
  }
}

/** The current record as a model takes it. One example is refilled for every record. */
export class Example {
  readonly row: Row = new Row();
  label: boolean | number | string | undefined = undefined;
  /** NaN until a cell gives it. */
  weight = Number.NaN;
  key: string | undefined = undefined;
  kept: string[] = [];
  /** What the record teaches the schema, held back until the whole record has proved good. */
  readonly lessons: (() => void)[] = [];
  private readonly names: string[] = [];
  private readonly texts: (string | undefined)[] = [];
  private values: Float64Array = new Float64Array(16);
  private count = 0;
  private layout: Layout | undefined = undefined;

  constructor(private readonly keptCount: number) {}

  clear(): void {
    this.count = 0;
    if (this.lessons.length > 0) this.lessons.length = 0;
    this.label = undefined;
    this.weight = Number.NaN;
    this.key = undefined;
    if (this.keptCount > 0) this.kept = new Array<string>(this.keptCount).fill("");
  }

  /** Adds a feature. A missing one is added as NaN, so that the row keeps its layout. */
  add(name: string, value: number, text?: string): void {
    const at = this.count++;
    if (this.names[at] !== name) {
      this.names[at] = name;
      this.values = withRoom(this.values, at + 1);
      this.layout = undefined;
    }
    this.values[at] = value;
    this.texts[at] = text;
  }

  /** Moves the features into `row`. */
  finish(): void {
    const { row, count, texts } = this;
    if (this.layout?.keys.length !== count) this.layout = Layout.of(this.names, count);
    row.reset(this.layout);
    const { positions } = this.layout;
    for (let i = 0; i < count; i++) {
      const value = this.values[i];
      if (Math.abs(value) > MAX_MAGNITUDE) checkMagnitude(value, this.names[i]);
      if (texts[i] === undefined) row.values[positions[i]] = value;
      else row.setAt(positions[i], texts[i]);
    }
    for (let i = 0; i < this.lessons.length; i++) this.lessons[i]();
  }
}
