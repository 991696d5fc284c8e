/** Compiles a kernel that the build has inlined. */
export function compile(hex: string): WebAssembly.Module {
  return new WebAssembly.Module(Uint8Array.from(hex.match(/../g) as string[], (byte) => Number.parseInt(byte, 16)));
}
