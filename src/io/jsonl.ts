import { quote } from "../core/errors.js";
import { fold } from "./cells.js";
import type { Lines } from "./lines.js";
import { Problem } from "./problems.js";
import { type Binding, type Field, Records, type Sample } from "./records.js";

type Scalar = string | number | boolean | null;

const MAX_DEPTH = 32;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*|NaN|-?Infinity/g;
/** Python writes NaN and Infinity, which JSON lacks, and a long ID would lose digits as a number. */
const NEEDS_QUOTES = /^(?:-?\d{16,}|NaN|-?Infinity)$/;
const MAY_NEED_QUOTES = /[:,[]\s*(?:-?\d{16}|NaN|-?Infinity)/;

function flatten(value: object, prefix: string, depth: number, into: Map<string, Scalar>): void {
  if (depth > MAX_DEPTH) throw new Problem(`the record is nested more than ${MAX_DEPTH} deep. Flatten it`);
  for (const [key, inner] of Object.entries(value)) {
    const name = prefix + key;
    if (typeof inner === "object" && inner !== null) flatten(inner, `${name}.`, depth + 1, into);
    else if (into.has(name)) throw new Problem("a nested field and a flat one share this name. Rename one", name);
    else into.set(name, inner);
  }
}

/** A line's fields, with nested ones named by their path, as in "user.age" and "scores.0". */
function parseRecord(line: string): Map<string, Scalar> {
  const json = MAY_NEED_QUOTES.test(line)
    ? line.replace(TOKEN, (token) => (NEEDS_QUOTES.test(token) ? `"${token}"` : token))
    : line;
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    // Engines word this differently, and some repeat the line with its control characters.
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    const advice = /^\s*\[/.test(line) ? " (jq -c '.[]' converts an array)" : "";
    throw new Problem(`${quote(line)} is not a JSON object. Write one whole object on each line${advice}`);
  }
  const record = new Map<string, Scalar>();
  flatten(value, "", 1, record);
  return record;
}

function cellOf(value: Scalar | undefined): string {
  return String(value ?? "").trim();
}

/** The records of JSON Lines. A field may first appear on any line. */
export class JsonRecords extends Records {
  advance(lines: Lines): boolean {
    return this.advancePast(/^\s*$/, lines);
  }

  sample(lines: Lines): Sample {
    const sample: Sample = new Map();
    const spellings = new Map<string, string>();
    for (const record of this.goodRecords(lines, () => parseRecord(lines.current()))) {
      for (const [name, value] of record) {
        const known = spellings.get(fold(name)) ?? name;
        const cells = sample.get(name) ?? (record.has(known) ? undefined : sample.get(known));
        if (cells === undefined) sample.set(name, [cellOf(value)]);
        else cells.push(cellOf(value));
        spellings.set(fold(name), known);
      }
    }
    return sample;
  }

  bind(binding: Binding): (lines: Lines) => void {
    const { example } = binding;
    const fields = new Map<string, Field>();
    return (lines) => {
      const record = parseRecord(lines.current());
      for (const [index, name] of binding.kept.entries()) {
        const spelling = record.has(name) ? name : [...record.keys()].find((key) => fold(key) === fold(name));
        example.kept[index] = cellOf(record.get(spelling ?? name));
      }
      for (const [name, value] of record) {
        let field = fields.get(name);
        if (field === undefined) {
          field = binding.lateField(name, record);
          fields.set(name, field);
        }
        if (typeof value !== "number") field.read(cellOf(value));
        else if (field.feature !== undefined) example.add(field.feature, value);
        else field.read(String(value), value);
      }
    };
  }
}
