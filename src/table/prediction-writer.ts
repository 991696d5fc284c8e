import { refuse } from "../core/check.js";
import { InputError, printable } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { phrase, setting } from "../core/phrase.js";
import type { Scores } from "../core/scores.js";
import { ByteBuffer } from "./byte-buffer.js";
import type { TableModel } from "./table-model.js";

export type OutputFormat = "csv" | "jsonl";

export interface WriterOptions {
  readonly format: OutputFormat;
  /** The names of the input's columns that each line starts with. */
  readonly keep: readonly string[];
  /** Whether each line holds the row's label. */
  readonly actual: boolean;
  /** Whether a terminal shows the lines, and so must get no control characters. */
  readonly terminal: boolean;
  /** Whether each line holds the row's line in the input, as it must when the rows come in another order. */
  readonly numbered?: boolean;
  /** How many of a multiclass target's classes get a column. Default: all that are known. */
  readonly classCount?: number;
  /** The writer of an earlier attempt on the same input, whose header and lines are not to be repeated. */
  readonly continues?: PredictionWriter;
  /** The probabilities whose quantiles get a column. */
  readonly quantiles?: readonly number[];
}

/** A row's own part of its line. A `Batch` is one. */
export interface Echo {
  readonly kept: readonly string[];
  readonly label: Label | undefined;
  readonly line: number;
}

interface Field {
  readonly kind:
    | "kept"
    | "line"
    | "actual"
    | "prediction"
    | "probability"
    | "probabilities"
    | "lower"
    | "upper"
    | "quantile";
  readonly name: string;
  /** Which kept column, class or quantile. */
  readonly index: number;
}

const LINE_FEED = 10;
const PLAIN_WORD = /^\w[\w.-]*$/;

