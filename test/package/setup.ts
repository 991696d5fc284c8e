import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { checkout, makeProject, run } from "./project.js";

declare module "vitest" {
  export interface ProvidedContext {
    /** A folder outside the checkout, so that nothing resolves from the checkout's node_modules. */
    scratch: string;
    tarball: string;
    /** A project that has the tarball installed. */
    project: string;
  }
}

export default function setup({ provide }: TestProject): () => void {
  const scratch = mkdtempSync(join(tmpdir(), "online-newton-package-"));
  run(checkout, "npm", "pack", "--pack-destination", scratch);
  const tarball = join(scratch, readdirSync(scratch)[0]);
  provide("scratch", scratch);
  provide("tarball", tarball);
  provide("project", makeProject(join(scratch, "packed"), tarball));
  return () => rmSync(scratch, { recursive: true });
}
