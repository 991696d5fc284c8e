import { InputError, word } from "../core/errors.js";
import type { Note, Phrase, Setting } from "../core/phrase.js";

/** A value as one word of a shell's command line, so that advice can be pasted. */
function shellWord(text: string): string {
  if (/^[\p{L}\p{N}_@%+=:,./…-]+$/u.test(text)) return text;
  return /["$`\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}

/** A setting as the command line takes it: `onError: "skip"` is `--on-error skip`, and `drift: false` is `--no-drift`. */
export function asFlag({ option, value }: Setting): string {
  const name = option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (value === false) return `--no-${name}`;
  if (value === undefined || value === true) return `--${name}`;
  const text = typeof value === "object" ? value.map((item) => item.replaceAll(",", "\\,")).join(",") : String(value);
  return `--${name} ${shellWord(text)}`;
}

/** What an error, a note or a phrase says, with its settings named as flags. */
export function worded(message: string | Phrase | Note | Error): string {
  if (typeof message === "string") return message;
  if (message instanceof Error && !(message instanceof InputError)) return message.message;
  return word("phrase" in message ? message.phrase : message, asFlag);
}
