import { word } from "../core/errors.js";
import type { Note } from "../core/phrase.js";
import type { Wording } from "./problems.js";

export interface TableNote extends Note {
  /** The column that the note is about, if there is just one. */
  readonly field?: string;
}

/** What the reader has to tell, in order and with nothing twice. */
export class Notes {
  readonly list: TableNote[] = [];
  private readonly said = new Set<string>();

  add(code: string, message: Wording, field?: string): void {
    const phrase = typeof message === "string" ? [message] : message;
    if (this.said.has(word(phrase))) return;
    this.said.add(word(phrase));
    this.list.push(field === undefined ? { code, phrase } : { code, phrase, field });
  }
}
