import { defineConfig } from "vitest/config";

// The first run installs the pinned peers.
export default defineConfig({ test: { include: ["test/peers/*.test.ts"], testTimeout: 600_000 } });
