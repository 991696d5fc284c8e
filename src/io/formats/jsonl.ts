import { quote } from "../../core/errors.js";
import type { Binder } from "../cells/binder.js";
import type { Sample } from "../cells/survey.js";
import type { TableOptions } from "../options.js";
import { BadRow } from "../problems.js";
import type { Lines } from "../text/lines.js";
import { type Fields, Flattener, objectReader, sampleOf } from "./objects.js";
import { Records } from "./records.js";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*|NaN|-?Infinity/g;
const MAY_BE_UNSAFE = /[:,[]\s*(?:-?\d{16}|NaN|-?Infinity)/;

/** Python writes NaN and Infinity, which JSON lacks, and a long ID would lose digits as a number. */
function safeToken(token: string): string {
  if (token === "NaN") return "null";
  if (/^-?Infinity$/.test(token)) return token.replace("Infinity", "1e999");
  return /^-?\d{16,}$/.test(token) ? `"${token}"` : token;
}

/** The records of JSON Lines. */
export class JsonRecords extends Records {
  private readonly flattener: Flattener;

  /** `inArray` says that the lines are the items of one array. */
  constructor(
    options: TableOptions,
    private readonly inArray: boolean,
  ) {
    super();
    if (inArray) this.unit = "row";
    this.flattener = new Flattener(options);
  }

  advance(lines: Lines): boolean {
    return this.advancePast(/^\s*$/, lines);
  }

  sample(lines: Lines): Sample {
    return sampleOf(this.goodRecords(lines, () => this.parse(lines.current())));
  }

  bind(binder: Binder, lines: Lines): () => void {
    const read = objectReader(binder);
    return () => read(this.parse(lines.current()));
  }

  private parse(line: string): Fields {
    let value: unknown;
    try {
      value = JSON.parse(MAY_BE_UNSAFE.test(line) ? line.replace(TOKEN, safeToken) : line);
    } catch {
      // Engines word this differently, and some repeat the line with its control characters.
    }
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return this.flattener.flatten(value);
    const remedy = this.inArray ? "Make each item of the array an object" : "Write one whole object on each line";
    throw new BadRow("not-json", `${quote(line)} is not a JSON object`, [remedy]);
  }
}
