import { pathToFileURL } from "node:url";
import type { BrowserContextOptions } from "playwright-core";
import { expect, test } from "vitest";
import { HOSTILE, HOSTILE_CSV, overflow, PHISHING, pixelsOf, ranking, useBrowser } from "./harness.js";

const { cli, folder, visit, write } = useBrowser();

function report(args: string[], options: BrowserContextOptions = {}) {
  cli(...args, "--report", "out.html");
  return visit(pathToFileURL(`${folder}/out.html`).href, { offline: true, ...options });
}

const csv = (header: string, rows: number, line: (i: number) => unknown[]) =>
  [header, ...Array.from({ length: rows }, (_, i) => line(i).join())].join("\n");

test("the report of a race opens offline, with the ranking, both curves and a learner's details", async () => {
  const page = await report(["compare"]);
  const table = await ranking(page);
  expect(Object.keys(table).sort()).toEqual(["AdaGrad", "Adam", "Adaptive", "Baseline", "Newton", "SGD"]);
  expect(table.Newton).toContain("73.62%");
  expect(await page.locator("h3:visible").allTextContents()).toEqual([
    "Cumulative",
    "Rolling",
    "Calibration",
    "Confusion matrix",
    "Strongest features",
  ]);
  expect(await page.getByRole("img", { name: /cumulative log loss over 1,250 rows.*Newton \d/ }).count()).toBe(1);
  expect(await page.textContent(".features li")).toContain("empty_server_form_handler");
  expect(await page.textContent(".notes")).toContain("is_phishing");
});

test("the keyboard hides a curve, picks a learner and opens a chart's figures", async () => {
  const page = await report(["compare"]);
  expect(await pixelsOf(page, [0x00, 0x72, 0xb2])).toBeGreaterThan(200);
  await page.getByRole("checkbox", { name: "Adaptive" }).press("Space");
  await expect.poll(() => pixelsOf(page, [0x00, 0x72, 0xb2])).toBe(0);

  await page.getByRole("radio", { name: "Adaptive" }).press("ArrowRight");
  const cells = await page.$$eval(".confusion tbody td", (all) => all.map((td) => Number(td.firstChild?.textContent)));
  const [, falsePositive, falseNegative, found] = cells;
  expect((2 * found) / (2 * found + falsePositive + falseNegative)).toBeCloseTo(0.7362, 4);

  await page.locator("summary").first().press("Enter");
  expect(await page.locator("details[open] tbody th").last().textContent()).toBe("1,250");
});

test("pointing at a curve shows every learner's loss there", async () => {
  const page = await report(["compare"]);
  await page.locator(".u-over").first().hover();
  await expect.poll(() => page.locator(".tooltip:visible .tag").count()).toBe(6);
});

test("the report fits a phone, and its charts follow the colour scheme", async () => {
  const page = await report(["compare"]);
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => pixelsOf(page, [0x56, 0xb4, 0xe9])).toBeGreaterThan(100);
  await expect.poll(() => overflow(page)).toBe(0);
});

test("learn reports on its one learner", async () => {
  const page = await report(["learn", PHISHING, "--target", "is_phishing", "--optimizer", "newton"]);
  expect(Object.values(await ranking(page))).toEqual([expect.arrayContaining(["73.62%"])]);
});

test("a regression's report plots predicted against actual, and names a learner that diverged", async () => {
  const rows = csv("a,y", 900, (i) => [i % 10, 3.5 * (i % 10) + (i % 3)]);
  const page = await report(["compare", write("line.csv", rows), "--target", "y", "--lr", "1e6"]);
  expect(await page.locator("h3:visible").allTextContents()).toContain("Predicted against actual");
  expect((await ranking(page)).Newton).toContain("diverged");
  expect(await page.textContent(".problems")).toContain("Newton diverged");
});

test("a report on 60 classes fits a phone, with the rarer classes as one", async () => {
  const rows = csv("a,y", 600, (i) => [i % 60, `class ${i % 60}`]);
  const args = ["compare", write("many.csv", rows), "--target", "y", "--task", "multiclass"];
  const page = await report(args, { viewport: { width: 360, height: 740 } });
  await page.getByRole("radio", { name: "Baseline" }).check();
  expect(await page.locator(".confusion tbody th").count()).toBe(11);
  expect(await overflow(page)).toBe(0);
});

test.each([
  ["one row", "a,y\n1,yes\n", ["--task", "binary"]],
  ["one class", csv("a,y", 50, (i) => [i, 1]), []],
  ["a target that is always 0", csv("a,y", 50, (i) => [i, 0]), ["--task", "regression"]],
  ["a constant target", csv("a,y", 900, (i) => [i % 7, 1e9 + 0.5]), ["--task", "regression"]],
  ["huge numbers", csv("a,y", 200, (i) => [i > 99 ? i * 1e95 : i, Math.sin(i) * 1e90]), []],
  ["tiny numbers", csv("a,y", 200, (i) => [i % 7, ((i % 7) + Math.sin(i)) * 1e-30]), ["--task", "regression"]],
])("the report on %s draws every learner, with no figure lost", async (_, text, flags) => {
  const page = await report(["compare", write("odd.csv", text), "--target", "y", ...flags]);
  expect(await page.getByRole("radio").count()).toBe(6);
  for (const radio of await page.getByRole("radio").all()) {
    await radio.press("Space");
    expect(await page.textContent("main")).not.toMatch(/NaN|null|undefined|Infinity/);
  }
  expect(await page.locator("canvas").count()).toBe(3);
});

test("names that look like HTML show as text in the report", async () => {
  const page = await report(["compare", write("<img src=x>.csv", HOSTILE_CSV), "--target", `<b>${HOSTILE}`]);
  expect(await page.textContent(".features .name")).toBe(HOSTILE);
  expect(await page.textContent(".ranking code")).toBe(`<b>${HOSTILE}`);
  expect(await page.textContent(".confusion")).toContain(`<i>${HOSTILE}`);
  expect(await page.textContent("h1")).toContain("<img src=x>.csv");
  expect(await page.locator("img, b, i").count()).toBe(0);
});
