import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/package/*.test.ts"],
    globalSetup: "test/package/setup.ts",
    // Installing from git builds the package, and a runtime is downloaded on first use.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
