import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { expectClose } from "../support/compare.js";

const COMMITTED = "test/river/recorded";

test("the committed recordings are what the pinned River gives", () => {
  const fresh = mkdtempSync(join(tmpdir(), "river-"));
  onTestFinished(() => rmSync(fresh, { recursive: true }));
  execFileSync(process.execPath, ["--import", "tsx", "scripts/record-river.ts", fresh], { stdio: "inherit" });

  expect(readdirSync(fresh)).toEqual(readdirSync(COMMITTED));
  for (const name of readdirSync(fresh)) {
    const [now, then] = [fresh, COMMITTED].map((folder) => JSON.parse(readFileSync(join(folder, name), "utf8")));
    // The last digits of River's Newton depend on the processor's BLAS routines.
    expectClose(now, then, 5e-7, name);
  }
});
