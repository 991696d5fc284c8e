/** A setting that a message names, such as the one that cures a fault. */
export interface Setting {
  /** Its name in the library, such as `onError`. */
  readonly option: string;
  readonly value?: string | number | boolean | readonly string[];
}

/** A message as plain data, so that it can cross threads, and each front end can name settings in its own way. */
export type Phrase = readonly (string | Setting)[];

/** Something that the user should know, though nothing was refused. */
export interface Note {
  readonly code: string;
  readonly phrase: Phrase;
}

export function setting(option: string, value?: Setting["value"]): Setting {
  return value === undefined ? { option } : { option, value };
}

/** A template tag: phrase`Fix the cell, or pass ${setting("onError", "skip")}.` */
export function phrase(texts: TemplateStringsArray, ...parts: (string | number | Setting | Phrase)[]): Phrase {
  return texts.flatMap((text, i) => {
    const part = parts[i] ?? [];
    return [text, typeof part === "number" ? String(part) : part].flat();
  });
}
