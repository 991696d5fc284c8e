import { pathToFileURL } from "node:url";
import type { BrowserContextOptions } from "playwright-core";
import { expect, test } from "vitest";
import {
  csv,
  cutTables,
  HOSTILE,
  HOSTILE_CSV,
  noise,
  overflow,
  PHISHING,
  PHONE,
  pixelsOf,
  ranking,
  useBrowser,
} from "./harness.js";

const { cli, folder, visit, write } = useBrowser();

function report(args: string[], options: BrowserContextOptions = {}) {
  cli(...args, "--report", "out.html");
  return visit(pathToFileURL(`${folder}/out.html`).href, { offline: true, ...options });
}

test("the report of a race opens offline, with the ranking, both curves and a learner's details", async () => {
  const page = await report(["compare"]);
  const table = await ranking(page);
  expect(Object.keys(table).sort()).toEqual(["AdaGrad", "Adam", "Adaptive", "Baseline", "Boosted", "Newton", "SGD"]);
  expect(table.Newton).toContain("73.62%");
  expect(await page.locator(".band:not(.small) h3:visible").allTextContents()).toEqual([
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

  await page.getByRole("radio", { name: "Boosted" }).press("ArrowRight");
  const cells = await page.$$eval(".confusion tbody td", (all) => all.map((td) => Number(td.firstChild?.textContent)));
  const [, falsePositive, falseNegative, found] = cells;
  expect((2 * found) / (2 * found + falsePositive + falseNegative)).toBeCloseTo(0.7362, 4);

  await page.locator("summary").first().press("Enter");
  expect(await page.locator("details[open] tbody th").last().textContent()).toBe("1,250");
});

test("pointing at a curve shows every learner's loss there", async () => {
  const page = await report(["compare"]);
  await page.locator(".u-over").first().hover();
  await expect.poll(() => page.locator(".tooltip:visible .tag").count()).toBe(7);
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

test("a regression's report plots actual against predicted, and names a learner that diverged", async () => {
  const rows = csv("a,y", 900, (i) => [i % 10, 3.5 * (i % 10) + (i % 3)]);
  const page = await report(["compare", write("line.csv", rows), "--target", "y", "--lr", "1e6"]);
  expect(await page.locator("h3:visible").allTextContents()).toContain("Actual against predicted");
  expect((await ranking(page)).Newton).toContain("diverged");
  expect(await page.textContent(".problems")).toContain("Newton diverged");
});

test("a report on 60 classes fits a phone, with the rarer classes as one", async () => {
  const rows = csv("a,y", 600, (i) => [i % 60, `class ${i % 60}`]);
  const args = ["compare", write("many.csv", rows), "--target", "y", "--task", "multiclass"];
  const page = await report(args, { viewport: { width: 360, height: 740 } });
  await page.getByRole("radio", { name: "Baseline" }).check();
  expect(await page.locator(".confusion tbody th").count()).toBe(11);
  await expect.poll(async () => Object.values(await cutTables(page))).not.toContain(false);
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
  expect(await page.getByRole("radio").count()).toBeGreaterThanOrEqual(7);
  for (const radio of await page.getByRole("radio").all()) {
    await radio.press("Space");
    expect(await page.textContent("main")).not.toMatch(/NaN|null|undefined|Infinity/);
  }
  expect(await page.locator(".band:not(.small) canvas:visible").count()).toBe(3);
});

test("names that look like HTML show as text in the report", async () => {
  const page = await report(["compare", write("<img src=x>.csv", HOSTILE_CSV), "--target", `<b>${HOSTILE}`]);
  expect(await page.textContent(".features .name")).toBe(HOSTILE);
  expect(await page.textContent(".ranking code")).toBe(`<b>${HOSTILE}`);
  expect(await page.textContent(".confusion")).toContain(`<i>${HOSTILE}`);
  expect(await page.textContent("h1")).toContain("<img src=x>.csv");
  expect(await page.locator("img, b, i").count()).toBe(0);
});

test("on a phone the losses and seven classes fit, and a table that does not fit says so", async () => {
  const classes = ["brickface", "cement", "foliage", "grass", "path", "sky", "window"];
  const rows = csv("a,y", 2100, (i) => [((i * 3) % 7) + noise(i), classes[(i * 3) % 7]]);
  const page = await report(["compare", write("seven.csv", rows), "--target", "y"], PHONE);
  expect(await page.locator(".confusion thead th").count()).toBe(7);
  expect(await cutTables(page)).toEqual({});

  const binary = await report(["compare"], PHONE);
  expect(await cutTables(binary)).toEqual({});
  await binary.getByLabel("All metrics").check();
  await expect.poll(() => cutTables(binary)).toEqual({ Ranking: true });
  expect(await overflow(binary)).toBe(0);
});

test("a report names the run's settings", async () => {
  const page = await report(["compare", "--lr", "1", "--delay", "100", "--no-drift", "--shuffle"]);
  const settings = await page.locator(".settings code").allTextContents();
  expect(settings.sort()).toEqual(["--delay 100", "--lr 1", "--no-drift", "--shuffle"]);
});

test("a keyed model's report has its best and worst keys, and the features of the largest", async () => {
  // Shop k has noise of size k, and shop 0 has twice the rows.
  const shop = (i: number) => (i % 13) % 12;
  const rows = csv("shop,a,y", 2600, (i) => [`shop ${shop(i)}`, noise(i), 2 * noise(i) + 1.5 ** shop(i) * noise(i, 1)]);
  const page = await report(["learn", write("shops.csv", rows), "--target", "y", "--by", "shop"]);
  const first = (name: string) => page.getByRole("group", { name }).locator("tbody th").first().textContent();
  expect([await first("Best keys"), await first("Worst keys")]).toEqual(["shop 0", "shop 11"]);
  expect(await page.textContent("main")).toMatch(/--by shop.*12 keys.*of shop 0, the key with the most rows/);
  expect(await page.textContent(".features .name")).toBe("a");
});

test("the features card says what its colours and signs mean", async () => {
  const rows = csv("up,down,y", 500, (i) => [noise(i), noise(i, 1), noise(i) - noise(i, 1) > 0 ? "yes" : "no"]);
  const page = await report(["learn", write("signs.csv", rows), "--target", "y"]);
  expect(await page.textContent(".features li:has(.raises)")).toMatch(/^up\+/);
  expect(await page.textContent(".features li:has(.lowers)")).toMatch(/^down−/);
  expect(await page.textContent(".key li:has(.raises)")).toBe("Plus: more of it makes the class yes likelier");
  expect(await page.textContent(".key li:has(.lowers)")).toBe("Minus: more of it makes the class yes less likely");
});

test("a rare class gets precision against recall, marked at the threshold that learn prints", async () => {
  const path = write(
    "rare.csv",
    csv("a,y", 3000, (i) => [noise(i), Number(noise(i) + noise(i, 1) > 1.3)]),
  );
  const { threshold } = JSON.parse(cli("learn", path, "--target", "y", "--json"));
  const page = await report(["learn", path, "--target", "y"]);
  const chart = page.getByRole("img", { name: /^Precision against recall/ });
  expect(await chart.getAttribute("aria-label")).toContain(`threshold ${threshold.toPrecision(4)}`);
  expect(await pixelsOf(page, [0xad, 0x43, 0x00], "[aria-label^=Precision] canvas")).toBeGreaterThan(40);
});

test("a boosted model's report draws how its prediction moves with a number and with a category", async () => {
  const town = (i: number) => Math.floor(1.5 * (1 + noise(i, 2)));
  const y = (i: number) => 30 * noise(i) ** 2 + [0, 10, 5][town(i)] + noise(i, 1);
  const rows = csv("a,town,y", 2000, (i) => [noise(i), ["Oslo", "Rome", "Lima"][town(i)], y(i)]);
  const page = await report(["learn", write("bowl.csv", rows), "--target", "y", "--model", "boosted"], PHONE);
  const card = (name: string) =>
    page.locator(".small .card", { has: page.getByRole("heading", { name, exact: true }) });
  const cells = async (selector: string) => (await card("a").locator(selector).allTextContents()).map(Number);
  const [values, predictions] = [await cells("tbody th"), await cells("tbody td")];
  expect(values).toHaveLength(10);
  for (const [i, a] of values.entries()) expect(Math.abs(predictions[i] - (30 * a * a + 5))).toBeLessThan(2.5);
  expect(await pixelsOf(page, [0x3b, 0x1f, 0x7a], ".small canvas")).toBeGreaterThan(100);
  expect(await card("town").locator(".name").allTextContents()).toEqual(["Rome", "Lima", "Oslo"]);
  expect(await page.textContent(".key")).toContain("no single sign");
  expect(await overflow(page)).toBe(0);
});
