import { BOUNDED, checkNumber, NON_NEGATIVE, refuse } from "../core/check.js";
import { located, quote } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { type Features, type RawRow, Row } from "../core/row.js";
import type { Validation } from "./validation.js";

/** A row of a dataset: the features, the label, and perhaps a sample weight. */
export type Example<X extends RawRow = Features> = readonly [x: X, y: Label, weight?: number];

export interface Timing<X extends RawRow> {
  /** How long after its row a label comes, in the units of `moment`: a number, a feature's name or a function. */
  delay?: number | string | ((x: X, y: Label) => number);
  /** When a row arrives: a feature's name or a function. Without it, time is counted in rows. */
  moment?: string | ((x: X) => number | Date);
}

/** Hands a dataset's rows to a validation, each label at its time, and says in which row an error lies. */
export class ExampleReader<X extends RawRow> {
  /** The moment of the row last read. */
  now = 0;
  private readonly row = new Row();
  private count = 0;
  private y: Label = false;
  private weight = 1;
  private due = 0;

  constructor(
    private readonly validation: Validation,
    private readonly timing: Timing<X>,
  ) {
    const { delay, moment } = timing;
    if (!["undefined", "string", "function"].includes(typeof delay)) checkNumber("delay", delay, NON_NEGATIVE);
    if (!["undefined", "string", "function"].includes(typeof moment)) {
      refuse("moment", moment, "a feature's name or a function");
    }
  }

  /** Reads the next row. Settle the labels that are due by `now` before `submit`. */
  read(example: Example<X>): void {
    this.count++;
    try {
      if (!Array.isArray(example)) refuse("A dataset's row", example, "a pair [x, y]");
      const x = example[0];
      this.row.readFor(this.validation.model, x);
      this.y = example[1];
      this.weight = example[2] ?? 1;
      const { delay, moment } = this.timing;
      if (delay === undefined) return;
      const now = typeof moment === "function" ? moment(x) : moment === undefined ? this.count : this.field(moment);
      this.now = checkNumber("The moment", now instanceof Date ? now.getTime() : now, BOUNDED);
      const wait =
        typeof delay === "function" ? delay(x, this.y) : typeof delay === "string" ? this.field(delay) : delay;
      this.due = this.now + checkNumber("The delay", wait, NON_NEGATIVE);
    } catch (error) {
      throw located(error, `Row ${this.count}`, { row: this.count });
    }
  }

  submit(): void {
    try {
      if (this.timing.delay === undefined) this.validation.learn(this.row, this.y, this.weight);
      else this.validation.postpone(this.row, this.y, this.weight, this.count, this.due);
    } catch (error) {
      throw located(error, `Row ${this.count}`, { row: this.count });
    }
  }

  private field(name: string): number {
    const position = this.row.layout.find(name);
    return checkNumber(`The feature ${quote(name)}`, position < 0 ? undefined : this.row.valueAt(position), BOUNDED);
  }
}
