import { quote } from "../../core/errors.js";
import { plural } from "../../core/words.js";
import type { Declared } from "../cells/survey.js";
import { BadRow, ReadError } from "../problems.js";
import { MAX_COLUMNS } from "../schema.js";
import type { LineSource } from "../text/line-source.js";
import { type DatePattern, datePattern } from "./arff-dates.js";

export const BLANK_OR_COMMENT = /^\s*(?:%|$)/;
const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const TOKEN = new RegExp(String.raw`${QUOTED}|%.*|[,{}]|[^\s,{}%'"][^\s,{}%]*|['"]`, "gs");
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

export interface Attribute extends Declared, DatePattern {
  readonly name: string;
}

/** A line's words, quoted strings, commas and braces, without its comment. */
export function tokensOf(line: string): string[] {
  const tokens: string[] = line.match(TOKEN) ?? [];
  if (tokens.at(-1)?.startsWith("%")) tokens.pop();
  if (!tokens.includes("'") && !tokens.includes('"')) return tokens;
  throw new BadRow("open-quote", "a quote opens and never closes", ["Close it"]);
}

export function unquoted(token: string): string {
  if (token[0] !== "'" && token[0] !== '"') return token;
  return token
    .slice(1, -1)
    .replace(/\\(.)/gs, (_, character) => ESCAPES[character] ?? character)
    .trim();
}

function parseAttribute([quoted = "", kind = "", ...rest]: readonly string[]): Attribute {
  const name = unquoted(quoted).normalize();
  if (kind === "{" && rest.at(-1) === "}") {
    return {
      name,
      type: "category",
      values: rest
        .slice(0, -1)
        .filter((token) => token !== ",")
        .map(unquoted),
    };
  }
  // Older files add a range, as in "integer [0,9]".
  if (/^(?:numeric|real|integer)\b/i.test(kind)) return { name, type: "number", amounts: true };
  if (/^string$/i.test(kind)) return { name, type: "string" };
  if (/^date$/i.test(kind))
    return { name, type: "date", ...(rest.length > 0 && datePattern(rest.map(unquoted).join(" "))) };
  const remedy = "Declare it as numeric, string or date, or list its values in braces";
  throw new BadRow("not-arff", `the type ${quote(kind)} is not read`, [remedy], name);
}

/** Reads the declarations, and moves past the line @data. */
export async function readAttributes(source: LineSource): Promise<Attribute[]> {
  const { lines } = source;
  const attributes = new Map<string, Attribute>();
  for (;;) {
    while (lines.advance()) {
      const line = lines.current();
      if (BLANK_OR_COMMENT.test(line) || /^\s*@(?:relation|inputs?|outputs?)\b/i.test(line)) continue;
      if (/^\s*@data\b/i.test(line) && attributes.size > 0) return [...attributes.values()];
      try {
        const [keyword, ...rest] = tokensOf(line);
        if (!/^@attribute$/i.test(keyword)) {
          throw new BadRow("not-arff", `${quote(line)} is no @attribute`, [
            "An ARFF file declares its columns above @data",
          ]);
        }
        const attribute = parseAttribute(rest);
        const { name } = attribute;
        if (attributes.has(name))
          throw new BadRow("repeated-column", "this name is declared twice", ["Rename one"], name);
        if (attributes.set(name, attribute).size > MAX_COLUMNS) {
          throw new BadRow("too-many-fields", `there are more than ${plural(MAX_COLUMNS, "column")}`, [
            "Write sparse data as LIBSVM",
          ]);
        }
      } catch (error) {
        throw error instanceof BadRow
          ? new ReadError(error.code, error.phrase, { ...error.place, line: lines.number })
          : error;
      }
    }
    if (lines.complete) throw new ReadError("not-arff", "there is no line @data. Is this a whole ARFF file?");
    await source.fill();
  }
}
