import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PHISHING, useBrowser } from "./harness.js";

const { cli, folder, visit, write } = useBrowser();

const PAGE = '<!doctype html><link rel="icon" href="data:,"><script type="module" src="example.js"></script><body>';
const EXAMPLE = `
import { activeKernel, F1, load, LogisticRegression, Newton, pipeline, progressiveValScore, save, StandardScaler } from "./dist/index.js";
import { phishing } from "./dist/datasets/index.js";
const create = () => pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton() }));
document.body.textContent = progressiveValScore(phishing(), create(), new F1()) + " on " + activeKernel();

window.pause = () => {
  const model = create();
  localStorage.metric = save(progressiveValScore(phishing().slice(0, 600), model, new F1()));
  localStorage.model = save(model);
};
window.resume = () => String(progressiveValScore(phishing().slice(600), load(localStorage.model), load(localStorage.metric)));
window.resave = (text) => save(load(text));
`;
const POLICIES: Record<string, string> = { open: "script-src 'self' 'wasm-unsafe-eval'", strict: "script-src 'self'" };

// dist/ is served as it is, with no bundler, under a folder that names the policy.
const server = createServer(async (request, response) => {
  const [, policy, ...parts] = (request.url ?? "").split("/");
  const path = parts.join("/");
  response.setHeader("Content-Security-Policy", POLICIES[policy]);
  response.setHeader("Content-Type", path === "" ? "text/html" : "text/javascript");
  response.end(path === "" ? PAGE : path === "example.js" ? EXAMPLE : await readFile(path));
});
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => void server.close());

describe.each([
  ["with WebAssembly", "open", "wasm"],
  ["under a policy that forbids WebAssembly", "strict", "js"],
])("in Chromium %s", (_, policy, kernel) => {
  const open = () => visit(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${policy}/`);

  test("River's example gives River's F1", async () => {
    expect(await (await open()).textContent("body")).toBe(`F1: 73.62% on ${kernel}`);
  });

  test("the example, saved halfway and loaded after a reload, still ends at River's F1", async () => {
    const page = await open();
    await page.evaluate("pause()");
    await page.reload();
    expect(await page.evaluate("resume()")).toBe("F1: 73.62%");
  });

  test("a model from the command line loads, and saves again as one that predicts the same", async () => {
    cli("learn", PHISHING, "--target", "is_phishing", "--save", "node.json");
    const saved = await readFile(`${folder}/node.json`, "utf8");
    write("browser.json", await (await open()).evaluate<string>(`resave(${JSON.stringify(saved)})`));
    expect(cli("predict", "browser.json", PHISHING)).toBe(cli("predict", "node.json", PHISHING));
  });
});
