import { packSet } from "../../core/sets.js";
import type { TableOptions } from "../options.js";
import { plainNumber } from "./numbers.js";

const USUAL = ["na", "n/a", "#n/a", "nan", "null", "?"];
/** Such as "-", "." or "***". */
const PUNCTUATION = /^[\p{P}−~]{1,16}$/u;

/** A code such as -999 is written -999.0 in a column of fractions. Three zeros could be thousands. */
function spellingsOf(given: string): string[] {
  const word = given.trim().toLowerCase();
  const code = /^(-?\d+)(?:[.,]00?)?$/.exec(word)?.[1];
  return code === undefined ? [word] : ["", ".0", ".00", ",0", ",00"].map((zeros) => code + zeros);
}

function anyOf(words: readonly string[]): (cell: string) => boolean {
  const spellings = new Set(words);
  const longest = Math.max(...words.map((word) => word.length));
  return (cell) => cell.length <= longest && spellings.has(cell.toLowerCase());
}

/** Whether the cell is one of the usual words for a missing value, in any letter case. */
export const isUsuallyMissing: (cell: string) => boolean = /* @__PURE__ */ anyOf(USUAL);

export function isPunctuation(cell: string): boolean {
  return PUNCTUATION.test(cell);
}

/** The spellings of a missing value, by the options and a saved schema. */
export class Missing {
  /** For numbers, dates, and true or false, where "NA" can mean nothing else. */
  readonly value: (cell: string) => boolean;
  /** For categories, classes and text, where "NA" may be North America. */
  readonly word: (cell: string) => boolean;
  /** Blank, or named by the user. */
  readonly declared: (cell: string) => boolean;
  /** The numbers among the spellings. */
  readonly codes: readonly number[];

  constructor({ missing = [], defaultMissing, schema }: TableOptions) {
    const declared = ["", ...[...missing, ...(schema?.missing ?? [])].flatMap(spellingsOf)];
    this.declared = anyOf(declared);
    this.value = anyOf([...declared, ...USUAL, packSet([])]);
    this.word =
      defaultMissing === false || schema?.defaultMissing === false ? this.declared : anyOf([...declared, ...USUAL]);
    this.codes = [...new Set(declared.map(plainNumber))].filter((code) => !Number.isNaN(code));
  }

  /** The cells that hold a value. */
  values(cells: readonly string[] = []): string[] {
    return cells.filter((cell) => !this.value(cell));
  }

  words(cells: readonly string[] = []): string[] {
    return cells.filter((cell) => !this.word(cell));
  }
}