/** Text as a cell of CSV. */
export function csvText(cell: string, terminal: boolean): string {
  if (PLAIN_WORD.test(cell)) return cell;
  const shown = terminal ? printable(cell) : cell;
  // A spreadsheet runs a cell that starts like a formula, also after a semicolon if it splits on those.
  const safe = /^[+-]?[\d.]+(e[+-]?\d+)?$/i.test(shown)
    ? shown
    : shown.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@]|^[\t\r])/g, "$1'");
  return /[",;\t\r\n]|^ | $/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** Named things in the order in which an object would list them: whole numbers first. */
function inKeyOrder<Item>(entries: (readonly [name: string, item: Item])[]): Item[] {
  return Object.values(Object.fromEntries(entries));
}

/** Writes predictions as lines of CSV or JSON. A row that could not be predicted gets empty cells, or null. */
export class PredictionWriter {
  /** The classes that have a column in CSV. */
  readonly classes: readonly Label[];
  readonly hasInterval: boolean;
  readonly isJson: boolean;
  /** The last line of the input that earlier attempts answered, and that any has. */
  private readonly answered: number;
  private lastLine: number;
  private readonly out = new ByteBuffer();
  private readonly fields: readonly Field[];
  /** What goes before each field. */
  private readonly leads: readonly string[];
  /** Each class's spelling, as it is written. */
  private readonly spellings = new Map<string, string>();
  /** The classes that the model last listed, and where each that is written stands among them, or -1. */
  private listed: readonly Label[] | undefined = undefined;
  private places: number[] = [];

  constructor(
    private readonly model: TableModel,
    private readonly options: WriterOptions,
  ) {
    const { format, keep, actual, numbered, continues, quantiles = [] } = options;
    if (format !== "csv" && format !== "jsonl") refuse(setting("outputFormat"), format, "csv or jsonl");
    this.isJson = format === "jsonl";
    const known = model.task === "binary" ? [false, true] : model.classes().slice(0, options.classCount);
    this.classes = continues && !this.isJson ? continues.classes : known;
    this.answered = continues?.lastLine ?? -1;
    this.lastLine = this.answered;
    this.hasInterval = model.task === "regression" && model.settings.optimizer === undefined;
    const field = (kind: Field["kind"], name: string = kind, index = 0): Field => ({ kind, name, index });
    const probabilities = this.isJson
      ? [field("probabilities")]
      : this.classes.map((label, i) => field("probability", `probability_${model.spell(label)}`, i));
    const own = [
      ...(numbered ? [field("line", "input_line")] : []),
      ...(actual ? [field("actual")] : []),
      field("prediction"),
      ...(model.task === "regression" ? [] : probabilities),
      ...(this.hasInterval ? [field("lower"), field("upper")] : []),
      ...quantiles.map((p, i) => field("quantile", `quantile_${p}`, i)),
    ];
    const clash = keep.find((name) => own.some((other) => other.name === name));
    if (clash !== undefined) {
      const message = phrase`${setting("keep", [clash])} would repeat a name of the output. Rename that column.`;
      throw new InputError(message, { code: "repeated-column" });
    }
    const fields = [...keep.map((name, i) => field("kept", name, i)), ...own];
    this.fields = this.isJson ? inKeyOrder(fields.map((one) => [one.name, one])) : fields;
    this.leads = this.fields.map(({ name }, i) => {
      if (this.isJson) return `${i > 0 ? "," : "{"}${this.quoted(name)}:`;
      return i > 0 ? "," : "";
    });
  }

  header(): void {
    if (this.isJson || this.options.continues) return;
    this.out.text(`${this.fields.map(({ name }) => this.quoted(name)).join(",")}\n`);
  }

  write(row: Echo, scores: Scores | undefined, quantiles?: readonly number[]): void {
    if (row.line <= this.answered) return;
    this.lastLine = row.line;
    const { out, fields, leads } = this;
    const start = out.length;
    if (scores !== undefined && scores.classes !== this.listed) this.place(scores.classes);
    for (let i = 0; i < fields.length; i++) {
      out.text(leads[i]);
      const { kind, index } = fields[i];
      if (kind === "kept") this.word(row.kept[index]);
      else if (kind === "line") out.number(row.line);
      else if (kind === "actual") this.label(row.label);
      else if (scores === undefined) this.nothing();
      else if (kind === "probability")
        out.number(this.places[index] < 0 ? 0 : scores.probabilities[this.places[index]]);
      else if (kind === "probabilities") this.probabilities(scores);
      else if (kind === "prediction") this.label(scores.prediction);
      else if (kind === "quantile") this.number(quantiles?.[index] ?? Number.NaN);
      else this.number(kind === "lower" ? scores.low : scores.high);
    }
    if (this.isJson) out.text("}");
    // Readers drop an empty line, and then the rows would no longer match the input's.
    else if (out.length === start) out.text('""');
    out.byte(LINE_FEED);
  }

  /** The lines so far, which the next one overwrites. */
  take(): Uint8Array {
    return this.out.take();
  }

  private place(listed: readonly Label[]): void {
    const places = listed.map((label, at) => [this.model.spell(label), at] as const);
    const byName = new Map(places);
    this.listed = listed;
    this.places = this.isJson
      ? inKeyOrder(places)
      : this.classes.map((label) => byName.get(this.model.spell(label)) ?? -1);
  }

  private probabilities({ classes, probabilities }: Scores): void {
    const { out, places } = this;
    out.text("{");
    for (let i = 0; i < places.length; i++) {
      if (i > 0) out.text(",");
      this.className(classes[places[i]]);
      out.text(":");
      this.number(probabilities[places[i]]);
    }
    out.text("}");
  }

  private label(label: Label | undefined): void {
    if (label === undefined) this.nothing();
    else if (typeof label === "number" && this.model.task === "regression") this.number(label);
    else this.className(label);
  }

  private className(label: Label): void {
    const name = this.model.spell(label);
    let written = this.spellings.get(name);
    if (written === undefined) {
      written = this.quoted(name);
      this.spellings.set(name, written);
      // A binary target's second spelling may come late, and change the order of JSON's keys.
      if (this.isJson) this.listed = undefined;
    }
    this.out.text(written);
  }

  /** JSON has no infinity, and a spreadsheet would run "-Infinity" as a formula. */
  private number(value: number): void {
    if (Number.isFinite(value)) this.out.number(value);
    else this.nothing();
  }

  private word(cell: string | undefined): void {
    if (cell === undefined) this.nothing();
    else this.out.text(this.quoted(cell));
  }

  private nothing(): void {
    if (this.isJson) this.out.text("null");
  }

  private quoted(text: string): string {
    return this.isJson ? printable(JSON.stringify(text)) : csvText(text, this.options.terminal);
  }
}
