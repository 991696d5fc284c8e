import { readFileSync, statSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { servePlayground } from "../../playground/server.js";
import { HOSTILE, HOSTILE_CSV, overflow, PHISHING, pixelsOf, ranking, useBrowser } from "./harness.js";

const { cli, faults, folder, visit, write } = useBrowser();

let server: Server;
beforeAll(async () => {
  server = await servePlayground(0);
});
afterAll(() => void server.close());

const address = () => `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
const until = (page: Page, status: string | RegExp) => expect.poll(() => page.textContent("#status")).toMatch(status);

async function playground(options: BrowserContextOptions = {}) {
  const page = await visit(address(), { reducedMotion: "reduce", ...options });
  await until(page, "Finished 1,250 rows.");
  return page;
}

async function download(page: Page, learner: string) {
  await page.getByLabel("Model to download").selectOption(learner);
  const [file] = await Promise.all([page.waitForEvent("download"), page.locator("#download").press("Enter")]);
  await file.saveAs(`${folder}/model.json`);
}

test("the server listens on loopback, and serves the page's files only", async () => {
  expect((server.address() as AddressInfo).address).toBe("127.0.0.1");
  expect((await fetch(`${address()}package.json`)).status).toBe(404);
});

test("the browser forbids the page and its worker to send anything, even to their own server", async () => {
  const page = await playground();
  const send = (url: string) =>
    fetch(url).then(
      () => "sent",
      () => "refused",
    );
  expect(await page.evaluate(send, address())).toBe("refused");
  expect(await page.workers()[0].evaluate(send, address())).toBe("refused");
  // Once it is closed, no complaint can come late.
  await page.context().close();
  for (const fault of faults.splice(0)) expect(fault).toContain("Content Security Policy");
});

test("the race over Phishing grows frame by frame", async () => {
  const page = await playground({ reducedMotion: "no-preference" });
  await page.evaluate(() => {
    const seen = new Set();
    Object.assign(window, { seen });
    const note = () => seen.add(document.querySelector(".ranking .hint")?.textContent);
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
  });
  await page.getByRole("button", { name: "Run again" }).click();
  await until(page, "Finished 1,250 rows.");
  expect(await page.evaluate("seen.size")).toBeGreaterThan(3);
  expect((await ranking(page)).Newton).toContain("73.62%");
});

test("the keyboard alone sets lr and eps, and Newton then scores as on the command line", async () => {
  const page = await playground();
  const before = await ranking(page);
  const press = async (key: string, times: number) => {
    for (let i = 0; i < times; i++) await page.keyboard.press(key);
  };
  await press("Tab", 3);
  await press("ArrowRight", 3);
  await press("Tab", 1);
  await press("ArrowRight", 15);
  await until(page, "Finished");
  expect(await page.locator("#lr-value, #eps-value").allTextContents()).toEqual(["1", "1"]);
  const flags = ["--target", "is_phishing", "--optimizer", "newton", "--lr", "1", "--eps", "1", "--json"];
  const { metrics } = JSON.parse(cli("learn", PHISHING, ...flags));
  const after = await ranking(page);
  expect(after.Newton[0]).toBe(metrics.LogLoss.toPrecision(4));
  expect(await page.textContent("#effect")).toContain(`log loss ${after.Newton[0]}`);
  expect(after.SGD).toEqual(before.SGD);
});

test.each(["Adaptive", "Newton"])("the command line loads the downloaded %s model", async (learner) => {
  const page = await playground();
  await download(page, learner);
  expect(cli("inspect", "model.json")).toMatch(/1,?250/);
  const flags = learner === "Newton" ? ["--optimizer", "newton"] : [];
  cli("learn", PHISHING, "--target", "is_phishing", "--save", "own.json", ...flags);
  // Math.exp differs in its last bits between engines, so only the classes are compared.
  const classes = (model: string) => cli("predict", model, PHISHING).replace(/,.*/g, "");
  expect(classes("model.json").split("\n").length).toBeGreaterThan(1250);
  expect(classes("model.json")).toBe(classes("own.json"));
});

test("the drifting stream races on a phone in dark mode", async () => {
  const page = await playground({ viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  await page.getByLabel("Drifting stream").check();
  await until(page, "Finished 9,000 rows.");
  expect(await page.textContent(".ranking code")).toBe("bought");
  expect(await pixelsOf(page, [0x56, 0xb4, 0xe9])).toBeGreaterThan(100);
  expect(await overflow(page)).toBe(0);
});

test("a dropped file's names show as text, and its target can be changed", async () => {
  const page = await playground({ viewport: { width: 360, height: 740 } });
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "<img src=x>.csv"));
    return transfer;
  }, HOSTILE_CSV);
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await until(page, "Finished 300 rows.");
  expect(await page.textContent(".features .name")).toBe(HOSTILE);
  expect(await page.locator("#target option").allTextContents()).toEqual([HOSTILE, "noise", `<b>${HOSTILE}`]);
  await page.getByLabel("Target").selectOption(HOSTILE);
  await page.getByLabel("Task").selectOption("regression");
  await until(page, "Finished 300 rows.");
  expect(await page.textContent(".ranking .hint")).toContain(`${HOSTILE} (regression)`);
  expect(await page.locator("img, b, i").count()).toBe(0);
  expect(await overflow(page)).toBe(0);
});

test("a bad row is shown with its line and column, and can be skipped", async () => {
  const page = await playground();
  await page.setInputFiles("#file", write("bad.csv", `${readFileSync(PHISHING, "utf8")}0,0,oops,0,0,0,0,0,0,1\n`));
  await until(page, "Stopped by an error.");
  expect(await page.getByRole("alert").textContent()).toMatch(/bad\.csv, line 1252, column "https": "oops"/);
  await page.getByLabel("Skip bad rows").check();
  await until(page, "Finished 1,250 rows.");
  expect(await page.textContent(".notes")).toContain("Skipped 1 bad row");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("an error that names a flag opens its control, which then reads the file, less a dropped column", async () => {
  const page = await playground();
  const rows = Array.from({ length: 60 }, (_, i) => `${i % 5},5;${i % 3};${i % 5 > 2 ? "yes" : "no"}\r\n`);
  await page.setInputFiles("#file", write("excel.csv", Buffer.from(`Größe;noise;sold\r\n${rows.join("")}`, "latin1")));
  await until(page, "Stopped by an error.");
  await page.getByLabel("--encoding").selectOption("windows-1252");
  await page.getByLabel("--drop").selectOption("noise");
  await until(page, "Finished 60 rows.");
  expect(await page.locator(".features .name").allTextContents()).toEqual(["Größe"]);
});

test("a file that cannot be read leaves no earlier results on show", async () => {
  const page = await playground();
  await page.setInputFiles("#file", write("empty.csv", ""));
  await until(page, "Stopped by an error.");
  expect(await page.getByRole("alert").textContent()).toContain("empty");
  expect(await page.isVisible("#results")).toBe(false);
  expect(await page.isDisabled("#download")).toBe(true);
});

test("a gzipped file is read too", async () => {
  const page = await playground();
  await page.setInputFiles("#file", write("hostile.csv.gz", gzipSync(HOSTILE_CSV)));
  await until(page, "Finished 300 rows.");
});

test("in the middle of 100 MB the page restarts, stops and saves, and it can read them to the end", async () => {
  const lines = Array.from({ length: 1000 }, (_, i) => {
    const x = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((column) => Math.sin(i * i * column + column));
    return `${x.join()},${Number(x[0] + x[1] > x[2])}\n`;
  });
  const path = write("large.csv", `a,b,c,d,e,f,g,h,i,y\n${lines.join("").repeat(565)}`);
  expect(statSync(path).size).toBeGreaterThan(100e6);
  const page = await playground();
  const midway = async () => {
    await expect.poll(() => page.evaluate("progress.value")).toBeGreaterThan(0);
    expect(await page.evaluate("progress.value")).toBeLessThan(1);
  };
  await page.setInputFiles("#file", path);
  await midway();
  await page.locator("#lr").press("ArrowRight");
  await midway();
  await expect.poll(() => page.workers().length).toBe(1);

  await page.getByRole("button", { name: "Stop" }).click();
  await until(page, /^Stopped after [\d,]+ rows/);
  const rows = (await page.textContent("#status"))?.replace(/\D/g, "") as string;
  expect(Number(rows)).toBeLessThan(565_000);
  await download(page, "Adaptive");
  expect(cli("inspect", "model.json").replaceAll(",", "")).toContain(rows);

  await page.getByRole("button", { name: "Run again" }).click();
  await page.getByText("Finished 565,000 rows.").waitFor({ timeout: 840_000 });
}, 900_000);
