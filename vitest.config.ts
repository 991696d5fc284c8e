import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const path = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

export const resolve = {
  alias: [
    { find: "online-newton/stream", replacement: path("./src/io/index.ts") },
    { find: /^online-newton(\/\w+)?$/, replacement: `${path("./src")}$1/index.ts` },
  ],
};

/** These need a browser, a broker or other runtimes, and have their own scripts. */
const ELSEWHERE = /^test\/(browser|kafka|package|peers|serve\/slow)\//;
/** A file that mocks or spies on anything, or wants a new copy of the library, needs a process of its own. */
const REPLACES = /\bvi\.|libraryOn\(/;

/** `npm test` has the mode "quick", and `npm run test:long` has "long". Without either, any file may be named. */
export default defineConfig(({ mode }) => {
  const files = readdirSync(path("./test"), { recursive: true, encoding: "utf8" })
    .map((name) => `test/${name.replaceAll("\\", "/")}`)
    .filter((file) => file.endsWith(".test.ts") && !ELSEWHERE.test(file))
    .filter((file) => mode !== (file.endsWith(".long.test.ts") ? "quick" : "long"));
  const apart = files.filter((file) => REPLACES.test(readFileSync(path(file), "utf8")));
  const together = files.filter((file) => !apart.includes(file));
  // Node reads extra certificates at every start, which takes as long as a small command. No test here needs one.
  const common = { testTimeout: 120_000, env: { NODE_EXTRA_CA_CERTS: "" } };
  return {
    test: {
      // The default leaves one core idle.
      maxWorkers: "100%",
      projects: [
        { resolve, test: { ...common, name: "apart", include: apart } },
        // Loading the library takes longer than most files' tests, so the others share a copy.
        { resolve, test: { ...common, name: "together", include: together, isolate: false } },
      ],
    },
  };
});
