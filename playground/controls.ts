/** The controls for reading a file, and how a message names a setting in the playground. */

import type { Setting } from "../src/core/phrase.js";
import type { TableOptions } from "../src/io/index.js";

export type Control = { readonly label: string; readonly main?: true } & (
  | { readonly kind: "choice"; readonly choices: readonly (readonly [value: string, shown: string])[] }
  /** A box that gives `value` when it is ticked. */
  | { readonly kind: "tick"; readonly value: string | boolean }
  | { readonly kind: "text" | "list" | "count"; readonly placeholder: string }
  /** One or several of the file's columns. `blank` is the choice of none. */
  | { readonly kind: "column"; readonly blank: string }
  | { readonly kind: "columns" }
);

function choice(label: string, blank: string, ...choices: (string | [string, string])[]): Control {
  const pairs = choices.map((one): [string, string] => (typeof one === "string" ? [one, one] : one));
  return { label, kind: "choice", choices: [["", blank], ...pairs] };
}

/** By the name of the option of `openTable` that each sets. A blank control leaves its option out. */
export const READING: Readonly<Record<string, Control>> = {
  target: { label: "Target", kind: "column", blank: "choose…", main: true },
  task: { ...choice("Task", "infer", "binary", "multiclass", "regression"), main: true },
  onError: { label: "Skip bad rows", kind: "tick", value: "skip" },
  positive: { label: "Positive class", kind: "text", placeholder: "infer" },
  format: choice("Format", "infer", "csv", "tsv", "jsonl", "libsvm", "arff", "parquet"),
  encoding: { label: "Encoding", kind: "text", placeholder: "utf-8" },
  delimiter: { label: "Delimiter", kind: "text", placeholder: "infer" },
  decimal: choice("Decimal mark", "infer", [".", "point"], [",", "comma"]),
  dateOrder: choice("Date order", "infer", "dmy", "mdy", "ymd"),
  skipRows: { label: "Lines to skip", kind: "count", placeholder: "infer" },
  columns: { label: "Column names", kind: "list", placeholder: "a, b, c" },
  missing: { label: "Missing values", kind: "list", placeholder: "-200, none" },
  defaultMissing: { label: "Keep NA as a value", kind: "tick", value: false },
  quotes: { label: "Keep quotes as text", kind: "tick", value: false },
  weight: { label: "Weights", kind: "column", blank: "none" },
  drop: { label: "Leave out", kind: "columns" },
  categorical: { label: "Categories", kind: "columns" },
  numeric: { label: "Numbers", kind: "columns" },
  text: { label: "Free text", kind: "columns" },
};

/** The race's own controls, which index.html holds. */
const RACING: Readonly<Record<string, Control>> = {
  shuffle: { label: "Shuffle the rows", kind: "tick", value: true },
  maxClasses: { label: "Most classes", kind: "count", placeholder: "100" },
  drift: { label: "No drift", kind: "tick", value: false },
};

/** Column names that the file lacks are left out, as a changed header must not leave a setting stuck. */
export function fitted(options: TableOptions, names: readonly string[]): TableOptions {
  const entries = Object.entries(options).map(([option, value]) => {
    const kind = READING[option]?.kind;
    if (kind === "column") return [option, names.includes(value) ? value : undefined];
    return [option, kind === "columns" ? (value as string[]).filter((name) => names.includes(name)) : value];
  });
  return Object.fromEntries(entries);
}

/** A setting as its control shows it, such as "Task: regression". */
export function asControl({ option, value }: Setting): string {
  const control = READING[option] ?? RACING[option];
  if (value === undefined || control?.kind === "tick") return control?.label ?? option;
  const shown = control?.kind === "choice" ? control.choices.find(([one]) => one === value)?.[1] : undefined;
  return `${control?.label ?? option}: ${shown ?? [value].flat().join(", ")}`;
}
