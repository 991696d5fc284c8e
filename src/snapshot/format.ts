import { InputError, quote } from "../core/errors.js";

export const FORMAT = "online-newton";
export const VERSION = 3;

/** A hash as the file spells it. */
export function checksumText(hash: number): string {
  return hash.toString(16).padStart(8, "0");
}

export function damaged(message: string): InputError {
  return new InputError(message, { code: "damaged-model" });
}

export function notJson(): InputError {
  return damaged("The saved model is truncated or damaged: it is not valid JSON.");
}

/** Refuses a text that nowhere names the format. */
export function checkFormat(text: string): void {
  if (new RegExp(`"format"\\s*:\\s*"${FORMAT}"`).test(text)) return;
  const message = `This is not a saved ${FORMAT} model${text.length < 30 ? ", or it is truncated" : ""}.`;
  throw new InputError(message, { code: "not-a-model" });
}

export function checkVersion(version: unknown): number {
  if (version === 1 || version === 2 || version === VERSION) return version;
  if (typeof version !== "number" || version < VERSION) {
    throw damaged(`The saved model is damaged: its format version is ${quote(version)}.`);
  }
  throw new InputError(
    `The saved model has the newer format version ${version}, and this release reads ${VERSION}. Upgrade ${FORMAT}.`,
    { code: "newer-model" },
  );
}

export function checkChecksum(checksum: unknown, hash: number): void {
  if (checksum !== checksumText(hash)) throw damaged("it was altered or damaged, and its checksum does not match.");
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw notJson();
  }
}
