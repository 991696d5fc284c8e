/** 32-bit FNV-1a over UTF-16 code units. Pass an earlier result as `seed` to go on hashing. Saved files rely on it. */
export function hashText(text: string, seed = 0x811c9dc5): number {
  let hash = seed | 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}
