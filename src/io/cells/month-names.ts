/** The languages whose months are read. No month of one is spelled like another month of another. */
const LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl"];
const ENGLISH =
  /^(?:(jan(?:uary)?)|(feb(?:ruary)?)|(mar(?:ch)?)|(apr(?:il)?)|(may)|(june?)|(july?)|(aug(?:ust)?)|(sep(?:t|tember)?)|(oct(?:ober)?)|(nov(?:ember)?)|(dec(?:ember)?))$/i;

/** Each whole name and each abbreviation, with its month, or NaN if it could be two. Made when first needed. */
let spellings: Map<string, { month: number; isWhole: boolean }> | undefined;

function allSpellings(): NonNullable<typeof spellings> {
  const all: NonNullable<typeof spellings> = new Map();
  const add = (name: string, month: number, isWhole: boolean): void => {
    const known = all.get(name) ?? { month, isWhole };
    all.set(name, { month: known.month === month ? month : Number.NaN, isWhole: isWhole || known.isWhole });
  };
  for (const language of LANGUAGES) {
    for (const length of ["long", "short"] as const) {
      // Some languages inflect a month's name after a day.
      for (const day of ["numeric", undefined] as const) {
        const format = new Intl.DateTimeFormat(language, { month: length, day, timeZone: "UTC" });
        for (let month = 0; month < 12; month++) {
          const part = format.formatToParts(Date.UTC(2000, month)).find(({ type }) => type === "month");
          const name = (part?.value ?? "").toLowerCase().replace(".", "");
          for (let end = 3; end <= name.length; end++)
            add(name.slice(0, end), month, length === "long" && end === name.length);
        }
      }
    }
  }
  return all;
}

/**
 * The month, from 0, that a word names, or NaN. Without a day beside it, a foreign abbreviation is not enough:
 * "Gen 2020" and "Set 2021" are more often categories.
 */
export function monthNamed(word: string, hasDay: boolean): number {
  const english = ENGLISH.exec(word);
  if (english) return english.indexOf(word, 1) - 1;
  spellings ??= allSpellings();
  const found = spellings.get(word.normalize().toLowerCase());
  return found && (hasDay || found.isWhole) ? found.month : Number.NaN;
}
