import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { run } from "./project.js";

test.each(["1", "2"])("an application that has %s.x of the Kafka client can install the package", (major) => {
  const project = join(inject("scratch"), `client-${major}`);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), JSON.stringify({ dependencies: { "@platformatic/kafka": major } }));
  // Only resolving is tried, which is where a peer of the wrong major stops npm.
  const flags = ["--package-lock-only", "--no-engine-strict", "--no-audit", "--prefer-offline"];
  run(project, "npm", "install", ...flags, inject("tarball"));
  expect(run(project, "npm", "ls", "--package-lock-only", "--all")).toMatch(
    new RegExp(`@platformatic/kafka@${major}\\.\\S+ deduped`),
  );
});
