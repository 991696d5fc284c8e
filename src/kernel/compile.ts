export const DOUBLES_PER_PAGE = 8192;

/** Compiles a kernel that the build has inlined. */
export function compile(hex: string): WebAssembly.Module {
  return new WebAssembly.Module(
    new Uint8Array(hex.length / 2).map((_, i) => Number(`0x${hex.slice(2 * i, 2 * i + 2)}`)),
  );
}
