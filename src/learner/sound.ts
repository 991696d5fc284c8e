import { InputError } from "../core/errors.js";

/** A forged file may hold finite numbers whose products overflow. No check of each by itself rules that out. */
export function refuseDamaged(): never {
  throw new InputError("The model is damaged: its numbers overflow. Load an earlier save.", { code: "damaged-model" });
}
