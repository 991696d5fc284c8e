import { refuse } from "../core/check.js";
import { InputError, printable } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import { phrase, setting } from "../core/phrase.js";
import type { Forecast, TableModel } from "./table-model.js";

export type OutputFormat = "csv" | "jsonl";

export interface LineOptions {
  readonly format: OutputFormat;
  /** The names of the input's columns that each line starts with. */
  readonly keep: readonly string[];
  /** Whether each line holds the row's label. */
  readonly actual: boolean;
  /** Whether a terminal shows the lines, and so must get no control characters. */
  readonly terminal: boolean;
  /** How many of a multiclass target's classes get a column. Default: all that are known. */
  readonly classCount?: number;
}

type Cell = string | number | undefined;

/** Turns forecasts into lines of CSV or JSON. A row that could not be predicted gets empty cells, or null. */
export class ForecastLines {
  /** What goes before the first line. */
  readonly header: string;
  /** The classes that have a column in CSV. */
  readonly classes: readonly Label[];
  private readonly hasInterval: boolean;

  constructor(
    private readonly model: TableModel,
    private readonly options: LineOptions,
  ) {
    const { format, keep, actual } = options;
    if (format !== "csv" && format !== "jsonl") refuse("The output format", format, "csv or jsonl");
    this.classes = model.task === "binary" ? [false, true] : model.classes().slice(0, options.classCount);
    this.hasInterval = model.task === "regression" && model.settings.optimizer === undefined;
    const own = [
      ...(actual ? ["actual"] : []),
      "prediction",
      ...(format === "csv" ? this.classes.map((label) => `probability_${model.spell(label)}`) : ["probabilities"]),
      ...(this.hasInterval ? ["lower", "upper"] : []),
    ];
    const clash = keep.find((name) => own.includes(name));
    if (clash !== undefined)
      throw new InputError(phrase`${setting("keep", [clash])} would repeat a name of the output. Rename that column.`, {
        code: "repeated-column",
      });
    this.header = format === "csv" ? this.csv([...keep, ...own]) : "";
  }

  line(kept: readonly string[], label: Label | undefined, forecast: Forecast | undefined): string {
    const { format, keep, actual } = this.options;
    const spelt = typeof label === "boolean" ? this.model.spell(label) : label;
    const cells: Cell[] = [...keep.map((_, i) => kept[i]), ...(actual ? [spelt] : []), forecast?.prediction];
    const interval = this.hasInterval ? [forecast?.interval?.[0], forecast?.interval?.[1]] : [];
    const probabilities = forecast?.probabilities;
    if (format === "csv") {
      for (const known of this.classes) cells.push(probabilities && (probabilities.get(this.model.spell(known)) ?? 0));
      return this.csv([...cells, ...interval]);
    }
    const names = [...keep, ...(actual ? ["actual"] : []), "prediction", "lower", "upper"];
    const fields: [string, unknown][] = [...cells, ...interval].map((cell, i) => [names[i], cell ?? null]);
    if (this.model.task !== "regression") {
      fields.push(["probabilities", probabilities ? Object.fromEntries(probabilities) : null]);
    }
    return `${printable(JSON.stringify(Object.fromEntries(fields)))}\n`;
  }

  private csv(cells: readonly Cell[]): string {
    const line = cells.map((cell) => (typeof cell === "string" ? this.text(cell) : cell)).join(",");
    // Readers drop an empty line, and then the rows would no longer match the input's.
    return `${line === "" ? '""' : line}\n`;
  }

  private text(cell: string): string {
    const shown = this.options.terminal ? printable(cell) : cell;
    // A spreadsheet runs a cell that starts like a formula, also after a semicolon if it splits on those.
    const safe = /^[+-]?[\d.]+(e[+-]?\d+)?$/i.test(shown)
      ? shown
      : shown.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@]|^[\t\r])/g, "$1'");
    return /[",;\t\r\n]|^ | $/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  }
}
