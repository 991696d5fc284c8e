import { expect, vi } from "vitest";

export const KERNELS = ["wasm", "js"] as const;

/** A fresh copy of the library, with an empty shared heap. For "js" it finds no WebAssembly, as under --jitless. */
export async function libraryOn(kernel: (typeof KERNELS)[number]): Promise<typeof import("online-newton")> {
  vi.resetModules();
  const library = await import("online-newton");
  if (kernel === "js") vi.stubGlobal("WebAssembly", undefined);
  const active = library.activeKernel();
  vi.unstubAllGlobals();
  expect(active).toBe(kernel);
  return library;
}
