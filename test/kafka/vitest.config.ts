import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { resolve } from "../../vitest.config.js";

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  resolve,
  test: {
    include: ["test/kafka/*.test.ts"],
    // Each file starts a broker of its own.
    fileParallelism: false,
    testTimeout: 240_000,
    // The first run downloads the jars.
    hookTimeout: 600_000,
  },
});
