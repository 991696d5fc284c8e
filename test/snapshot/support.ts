/** FNV-1a as docs/format.md describes it, sharing no code with the library. */
export function checksumOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    const mixed = (hash ^ text.charCodeAt(i)) >>> 0;
    // The prime is 2²⁴ + 403, and the two products are exact in a double.
    hash = ((mixed % 256) * 2 ** 24 + mixed * 403) % 2 ** 32;
  }
  return hash.toString(16).padStart(8, "0");
}

/** A file with a right checksum around any content, given as data or as JSON. */
export function sealed(content: unknown, json = JSON.stringify(content)): string {
  return `{"format":"online-newton","version":3,"content":${json},"checksum":"${checksumOf(json)}"}`;
}

/** A saved file after `change` to its outermost state, with the checksum made right. */
export function edited(text: string, change: (state) => unknown): string {
  const { content } = JSON.parse(text);
  change(content.state);
  return sealed(content);
}

export const packed = (numbers) => ({ $f64: Buffer.from(Float64Array.from(numbers).buffer).toString("base64") });
export const unpacked = ({ $f64 }) =>
  new Float64Array(Uint8Array.from(Buffer.from([$f64].flat().join(""), "base64")).buffer);
