import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { format } from "node:util";
import { transformSync } from "esbuild";
import { afterAll, expect, test, vi } from "vitest";

const listed = (folder, ending) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(folder, file));
const pages = ["README.md", ...listed("docs", ".md")];
const read = (file) => readFileSync(file, "utf8");
const fenced = (text, language) => [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))];

/** Each `@example` runs to the next tag or the end of its comment. */
function commentExamples(source) {
  return [...source.matchAll(/@example\n([\s\S]*?)(?=^ *\* @|^ *\*\/)/gm)].map(([, body]) =>
    body.replace(/^ *\* ?/gm, "").replace(/^```.*\n/gm, ""),
  );
}

const scratch = mkdtempSync(join(tmpdir(), "docs-"));
mkdirSync(join(scratch, "node_modules", ".bin"), { recursive: true });
symlinkSync(resolve("."), join(scratch, "node_modules", "online-newton"));
symlinkSync(resolve("dist/cli/main.js"), join(scratch, "node_modules", ".bin", "online-newton"));
afterAll(() => rmSync(scratch, { recursive: true }));

function folder() {
  const cwd = mkdtempSync(join(scratch, "run-"));
  copyFileSync("data/phishing.csv", join(cwd, "phishing.csv"));
  return cwd;
}

const programs = [
  ...pages.map((page) => [page, fenced(read(page), "ts").map(([, code]) => code)]),
  ...listed("src", ".ts").map((file) => [file, commentExamples(read(file))]),
].flatMap(([file, blocks]) => blocks.map((code, i) => ({ file, number: i + 1, code })));

test("the manual has examples to run", () => {
  expect(programs.filter(({ file }) => file === "README.md")).not.toHaveLength(0);
  expect(programs.filter(({ file }) => file.startsWith("src"))).not.toHaveLength(0);
});

/** The lines that a program logs. From within node_modules, Node itself imports it, and the build only once for all. */
async function logOf(code) {
  const [home, file] = [process.cwd(), join(mkdtempSync(join(scratch, "node_modules", "example-")), "example.mjs")];
  writeFileSync(file, transformSync(code, { loader: "ts", target: "es2022" }).code);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  process.chdir(folder());
  try {
    await import(file);
    return log.mock.calls.flatMap((values) => format(...values).split("\n"));
  } finally {
    process.chdir(home);
    log.mockRestore();
  }
}

test.each(programs)("example $number of $file prints what it says", async ({ code }) => {
  const printed = await logOf(code);
  const promised = [...code.matchAll(/console\.log\(.*; \/\/ (.*)$/gm)].map(([, line]) => line);
  for (const line of promised) {
    expect(printed).toContain(line);
    printed.splice(0, printed.indexOf(line) + 1);
  }
});

const sessions = pages
  .map((page) => ({ page, blocks: fenced(read(page), "sh").filter(([, code]) => /^online-newton /m.test(code)) }))
  .filter(({ blocks }) => blocks.length > 0);

test.each(sessions)("the commands in $page run, and print the output shown right after them", ({ page, blocks }) => {
  const cwd = folder();
  const env = { ...process.env, PATH: join(scratch, "node_modules", ".bin") + delimiter + process.env.PATH };
  for (const block of blocks) {
    const printed = execFileSync("bash", ["-euo", "pipefail", "-c", `exec 2>&1\n${block[1]}`], {
      cwd,
      env,
      encoding: "utf8",
    });
    const after = read(page).slice(block.index + block[0].length);
    const shown = /^\n+```console\n([\s\S]*?)^```/m.exec(after);
    if (shown?.index === 0) expect(printed).toContain(shown[1]);
  }
});

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test.each([...pages, "CHANGELOG.md"])("the links in %s lead to files and their headings", (page) => {
  const prose = read(page).replace(/^```.*?^```/gms, "");
  for (const [link, target, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const text = read(target === "" ? page : join(dirname(page), target));
    if (anchor !== undefined) expect(anchorsOf(text), link).toContain(anchor);
  }
});
