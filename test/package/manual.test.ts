import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, inject, test } from "vitest";

test("every link that can be followed from the installed README leads to a file of the package", () => {
  const root = join(inject("project"), "node_modules/online-newton");
  const reached = new Set([join(root, "README.md")]);
  for (const page of reached) {
    if (!page.endsWith(".md") || !existsSync(page)) continue;
    const prose = readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");
    for (const [, target] of prose.matchAll(/\]\((?!\w+:)([^)#]+)/g)) reached.add(join(dirname(page), target));
  }
  const names = [...reached].map((path) => relative(root, path));
  expect(names).toEqual(expect.arrayContaining(["docs/guide.md", "docs/images/report.png"]));
  expect(names.filter((name) => name.startsWith("..") || !existsSync(join(root, name)))).toEqual([]);
});
