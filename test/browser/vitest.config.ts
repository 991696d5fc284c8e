import { defineConfig } from "vitest/config";

// There is no alias here, so "online-newton" is the built package.
export default defineConfig({
  test: {
    include: ["test/browser/*.test.ts"],
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 120_000 } },
  },
});
