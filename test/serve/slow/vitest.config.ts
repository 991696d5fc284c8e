import { defineConfig } from "vitest/config";

// There is no alias here, so "online-newton" is the built package, as the command is.
export default defineConfig({
  test: {
    include: ["test/serve/slow/*.test.ts"],
    fileParallelism: false,
    testTimeout: 600_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
