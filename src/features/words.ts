/** Scripts without spaces give a token for each character. Symbols, such as currency signs and emoji, count too. */
const TOKEN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{Nd}+|[\p{L}\p{M}]+|[\p{Sc}\p{So}]/gu;

/** The different words of a text, in lower case. Numbers rarely recur, so each stands for its length: 2024 is "0000". */
export function wordsOf(text: string): Set<string> {
  return new Set(
    text
      .toLowerCase()
      .replace(/\p{Nd}/gu, "0")
      .match(TOKEN),
  );
}
