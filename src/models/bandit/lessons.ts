import { hashText, mixBits } from "../../core/hash.js";
import type { Fields } from "./side.js";

/** Adds a lesson to a checksum of lessons. Neither their order nor that of a context's fields matters. */
export function withLesson(checksum: number, x: Fields, id: string, reward: number): number {
  let hash = hashText(`${reward} ${id}`);
  for (const [name, value] of x) hash += mixBits(hashText(`${name}=${value}`));
  return (checksum + mixBits(hash >>> 0)) >>> 0;
}
