import { quote } from "../../core/errors.js";
import { plural } from "../../core/words.js";
import type { Binder } from "../cells/binder.js";
import { plainNumber } from "../cells/numbers.js";
import type { Declared, Sample } from "../cells/survey.js";
import { BadRow, list, ReadError } from "../problems.js";
import type { Lines } from "../text/lines.js";
import { type Attribute, BLANK_OR_COMMENT, tokensOf, unquoted } from "./arff-header.js";
import { Records } from "./records.js";

/** The most cells that a sample of sparse rows is written out to. */
const SAMPLED_CELLS = 2_000_000;

function malformed(fault: string): BadRow {
  return new BadRow("not-arff", fault, ["Fix the row"]);
}

/** Takes a row's weight, such as {5}, off the end of its tokens. */
function takeWeight(tokens: string[]): number {
  if (tokens.length < 4 || tokens.at(-3) !== "{" || tokens.at(-1) !== "}") return Number.NaN;
  const [, text] = tokens.splice(-3);
  if (tokens.at(-1) === ",") tokens.pop();
  const weight = plainNumber(text);
  if (weight >= 0 && weight <= 1e100) return weight;
  throw malformed(`${quote(text)} is no weight`);
}

/** The records of Weka's ARFF, dense or sparse, below its declarations. */
export class ArffRecords extends Records {
  override readonly closed = true;
  override readonly declared: ReadonlyMap<string, Declared>;
  private readonly allowed: (Set<string> | undefined)[];
  /** What a sparse row holds where it says nothing: 0, which for a list of values is the first. */
  private readonly zeros: string[];

  constructor(private readonly attributes: readonly Attribute[]) {
    super();
    this.declared = new Map(attributes.map((attribute) => [attribute.name, attribute]));
    this.allowed = attributes.map(({ values }) => values && new Set(values));
    this.zeros = attributes.map(({ type, values }) => values?.[0] ?? (type === "number" ? "0" : ""));
  }

  advance(lines: Lines): boolean {
    return this.advancePast(BLANK_OR_COMMENT, lines);
  }

  sample(lines: Lines): Sample {
    const head = lines.head(Math.ceil(SAMPLED_CELLS / this.attributes.length));
    const rows = this.goodRecords(head, () => this.parse(head.current()).cells);
    return new Map(this.attributes.map(({ name }, index) => [name, rows.map((cells) => cells[index])]));
  }

  bind(binder: Binder, lines: Lines): () => void {
    const { attributes } = this;
    const { draft } = binder;
    const fields = attributes.map(({ name }) => binder.field(name));
    for (const { name, fault } of attributes) {
      if (fault === undefined || (binder.field(name) === undefined && !binder.kept.includes(name))) continue;
      const message = `${fault}. Write the dates as yyyy-MM-dd HH:mm:ss, or declare the column as string.`;
      throw new ReadError("unknown-dates", message, { field: name });
    }
    const kept = binder.kept.map((name) => attributes.findIndex((attribute) => attribute.name === name));
    return () => {
      const { cells, weight } = this.parse(lines.current());
      draft.weight = weight;
      for (let i = 0; i < kept.length; i++) draft.kept[i] = cells[kept[i]];
      for (let i = 0; i < fields.length; i++) {
        const field = fields[i];
        if (field === undefined) continue;
        const cell = cells[i];
        const { name, type, values = [] } = attributes[i];
        if (cell !== "" && this.allowed[i]?.has(cell) === false) {
          throw new BadRow("not-declared", `${quote(cell)} is not among ${list(values)}`, ["Fix the cell"], name);
        }
        const number = type !== "number" ? Number.NaN : cell === "0" ? 0 : plainNumber(cell);
        if (field.takes(number)) field.put(number);
        else field.read(cell);
      }
    };
  }

  private parse(line: string): { cells: string[]; weight: number } {
    const tokens = tokensOf(line);
    const weight = takeWeight(tokens);
    return { cells: tokens[0] === "{" ? this.sparseCells(tokens) : this.denseCells(tokens), weight };
  }

  private cell(token: string, index: number): string {
    if (token === "?") return "";
    return this.attributes[index]?.toIso?.(unquoted(token)) ?? unquoted(token);
  }

  private denseCells(tokens: readonly string[]): string[] {
    const { length } = this.attributes;
    const cells = tokens.filter((token) => token !== ",").map((token, index) => this.cell(token, index));
    if (cells.length === length) return cells;
    const fault = `the row has ${plural(cells.length, "cell")} and the header declares ${length}`;
    throw new BadRow("wrong-width", fault, [
      "Write ? for a missing value, and quote each that holds a space or a comma",
    ]);
  }

  private sparseCells(tokens: readonly string[]): string[] {
    const pairs = tokens.slice(1, -1).filter((token) => token !== ",");
    if (tokens.at(-1) !== "}" || pairs.length % 2 !== 0) throw malformed("a sparse row is {index value, index value}");
    const cells = this.zeros.slice();
    for (let i = 0, last = -1; i < pairs.length; i += 2) {
      const index = /^\d+$/.test(pairs[i]) ? Number(pairs[i]) : Number.NaN;
      if (!(index > last && index < cells.length)) {
        throw malformed(`${quote(pairs[i])} is no index from ${last + 1} to ${cells.length - 1}`);
      }
      cells[index] = this.cell(pairs[i + 1], index);
      last = index;
    }
    return cells;
  }
}
