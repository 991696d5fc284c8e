import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source: string = fileURLToPath(new URL("./src", import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: "online-newton/stream", replacement: `${source}/io/index.ts` },
      { find: /^online-newton(\/\w+)?$/, replacement: `${source}$1/index.ts` },
    ],
  },
  test: {
    include: ["test/**/*.test.ts"],
    // These need a browser, a broker or other runtimes, and have their own scripts.
    exclude: ["test/{browser,kafka,package,peers}/**", "test/serve/slow/**"],
    testTimeout: 120_000,
  },
});
